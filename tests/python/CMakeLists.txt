# relume_add_pytest(NAME TARGET [VARIABLE=VALUE...]): the tests in tests/NAME, which skip if TARGET is not built.
function(relume_add_pytest name target)
  set(command /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider tests/${name})
  if(NOT TARGET ${target})
    set(command tests/support/left_out.sh ${name})
  endif()
  add_test(NAME ${name} COMMAND ${command} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment RELUME_BUILD=${PROJECT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${name} SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

relume_add_pytest(python relume_python PYTHONPATH=${PROJECT_BINARY_DIR}/python)
