# The wave layers of the other four families, compiled for an H100.
get_property(architectures GLOBAL PROPERTY RELUME_ARCHITECTURES)
set(code_objects)
if("sm_90" IN_LIST architectures)
  foreach(family ampere ada)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${family}.co)
    relume_compile_kernels(${file} sm_90 ${family})
    list(APPEND code_objects sm_90 ${family} ${file})
  endforeach()
endif()

if("sm_90" IN_LIST architectures AND RELUME_CLANG)
  foreach(family rdna3 rdna4)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${family}.co)
    relume_kernel_flags(${family} flags)
    # Only clang has the vector types. It stops at PTX, for it need not know this version of CUDA.
    add_custom_command(OUTPUT ${file}
                       COMMAND ${RELUME_CLANG} -x cuda --cuda-device-only --cuda-gpu-arch=sm_90
                               --cuda-feature=+ptx80 -nocudainc -nocudalib -Wno-unknown-cuda-version -S -O2
                               -ffp-contract=off -I${CMAKE_CURRENT_SOURCE_DIR}/shuffles
                               -I${PROJECT_SOURCE_DIR}/tests ${flags} -MD -MF ${file}.d -MT ${file}
                               ${RELUME_KERNEL_SOURCE} -o ${file}.ptx
                       COMMAND ${RELUME_NVCC} -cubin -arch=sm_90 -Xptxas -O1 ${file}.ptx -o ${file}
                       DEPENDS ${RELUME_KERNEL_SOURCE} DEPFILE ${file}.d
                       COMMENT "Compiling the ${family} kernels for sm_90, on shuffles" VERBATIM)
    list(APPEND code_objects sm_90 ${family} ${file})
  endforeach()
endif()

relume_add_tests(gpu SOURCES families_test.cpp overflow_test.cpp
                 LIBRARIES relume_accuracy_checks relume_gpu_launch relume_gpu_runtime)
relume_embed_code_objects(test_gpu borrowed_code_objects ${code_objects})
