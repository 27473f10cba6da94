relume_add_tests(base SOURCES files_test.cpp)
