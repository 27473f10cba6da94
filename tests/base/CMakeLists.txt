relume_add_tests(base ONLY_ARRANGES SOURCES files_test.cpp)
