find_package(Vulkan)
find_library(XCB_LIBRARY xcb)
if(NOT TARGET relume_layer OR NOT Vulkan_FOUND OR NOT XCB_LIBRARY)
  message(STATUS "Leaving out the Vulkan layer's tests: they need the layer, the Vulkan loader and XCB")
  add_test(NAME Layer.IsBuilt COMMAND sh -c "case ,$RELUME_TEST_REQUIRE, in *,vulkan,*) exit 1;; *) exit 77;; esac")
  set_tests_properties(Layer.IsBuilt PROPERTIES LABELS vulkan SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(vulkan_viewer viewer.cpp)
target_compile_options(vulkan_viewer PRIVATE -O1)
target_link_libraries(vulkan_viewer PRIVATE Vulkan::Vulkan ${XCB_LIBRARY} fmt::fmt)

add_executable(vulkan_depth_game depth_game.cpp)
foreach(shader card.vert card.frag)
  set(code ${CMAKE_CURRENT_BINARY_DIR}/${shader}.inc)
  add_custom_command(OUTPUT ${code} DEPENDS ${shader} VERBATIM
    COMMAND ${RELUME_GLSLANG} --quiet -V -x -o ${code} ${CMAKE_CURRENT_SOURCE_DIR}/${shader})
  target_sources(vulkan_depth_game PRIVATE ${code})
endforeach()
target_compile_options(vulkan_depth_game PRIVATE -O1)
target_include_directories(vulkan_depth_game PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vulkan_depth_game PRIVATE Vulkan::Vulkan fmt::fmt)

add_library(vulkan_standin MODULE standin_layer.cpp)
target_compile_options(vulkan_standin PRIVATE -O1)
target_include_directories(vulkan_standin PRIVATE ${PROJECT_SOURCE_DIR}/hosts)
target_link_libraries(vulkan_standin PRIVATE relume_base)
set_target_properties(vulkan_standin PROPERTIES OUTPUT_NAME VkLayer_standin
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/standin)
configure_file(standin_layer.json ${PROJECT_BINARY_DIR}/standin/vulkan/explicit_layer.d/standin.json COPYONLY)

relume_add_tests(vulkan ONLY_ARRANGES
  SOURCES ../files/command_line.cpp fixture.cpp copy_shader_test.cpp layer_test.cpp modes_test.cpp
          depth_test.cpp doctor_test.cpp neighbours_test.cpp overlay_test.cpp own_device_test.cpp programs_test.cpp
  LIBRARIES relume_test_pictures relume_files relume_formats relume_overlay relume::static ${XCB_LIBRARY}
  PROPERTIES TIMEOUT 300)
add_dependencies(test_vulkan relume_cli vulkan_viewer vulkan_depth_game vulkan_standin)
if(TARGET hip_standin)
  add_dependencies(test_vulkan hip_standin)
endif()

find_program(MINGW_COMPILER x86_64-w64-mingw32-g++-posix)
if(MINGW_COMPILER)
  foreach(program cards_d3d11 tiles_d3d12)
    set(exe ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}.exe)
    add_custom_command(OUTPUT ${exe} DEPENDS ${program}.cpp ../support/cards.hpp ../support/cards_d3d11.hpp VERBATIM
                       COMMAND ${MINGW_COMPILER} -std=c++20 -static ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cpp -o ${exe}
                               -ld3d11 -ld3d12 -ld3dcompiler -ldxgi)
    target_sources(test_vulkan PRIVATE ${exe})
  endforeach()
endif()
