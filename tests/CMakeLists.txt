find_package(GTest REQUIRED)
include(GoogleTest)

add_library(relume_test_support STATIC support/environment.cpp)
target_include_directories(relume_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(relume_test_support PUBLIC relume_base GTest::gtest GTest::gmock)

# relume_add_tests(NAME [ONLY_ARRANGES] SOURCES ... LIBRARIES ... [PROPERTIES ...]) builds bin/test_NAME.
# Tests that leave the computing to the product compile in half the time without optimising.
function(relume_add_tests name)
  cmake_parse_arguments(ARG ONLY_ARRANGES "" "SOURCES;LIBRARIES;PROPERTIES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  if(ARG_ONLY_ARRANGES)
    target_compile_options(test_${name} PRIVATE -O0)
  else()
    target_compile_options(test_${name} PRIVATE -O1)
  endif()
  target_link_libraries(test_${name} PRIVATE relume_test_support GTest::gtest_main ${ARG_LIBRARIES})
  relume_precompile(test_${name} gmock/gmock.h)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES LABELS ${name}
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache ${ARG_PROPERTIES})
endfunction()

file(GLOB subjects CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
foreach(subject ${subjects})
  cmake_path(GET subject PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
