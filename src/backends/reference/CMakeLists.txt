add_library(relume_reference STATIC attention.cpp band.cpp dot.cpp reference.cpp)
target_link_libraries(relume_reference PUBLIC relume_plan PRIVATE relume_host OpenMP::OpenMP_CXX)
# Neither changes a result. They let loops that choose between two values, or take roots, vectorise.
target_compile_options(relume_reference PRIVATE -fno-trapping-math -fno-math-errno)
