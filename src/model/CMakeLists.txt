add_library(relume_model STATIC geometry.cpp topology.cpp)
target_link_libraries(relume_model PUBLIC relume_base PRIVATE OpenMP::OpenMP_CXX)
