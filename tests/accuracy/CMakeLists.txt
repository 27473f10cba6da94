# Other subjects link this to put their own devices through the same checks.
add_library(relume_accuracy_checks STATIC checks.cpp)
target_compile_options(relume_accuracy_checks PRIVATE -O1)
target_link_libraries(relume_accuracy_checks
  PUBLIC relume_judge relume_test_support PRIVATE relume_backends relume_sha256)

relume_add_tests(accuracy SOURCES devices_test.cpp judge_test.cpp LIBRARIES relume_accuracy_checks relume_backends)
