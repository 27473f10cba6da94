get_property(code_objects GLOBAL PROPERTY RELUME_ARCHITECTURES)
list(FILTER code_objects INCLUDE REGEX "^gfx")
list(TRANSFORM code_objects REPLACE ".+" "${PROJECT_BINARY_DIR}/kernels/\\0.co")

add_test(NAME MachineCode.PassesTheChecks COMMAND python3 -B -m bench.radeon.check ${code_objects}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME MachineCode.TheToolsCatchFaults COMMAND python3 -B -m unittest tests/machine_code/test_tools.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(MachineCode.PassesTheChecks MachineCode.TheToolsCatchFaults PROPERTIES LABELS machine_code)
if(NOT code_objects)
  set_tests_properties(MachineCode.PassesTheChecks MachineCode.TheToolsCatchFaults PROPERTIES DISABLED ON)
endif()
