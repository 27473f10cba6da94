relume_add_tests(cpu SOURCES cpu_test.cpp elementary_test.cpp stages_test.cpp
                 LIBRARIES relume_accuracy_checks relume_cpu relume_pass_rig OpenMP::OpenMP_CXX)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(relume_emulated_amx OBJECT emulated_amx.cpp)
  target_include_directories(relume_emulated_amx SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_link_libraries(relume_emulated_amx PRIVATE relume_plan)
  target_link_libraries(test_cpu PRIVATE relume_emulated_amx)
endif()
