relume_add_tests(runtime SOURCES hip_test.cpp queue_test.cpp LIBRARIES relume_backends relume_standin_session)

cmake_path(GET RELUME_NVCC PARENT_PATH nvcc_folder)
find_path(RELUME_CUDA_INCLUDE cuda.h HINTS ${nvcc_folder}/../include)
if(RELUME_CUDA_INCLUDE)
  relume_add_tests(cuda_header SOURCES cuda_header_test.cpp)
  target_include_directories(test_cuda_header SYSTEM PRIVATE ${RELUME_CUDA_INCLUDE})
endif()
