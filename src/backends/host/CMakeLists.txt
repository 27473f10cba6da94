add_library(relume_host STATIC host_device.cpp host_queue.cpp processor.cpp)
target_link_libraries(relume_host PUBLIC relume_plan PRIVATE OpenMP::OpenMP_CXX)
