add_library(relume_model STATIC geometry.cpp packing.cpp records.cpp synthetic.cpp tensors.cpp topology.cpp)
target_link_libraries(relume_model PUBLIC relume_base PRIVATE OpenMP::OpenMP_CXX)

add_subdirectory(formats)
