if(NOT RELUME_HAS_VULKAN)
  return()
endif()

relume_add_tests(compute
  SOURCES fixture.cpp cache_test.cpp features_test.cpp recorder_test.cpp schedule_test.cpp stages_test.cpp
          tiers_test.cpp
  LIBRARIES relume_accuracy_checks relume_gpu_launch relume_pass_rig relume_vulkan
  PROPERTIES TIMEOUT 3600)

foreach(subject lavapipe emulated_nvidia emulated_nvidia_plain emulated_rdna3 emulated_rdna4_halves emulated_rdna4 others)
  set(filter */${subject})
  if(subject STREQUAL others)
    set(filter Compute.*:CallersCommands.*)
  endif()
  add_test(NAME NewMesa.${subject} COMMAND tests/compute/on_new_mesa $<TARGET_FILE:test_compute> --gtest_filter=${filter}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(NewMesa.${subject} PROPERTIES LABELS compute SKIP_RETURN_CODE 77 TIMEOUT 7200
    ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endforeach()

set(emulated ${CMAKE_CURRENT_SOURCE_DIR}/emulated)
set(shaders)
foreach(layer nvidia nvidia_plain rdna3 rdna4_halves rdna4)
  string(REGEX REPLACE "_halves|_plain" "" chip ${layer})
  relume_compile_network(shaders ${layer} ${layer} ${emulated} -DCHIP_${chip})
endforeach()
relume_compile_shader(shaders mismatched/dense network/dense.comp -DFAMILY_rdna4_halves -DCHIP_nvidia -I${emulated})
relume_embed_shaders(test_compute emulated_shaders ${shaders})
