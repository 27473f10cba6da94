add_subdirectory(host)
add_subdirectory(reference)
add_subdirectory(cpu)
add_subdirectory(gpu/runtime)
add_subdirectory(gpu/launch)
add_subdirectory(vulkan)

add_library(relume_backends STATIC devices.cpp)
target_link_libraries(relume_backends PUBLIC relume_plan
                      PRIVATE relume_cpu relume_gpu_launch relume_gpu_runtime relume_reference relume_vulkan)
