# What the d3d12 tests run under Wine. Part of the Windows build.
set(imgui ${RELUME_WINDOWS_LIBRARIES}/src/imgui)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_SHARED_LIBRARY_PREFIX_CXX "")
add_compile_options(-O1)

add_library(amd_fidelityfx_dx12 SHARED fsr_standin.cpp)

add_library(amdhip64_7 SHARED hip_standin.cpp)
target_compile_options(amdhip64_7 PRIVATE -O2)
target_link_libraries(amdhip64_7 PRIVATE relume_cpu relume_formats)

add_library(vulkan-1 SHARED vulkan_standin.cpp)
target_compile_definitions(vulkan-1 PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(vulkan-1 PRIVATE relume_base)

add_executable(older_game older_game.cpp)
target_include_directories(older_game PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(older_game PRIVATE relume_base amd_fidelityfx_dx12 d3d11 d3dcompiler_47 version)

add_library(game_code OBJECT game.cpp)
target_link_libraries(game_code PUBLIC relume_base d3d12 dxgi version winmm)
add_executable(game)
target_link_libraries(game PRIVATE game_code amd_fidelityfx_dx12)
add_executable(game_with_fsr fsr_standin.cpp)
target_link_libraries(game_with_fsr PRIVATE game_code)

add_executable(loader loader.cpp)

add_library(imgui_demo STATIC ${imgui}/imgui_demo.cpp ${imgui}/backends/imgui_impl_win32.cpp)
target_compile_options(imgui_demo PUBLIC -w -O0)
add_executable(imgui_example ${imgui}/examples/example_win32_directx12/main.cpp)
target_link_libraries(imgui_example PRIVATE imgui_demo d3d12)
add_executable(older_imgui_example ${imgui}/examples/example_win32_directx11/main.cpp)
target_link_libraries(older_imgui_example PRIVATE imgui_demo d3d11)
target_link_libraries(imgui_demo PUBLIC relume_imgui d3dcompiler_47 dwmapi dxgi dxguid gdi32)
