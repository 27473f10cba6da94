include(${PROJECT_SOURCE_DIR}/cmake/shaders.cmake)

if(NOT RELUME_HAS_VULKAN)
  add_library(relume_vulkan STATIC left_out.cpp)
  target_link_libraries(relume_vulkan PUBLIC relume_plan)
  return()
endif()

add_library(relume_vulkan STATIC
  buffers.cpp command_buffer.cpp context.cpp device.cpp discovery.cpp features.cpp images.cpp pipeline_cache.cpp
  pipelines.cpp queue.cpp schedule.cpp shaders.cpp system.cpp trials.cpp wave_layers.cpp
  $<IF:$<PLATFORM_ID:Windows>,imports_windows.cpp,imports_posix.cpp>)
target_include_directories(relume_vulkan SYSTEM PUBLIC ${VULKAN_INCLUDE_DIR})
target_link_libraries(relume_vulkan PUBLIC relume_plan PRIVATE relume_gpu_launch relume_reference relume_sha256)

set(shaders)
set(stage_list ${PROJECT_SOURCE_DIR}/src/frame/stages.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stage_list})
file(READ ${stage_list} stages)
string(REGEX MATCHALL "[A-Za-z]+, frame_[a-z_]+" stages "${stages}")
foreach(stage ${stages})
  string(REGEX MATCH "(.+), (.+)" stage "${stage}")
  relume_compile_shader(shaders ${CMAKE_MATCH_2} frame/stage.comp -DSTAGE=${CMAKE_MATCH_1})
endforeach()

relume_compile_shader(shaders prefetch network/prefetch.comp)

set(layers plain nvidia_plain)
if(RELUME_GLSLANG_VERSION VERSION_LESS 13)
  message(NOTICE "relume: leaving out Vulkan's half and E4M3 matrices, which need glslang 13 and 16; scripts/glslang fetches one")
elseif(RELUME_GLSLANG_VERSION VERSION_LESS 16)
  message(NOTICE "relume: leaving out Vulkan's E4M3 matrices, which need glslang 16; scripts/glslang fetches one")
  list(APPEND layers lavapipe nvidia rdna3 rdna4_halves)
else()
  list(APPEND layers lavapipe nvidia rdna3 rdna4_halves rdna4)
endif()
foreach(layer ${layers})
  relume_compile_network(shaders ${layer} ${layer} ${RELUME_SHADERS}/instructions)
  if(NOT layer MATCHES plain)
    relume_compile_shader(shaders ${layer}/lanes network/lanes.comp -DFAMILY_${layer} -I${RELUME_SHADERS}/instructions)
  endif()
endforeach()
relume_embed_shaders(relume_vulkan embedded_shaders ${shaders})
