find_path(XCB_INCLUDE_DIR xcb/xcb.h)
if(NOT RELUME_HAS_VULKAN OR NOT XCB_INCLUDE_DIR OR NOT TARGET relume_overlay)
  message(STATUS "Leaving out the Vulkan layer: it needs the Vulkan back end, Dear ImGui and XCB's headers")
  return()
endif()

add_library(relume_layer MODULE
  compute_request.cpp copy_shader.cpp damage.cpp fmt_inside.cpp frame_commands.cpp gpu.cpp image_copier.cpp
  keyboard.cpp layer.cpp merge_shader.cpp overlay_painter.cpp overlay_pipeline.cpp own_calls.cpp
  presented.cpp presenter.cpp proxy_word.cpp screen_copy.cpp screen_overlay.cpp session.cpp shader.cpp shared.cpp
  swapchain.cpp transport.cpp
  depth/command_hooks.cpp depth/command_table.cpp depth/copy.cpp depth/finder.cpp depth/object_hooks.cpp
  depth/pass_start.cpp depth/scene_depth.cpp depth/targets.cpp depth/watched_commands.cpp)
foreach(shader copy.comp depth/depth.comp merge.comp overlay.frag overlay.vert)
  cmake_path(GET shader FILENAME name)
  set(code ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
  add_custom_command(OUTPUT ${code} DEPENDS ${shader} VERBATIM
    COMMAND ${RELUME_GLSLANG} --quiet -V -x -o ${code} ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
  target_sources(relume_layer PRIVATE ${code})
endforeach()
set_target_properties(relume_layer PROPERTIES OUTPUT_NAME VkLayer_relume)
target_include_directories(relume_layer SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${XCB_INCLUDE_DIR})
target_include_directories(relume_layer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(relume_layer PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(relume_layer PRIVATE relume_overlay)

# A game brings its own C++ library, of any age. The layer's threads outlive the loader's interest in it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(relume_layer PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${exports},--no-undefined,--as-needed,-z,nodelete)
set_property(TARGET relume_layer PROPERTY LINK_DEPENDS ${exports})

install(TARGETS relume_layer LIBRARY DESTINATION lib)

# The build tree has the layout of an installation, and a manifest's path is relative, so both can be moved.
function(add_manifest folder library_path)
  configure_file(relume.json.in ${PROJECT_BINARY_DIR}/${folder}/relume.json @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/relume.json DESTINATION ${folder})
endfunction()
add_manifest(share/vulkan/implicit_layer.d ../../../lib/libVkLayer_relume.so)
# `relume run` makes this one win over any installed relume, and must move no other layer with it.
add_manifest(share/relume/vulkan/implicit_layer.d ../../../../lib/libVkLayer_relume.so)
