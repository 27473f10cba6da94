relume_add_tests(cpu SOURCES cpu_test.cpp LIBRARIES relume_accuracy_checks relume_cpu OpenMP::OpenMP_CXX)
