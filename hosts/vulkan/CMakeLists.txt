find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h)
find_path(XCB_INCLUDE_DIR xcb/xcb.h)
if(NOT VULKAN_INCLUDE_DIR OR NOT XCB_INCLUDE_DIR OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "Leaving out the Vulkan layer: it needs a 64-bit system with the Vulkan and XCB headers")
  return()
endif()

find_program(RELUME_GLSLANG glslangValidator)
set(shader_code ${CMAKE_CURRENT_BINARY_DIR}/copy.spv.inc)
if(RELUME_GLSLANG)
  add_custom_command(OUTPUT ${shader_code} DEPENDS copy.comp VERBATIM
    COMMAND ${RELUME_GLSLANG} --quiet -V -x -o ${shader_code} ${CMAKE_CURRENT_SOURCE_DIR}/copy.comp)
else()
  message(STATUS "Leaving out the Vulkan layer's copy shader: it needs glslangValidator")
  add_custom_command(OUTPUT ${shader_code} VERBATIM COMMAND ${CMAKE_COMMAND} -E touch ${shader_code})
endif()

add_library(relume_layer MODULE
  copy_shader.cpp enhancer.cpp fmt_inside.cpp gpu.cpp keyboard.cpp layer.cpp presenter.cpp session.cpp
  shared.cpp shuttle.cpp swapchain.cpp watchdog.cpp ${shader_code})
set_target_properties(relume_layer PROPERTIES OUTPUT_NAME VkLayer_relume)
target_include_directories(relume_layer SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${XCB_INCLUDE_DIR})
target_include_directories(relume_layer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(relume_layer PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(relume_layer PRIVATE relume_hosts_common)

# A game brings its own C++ library, of any age. The layer's threads outlive the loader's interest in it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(relume_layer PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${exports},--no-undefined,--as-needed,-z,nodelete)
set_property(TARGET relume_layer PROPERTY LINK_DEPENDS ${exports})

# The build tree has the layout of an installation, and the manifest's path is relative, so both can be moved.
set(library_path ../../../lib/libVkLayer_relume.so)
set(manifest ${PROJECT_BINARY_DIR}/share/vulkan/implicit_layer.d/relume.json)
configure_file(relume.json.in ${manifest} @ONLY)
install(TARGETS relume_layer LIBRARY DESTINATION lib)
install(FILES ${manifest} DESTINATION share/vulkan/implicit_layer.d)
