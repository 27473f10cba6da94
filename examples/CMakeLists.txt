# Both use only the public headers and the shared library.
add_executable(example_host_memory host_memory.c)
target_link_libraries(example_host_memory PRIVATE relume::relume)

find_package(Vulkan QUIET)
if(Vulkan_FOUND)
  add_executable(example_vulkan vulkan/gpu.cpp vulkan/main.cpp)
  target_link_libraries(example_vulkan PRIVATE relume::relume Vulkan::Vulkan)
else()
  message(STATUS "No Vulkan headers: leaving out example_vulkan")
endif()
