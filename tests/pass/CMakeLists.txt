add_library(relume_pass_rig STATIC rig.cpp scripted_device.cpp)
target_compile_options(relume_pass_rig PRIVATE -O1)
target_link_libraries(relume_pass_rig PUBLIC relume_test_support relume_static relume_backends)

relume_add_tests(pass
  SOURCES api_test.cpp dump_test.cpp exposure_test.cpp history_test.cpp host_test.cpp layout_test.cpp motion_test.cpp
          network_test.cpp pixels_test.cpp recorder_test.cpp time_test.cpp
  LIBRARIES relume_pass_rig relume_formats relume_pictures OpenMP::OpenMP_CXX
  PROPERTIES TIMEOUT 300)

add_test(NAME Library.ExportsOnlyTheCApi WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports $<TARGET_FILE:relume_shared> include/relume/relume.h
                 $<$<BOOL:${RELUME_HAS_VULKAN}>:include/relume/relume_vulkan.h> COMMAND_EXPAND_LISTS)

# The same program twice: from today's header, and from that of the first release.
add_executable(example_of_0_1_0 ${PROJECT_SOURCE_DIR}/examples/host_memory.c)
target_include_directories(example_of_0_1_0 BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/tests/data/api/0.1.0)
target_link_libraries(example_of_0_1_0 PRIVATE relume::relume)
foreach(example host_memory of_0_1_0)
  add_test(NAME Examples.${example} COMMAND bash -o pipefail -c "\"$0\" | grep 'frame 2: .* history on'"
           $<TARGET_FILE:example_${example}>)
  set_tests_properties(Examples.${example} PROPERTIES LABELS pass)
endforeach()
if(TARGET example_vulkan)
  add_test(NAME Examples.Vulkan COMMAND example_vulkan 96 64 6 tiny)
  set_tests_properties(Examples.Vulkan PROPERTIES LABELS pass
    ENVIRONMENT VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
    ENVIRONMENT_MODIFICATION VK_INSTANCE_LAYERS=set:VK_LAYER_KHRONOS_validation
    FAIL_REGULAR_EXPRESSION "Validation Error"
    SKIP_REGULAR_EXPRESSION "vkCreateInstance returned;there is no Vulkan device")
endif()
if(TARGET example_vulkan_engine)
  add_test(NAME Examples.VulkanEngine COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_engine $<TARGET_FILE:example_vulkan_engine>)
  set_tests_properties(Examples.VulkanEngine PROPERTIES LABELS pass SKIP_RETURN_CODE 77
    ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
endif()
set_tests_properties(Library.ExportsOnlyTheCApi PROPERTIES LABELS pass)
