find_package(Boost REQUIRED COMPONENTS context)
find_package(nlohmann_json REQUIRED)

set(fast_flags -O3)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND fast_flags -march=x86-64-v3)
endif()

add_library(relume_fibers STATIC fibers/group.cpp fibers/product.cpp)
target_compile_options(relume_fibers PRIVATE ${fast_flags} -ffp-contract=fast)
target_include_directories(relume_fibers PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(relume_fibers PRIVATE Boost::context OpenMP::OpenMP_CXX)

relume_add_tests(emulation SOURCES emulation_test.cpp LIBRARIES relume_fibers relume_sha256)

# For tests in other folders, which skip if the library below was left out.
add_library(relume_standin_session STATIC session.cpp)
target_link_libraries(relume_standin_session PUBLIC relume_test_support relume_gpu_runtime)

relume_add_tests(radeon SOURCES faults_test.cpp network_test.cpp
                 LIBRARIES relume_accuracy_checks relume_pass_rig relume_standin_session)

get_property(architectures GLOBAL PROPERTY RELUME_ARCHITECTURES)
list(FILTER architectures INCLUDE REGEX "^gfx")
if(NOT architectures)
  return()
endif()

set(objects)
foreach(architecture ${architectures})
  relume_family_of(${architecture} family)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${family}.o)
  if(object IN_LIST objects)
    continue()
  endif()
  list(APPEND objects ${object})
  relume_kernel_flags(${family} flags)
  # Both families go into one library, so each gets a namespace of its own.
  add_custom_command(OUTPUT ${object}
                     COMMAND ${RELUME_CLANG} -x c++ -c ${fast_flags} -O2 -fPIC -fvisibility=hidden
                             -ffp-contract=off -fno-strict-aliasing -Xclang -ffloat16-excess-precision=none
                             -Wno-psabi -Wno-pass-failed -Dgpu=gpu_${family}
                             -I${CMAKE_CURRENT_SOURCE_DIR}/fibers -I${PROJECT_SOURCE_DIR}/tests ${flags}
                             -MD -MF ${object}.d ${RELUME_KERNEL_SOURCE} -o ${object}
                     DEPENDS ${RELUME_KERNEL_SOURCE} DEPFILE ${object}.d
                     COMMENT "Compiling the ${family} kernels for the CPU" VERBATIM)
endforeach()

add_library(hip_standin SHARED devices.cpp memory.cpp module.cpp stream.cpp work.cpp ${objects})
target_compile_options(hip_standin PRIVATE -O1)
target_link_libraries(hip_standin PRIVATE relume_fibers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(hip_standin PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standin)
add_dependencies(relume_standin_session hip_standin)

# The pass's own tests for a Radeon, which skip where there is none.
function(relume_add_pass_tests_on architecture filter)
  if(architecture IN_LIST architectures)
    add_test(NAME RadeonPass.${architecture} COMMAND test_pass --gtest_filter=${filter}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(RadeonPass.${architecture} PROPERTIES LABELS radeon
      ENVIRONMENT "HIP_STANDIN_ARCH=${architecture};LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin"
      FAIL_REGULAR_EXPRESSION "hip: ;PASSED  . 0 tests")
  endif()
endfunction()
relume_add_pass_tests_on(gfx1100 "*ASequenceAgreesWithTheReference/hip")
relume_add_pass_tests_on(gfx1201 "*/hip")
