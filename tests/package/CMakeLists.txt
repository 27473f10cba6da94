foreach(way archive deb git)
  add_test(NAME Package.${way} COMMAND tests/package/check.sh ${way} ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # Installing writes a manifest into the build folder.
  set_tests_properties(Package.${way} PROPERTIES LABELS package SKIP_RETURN_CODE 77 RESOURCE_LOCK install)
endforeach()
