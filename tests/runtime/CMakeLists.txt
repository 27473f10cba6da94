relume_add_tests(runtime ONLY_ARRANGES SOURCES hip_test.cpp libraries_test.cpp queue_test.cpp
                 LIBRARIES relume_backends relume_pictures relume_standin_session)

add_library(mock_cuda MODULE mock_cuda.cpp)
target_include_directories(mock_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_library(mock_private SHARED mock_library.c)
add_library(mock_hip MODULE mock_library.c)
target_compile_definitions(mock_hip PRIVATE NEEDS_PRIVATE)
target_link_libraries(mock_hip PRIVATE mock_private)
set_target_properties(mock_cuda mock_hip mock_private PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mocks SKIP_BUILD_RPATH ON)
add_dependencies(test_runtime mock_cuda mock_hip relume_cli)

cmake_path(GET RELUME_NVCC PARENT_PATH nvcc_folder)
find_path(RELUME_CUDA_INCLUDE cuda.h HINTS ${nvcc_folder}/../include)
if(RELUME_CUDA_INCLUDE)
  relume_add_tests(cuda_header SOURCES cuda_header_test.cpp)
  target_include_directories(test_cuda_header SYSTEM PRIVATE ${RELUME_CUDA_INCLUDE})
endif()
