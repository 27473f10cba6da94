# Two ctest tests, whose cases each share one Wine prefix and one X server. scripts/windows builds programs/.
add_executable(test_d3d12 archive_test.cpp example.cpp faults_test.cpp frames_test.cpp harness.cpp loading_test.cpp
               older_test.cpp routes_test.cpp upscalers_test.cpp vulkan_test.cpp)
target_compile_options(test_d3d12 PRIVATE -O0)
target_include_directories(test_d3d12 PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_d3d12 PRIVATE relume_formats relume_pictures relume_test_support GTest::gtest_main)
relume_precompile(test_d3d12 gmock/gmock.h)
add_dependencies(test_d3d12 relume_cli)

function(add_wine_test name filter)
  add_test(NAME ${name} COMMAND tests/d3d12/run.sh $<TARGET_FILE:test_d3d12> --gtest_filter=${filter}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${name} SKIP_RETURN_CODE 77 RESOURCE_LOCK wine TIMEOUT 1500)
endfunction()
add_wine_test(d3d11 Direct3d11.*)
add_wine_test(d3d12 -Direct3d11.*)
set_tests_properties(d3d12 PROPERTIES COST 1000)  # the longest test, so it starts first
