# Compiles the GPU kernels to one code object an architecture, and embeds code objects in a target.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/include_bytes.cmake)

set(RELUME_CUDA_ARCHITECTURES "80;86;89;90;120" CACHE STRING "NVIDIA compute capabilities to build for")
set(RELUME_HIP_ARCHITECTURES "gfx1100;gfx1101;gfx1102;gfx1103;gfx1150;gfx1151;gfx1152;gfx1153;gfx1200;gfx1201"
    CACHE STRING "Radeon chips to build for")

find_program(RELUME_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda /opt/cuda
             PATH_SUFFIXES bin)
set(version "")
if(RELUME_NVCC)
  execute_process(COMMAND ${RELUME_NVCC} --version OUTPUT_VARIABLE version)
endif()
string(REGEX MATCH "release (([0-9]+)[.0-9]*)" version "${version} release 0")
set(RELUME_NVCC_VERSION ${CMAKE_MATCH_1} CACHE INTERNAL "")
set(RELUME_NVCC_MAJOR ${CMAKE_MATCH_2} CACHE INTERNAL "")

# One version, because register use, which the tests hold to budgets, changes from one to the next.
find_program(RELUME_CLANG clang++-22)
find_program(RELUME_LLD ld.lld-22)

function(relume_family_of architecture result)
  if(architecture MATCHES "^gfx11[05][0-9]$")
    set(${result} rdna3 PARENT_SCOPE)
  elseif(architecture MATCHES "^gfx120[0-9]$")
    set(${result} rdna4 PARENT_SCOPE)
  elseif(architecture MATCHES "^sm_8[0-8]$")
    set(${result} ampere PARENT_SCOPE)
  elseif(architecture STREQUAL "sm_90")
    set(${result} hopper PARENT_SCOPE)
  elseif(architecture MATCHES "^sm_(89|1[0-9][0-9])$")
    set(${result} ada PARENT_SCOPE)
  else()
    message(FATAL_ERROR "relume has no kernels for ${architecture}")
  endif()
endfunction()

# Those that were asked for and that the installed compilers can build. Says which are left out.
function(relume_shipped_architectures result)
  set(architectures)
  if(RELUME_HIP_ARCHITECTURES AND NOT (RELUME_CLANG AND RELUME_LLD))
    message(NOTICE "relume: leaving out the Radeon kernels, which need clang-22 and lld-22")
  else()
    list(APPEND architectures ${RELUME_HIP_ARCHITECTURES})
  endif()

  if(RELUME_CUDA_ARCHITECTURES AND NOT RELUME_NVCC)
    message(NOTICE "relume: leaving out the NVIDIA kernels, which need nvcc")
  elseif(RELUME_CUDA_ARCHITECTURES)
    execute_process(COMMAND ${RELUME_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
    if(RELUME_NVCC_VERSION VERSION_LESS 12.8)
      message(NOTICE "relume: leaving out the NVIDIA kernels, which need nvcc 12.8 or later")
    else()
      foreach(capability ${RELUME_CUDA_ARCHITECTURES})
        if(known MATCHES "sm_${capability}[\r\n]")
          list(APPEND architectures sm_${capability})
        else()
          message(NOTICE "relume: leaving out the kernels for sm_${capability}, which this nvcc lacks")
        endif()
      endforeach()
    endif()
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

# What every compiler of the kernels is given: the source, and the flags that choose a family's wave layer.
set(RELUME_KERNEL_SOURCE ${PROJECT_SOURCE_DIR}/src/backends/gpu/kernels/kernels.cu CACHE INTERNAL "")
function(relume_kernel_flags family result)
  string(TOUPPER ${family} upper)
  set(${result} -std=c++20 -I${PROJECT_SOURCE_DIR}/src -DRELUME_FAMILY=${family} -DRELUME_FAMILY_${upper}
      PARENT_SCOPE)
endfunction()

# relume_compile_kernels(OUTPUT ARCHITECTURE FAMILY [FLAG...])
function(relume_compile_kernels output architecture family)
  relume_kernel_flags(${family} flags)
  if(architecture MATCHES "^gfx")
    # Version 5 is the newest that HIP 6 loads. Without a unit id, equal sources give equal bytes.
    set(compile ${RELUME_CLANG} -x hip --offload-arch=${architecture} --offload-device-only
        --no-gpu-bundle-output -nogpulib -nogpuinc -mcode-object-version=5 -fuse-cuid=none
        -ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers
        # Clang would sink products into the branch around a store, where half of RDNA3's operand lanes are stale.
        -mllvm -disable-machine-sink
        # With device code only, the driver drops -MF.
        -Xclang -dependency-file -Xclang ${output}.d -Xclang -MT -Xclang ${output})
  else()
    set(target ${architecture})
    if(family STREQUAL "hopper")
      set(target sm_90a)  # has wgmma
    endif()
    set(compile ${RELUME_NVCC} -cubin -arch=${target} --fmad=false --expt-relaxed-constexpr
        -MD -MF ${output}.d -MT ${output})
  endif()
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output}
                     COMMAND ${compile} -O3 ${flags} ${ARGN} ${RELUME_KERNEL_SOURCE} -o ${output}
                     DEPENDS ${RELUME_KERNEL_SOURCE} DEPFILE ${output}.d
                     COMMENT "Compiling the ${family} kernels for ${architecture}" VERBATIM)
endfunction()

# relume_embed_code_objects(TARGET FUNCTION [ARCHITECTURE FAMILY FILE]...) defines
# `std::span<const CodeObject> relume::gpu::FUNCTION()` in the target.
function(relume_embed_code_objects target function)
  set(count 0)
  set(images "")
  set(entries "")
  set(files)
  while(ARGN)
    list(POP_FRONT ARGN architecture family file)
    set(begin relume_${function}_${count})
    relume_include_bytes(images ${begin} ${file} std::byte)
    string(APPEND entries "      {\"${architecture}\", Family::${family}, {${begin}, ${begin}_end}},\n")
    list(APPEND files ${file})
    math(EXPR count "${count} + 1")
  endwhile()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/code_objects.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
