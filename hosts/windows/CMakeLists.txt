set(imgui ${RELUME_WINDOWS_LIBRARIES}/src/imgui)
add_library(relume_imgui STATIC ${imgui}/imgui.cpp ${imgui}/imgui_draw.cpp ${imgui}/imgui_tables.cpp
            ${imgui}/imgui_widgets.cpp ${imgui}/backends/imgui_impl_dx11.cpp ${imgui}/backends/imgui_impl_dx12.cpp)
target_include_directories(relume_imgui SYSTEM PUBLIC ${imgui} ${imgui}/backends)
target_compile_definitions(relume_imgui PUBLIC ImTextureID=ImU64 IMGUI_DISABLE_WIN32_FUNCTIONS)
target_compile_options(relume_imgui PRIVATE -w -O1
                       "-DPFN_D3D12_SERIALIZE_ROOT_SIGNATURE=decltype(&D3D12SerializeRootSignature)")

# One file serves under all three names, so it has the exports of all three.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inject/exports.txt)
file(STRINGS inject/exports.txt lines REGEX "^[a-z]")
set(definitions "EXPORTS\n  forward_PlaySound @2 NONAME\n")
set(forwards "")
foreach(line ${lines})
  string(REPLACE " " ";" names "${line}")
  list(POP_FRONT names library)
  foreach(name ${names})
    string(APPEND definitions "  ${name} = forward_${name}\n")
    string(APPEND forwards "RELUME_FORWARD(${library}, ${name})\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT proxy.def CONTENT "${definitions}")
file(CONFIGURE OUTPUT forwards.inc CONTENT "${forwards}")

add_library(relume_proxy MODULE
  session.cpp shader_code.cpp
  d3d11/converter.cpp d3d11/copying_carrier.cpp d3d11/deferred_tracks.cpp d3d11/depth_hooks.cpp d3d11/depth_track.cpp
  d3d11/depth_watch.cpp d3d11/direct3d.cpp d3d11/overlay_painter.cpp d3d11/sharing_carrier.cpp d3d11/transport.cpp
  d3d12/direct3d.cpp d3d12/formats.cpp d3d12/frame_ring.cpp d3d12/interop.cpp d3d12/overlay_painter.cpp
  d3d12/recorder.cpp d3d12/scene.cpp d3d12/shaders.cpp d3d12/storage.cpp d3d12/submitter.cpp d3d12/transport.cpp
  inject/direct3d_hooks.cpp inject/entry.cpp inject/forward.cpp inject/hook.cpp inject/image.cpp inject/late_start.cpp
  inject/modules.cpp overlay/window_input.cpp proton/linux_layer.cpp proton/recorded_ring.cpp proton/vkd3d.cpp
  upscalers/fsr_calls.cpp upscalers/fsr_hooks.cpp upscalers/upscale_call.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/proxy.def)
set_target_properties(relume_proxy PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_include_directories(relume_proxy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(relume_proxy PRIVATE -O1)
target_link_libraries(relume_proxy PRIVATE relume_overlay)

file(GLOB shader_files */shaders/* compiled_shaders.sha256)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shader_files})
execute_process(COMMAND sha256sum --check --quiet compiled_shaders.sha256 RESULT_VARIABLE stale
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
if(stale)
  message(FATAL_ERROR "A shader has changed; run scripts/shaders")
endif()
set_source_files_properties(d3d11/converter.cpp d3d12/shaders.cpp PROPERTIES OBJECT_DEPENDS "${shader_files}"
                            COMPILE_DEFINITIONS RELUME_SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/")
