# With RELUME_FUZZ (the preset `fuzz`), a target is a libFuzzer program. Without, it is a test that replays
# the inputs in tests/data/fuzz/NAME, so that it keeps building and old finds stay fixed.
option(RELUME_FUZZ "Build the fuzz targets with libFuzzer; needs Clang" OFF)

function(relume_add_fuzz_target name)
  if(RELUME_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp entry.cpp)
    target_link_libraries(fuzz_${name} PRIVATE relume_test_support ${ARGN} -fsanitize=fuzzer)
  else()
    relume_add_tests(fuzz_${name} SOURCES ${name}.cpp entry.cpp replay.cpp LIBRARIES ${ARGN})
    target_compile_definitions(test_fuzz_${name} PRIVATE RELUME_FUZZ_TARGET=${name})
  endif()
endfunction()

relume_add_fuzz_target(models relume_model_fixtures)
relume_add_fuzz_target(settings relume_hosts_common)
relume_add_fuzz_target(dumps relume_jobs)
relume_add_fuzz_target(games relume_setup)
