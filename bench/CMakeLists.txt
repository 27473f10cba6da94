find_package(benchmark REQUIRED)

add_executable(bench_cpu cpu.cpp)
target_link_libraries(bench_cpu PRIVATE relume_cpu benchmark::benchmark OpenMP::OpenMP_CXX)

add_executable(bench_motion motion.cpp)
target_link_libraries(bench_motion PRIVATE relume_static relume_pictures)

add_executable(bench_first_frame first_frame.cpp)
target_link_libraries(bench_first_frame PRIVATE relume_static fmt::fmt)

if(RELUME_HAS_VULKAN)
  add_executable(bench_radv radv.cpp)
  target_link_libraries(bench_radv PRIVATE relume_vulkan relume_gpu_launch)
endif()
