# Compiles the Vulkan back end's shaders, and embeds them in a target.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/include_bytes.cmake)

option(RELUME_VULKAN "Build the Vulkan back end and the layer" ON)
find_path(VULKAN_INCLUDE_DIR vulkan/vk_layer.h)
# Looked for each time, since scripts/glslang may have brought a newer one.
find_program(glslang NAMES glslang glslangValidator HINTS ${PROJECT_SOURCE_DIR}/.deps/glslang NO_CACHE)
set(RELUME_GLSLANG ${glslang} CACHE INTERNAL "")
set(RELUME_SHADERS ${PROJECT_SOURCE_DIR}/src/backends/vulkan/shaders CACHE INTERNAL "")

set(RELUME_HAS_VULKAN OFF CACHE INTERNAL "")
if(RELUME_VULKAN AND VULKAN_INCLUDE_DIR AND glslang AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(RELUME_HAS_VULKAN ON CACHE INTERNAL "")
  execute_process(COMMAND ${glslang} --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "Glslang Version: [0-9]+:([0-9]+)" version "${version}")
  set(RELUME_GLSLANG_VERSION "${CMAKE_MATCH_1}" CACHE INTERNAL "")
elseif(RELUME_VULKAN)
  message(NOTICE "relume: leaving out all of Vulkan's tiers and the layer, which need glslang, Vulkan's headers and a 64-bit system")
endif()

# relume_compile_shader(LIST NAME SOURCE [FLAG...]) appends the name and the file to that list.
function(relume_compile_shader list name source)
  string(REPLACE / _ stem ${name})
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${stem}.spv)
  # SPIR-V 1.6 would size workgroups in a way that needs one more feature.
  add_custom_command(OUTPUT ${file} DEPENDS ${RELUME_SHADERS}/${source} DEPFILE ${file}.d
                     COMMAND ${RELUME_GLSLANG} --quiet --target-env vulkan1.2 -g0 -I${RELUME_SHADERS} ${ARGN}
                             --depfile ${file}.d -o ${file} ${RELUME_SHADERS}/${source}
                     COMMENT "Compiling the shader ${name}" VERBATIM)
  set(${list} ${${list}} ${name} ${file} PARENT_SCOPE)
endfunction()

# The same for every shader of the network. INSTRUCTIONS is the folder of instructions.glsl.
function(relume_compile_network list name family instructions)
  foreach(source dense grouped project split_groups split_attention global_heads global_attention)
    relume_compile_shader(${list} ${name}/${source} network/${source}.comp -DFAMILY_${family} -I${instructions} ${ARGN})
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# relume_embed_shaders(TARGET FUNCTION [NAME FILE]...) defines
# `std::span<const Shader> relume::vulkan::compute::FUNCTION()` in the target.
function(relume_embed_shaders target function)
  set(images "")
  set(entries "")
  set(files)
  while(ARGN)
    list(POP_FRONT ARGN name file)
    string(MAKE_C_IDENTIFIER relume_${function}_${name} begin)
    relume_include_bytes(images ${begin} ${file} std::uint32_t)
    string(APPEND entries "      {\"${name}\", {${begin}, ${begin}_end}},\n")
    list(APPEND files ${file})
  endwhile()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shaders.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
