# One ctest test, so that all cases share one Wine prefix and one X server. scripts/windows builds programs/.
add_executable(test_d3d12 archive_test.cpp faults_test.cpp frames_test.cpp harness.cpp loading_test.cpp upscalers_test.cpp)
target_compile_options(test_d3d12 PRIVATE -O0)
target_include_directories(test_d3d12 PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_d3d12 PRIVATE relume_pictures relume_test_support GTest::gtest_main)
add_dependencies(test_d3d12 relume_cli)

add_test(NAME d3d12 COMMAND tests/d3d12/run.sh $<TARGET_FILE:test_d3d12> WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(d3d12 PROPERTIES LABELS d3d12 SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 1500)
