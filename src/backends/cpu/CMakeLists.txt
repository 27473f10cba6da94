# Only Highway's headers are used: cpu.cpp chooses the instruction set, since Highway has no target for BF16.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

add_library(relume_cpu STATIC amx_access.cpp cpu.cpp stage_rows.cpp weights.cpp)
target_link_libraries(relume_cpu PUBLIC relume_plan PRIVATE relume_host OpenMP::OpenMP_CXX)

function(relume_add_cpu_kernels name)
  add_library(relume_cpu_${name} OBJECT simd/kernels.cpp)
  target_compile_definitions(relume_cpu_${name} PRIVATE RELUME_SIMD_KERNELS=${name}_kernels ${ARGN})
  target_include_directories(relume_cpu_${name} SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_link_libraries(relume_cpu_${name} PRIVATE relume_plan)
  target_sources(relume_cpu PRIVATE $<TARGET_OBJECTS:relume_cpu_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  relume_add_cpu_kernels(baseline HWY_BASELINE_TARGETS=HWY_SSSE3)
  relume_add_cpu_kernels(avx2 HWY_BASELINE_TARGETS=HWY_AVX2)
  relume_add_cpu_kernels(avx512 HWY_BASELINE_TARGETS=HWY_AVX3)
  relume_add_cpu_kernels(avx512_bf16 HWY_BASELINE_TARGETS=HWY_AVX3 RELUME_SIMD_BF16)
  relume_add_cpu_kernels(amx HWY_BASELINE_TARGETS=HWY_AVX3 RELUME_SIMD_AMX=AmxInstructions)

  # With errno and floating-point exceptions to keep, a compiler cannot turn branches into selections.
  target_sources(relume_cpu PRIVATE stages/rows.cpp stages/spans.cpp)
  set_source_files_properties(stages/rows.cpp stages/spans.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_OPTIONS "-mavx2;-mbmi2;-mf16c;-fno-math-errno;-fno-trapping-math")
else()
  relume_add_cpu_kernels(baseline)
endif()
