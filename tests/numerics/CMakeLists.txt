relume_add_tests(numerics SOURCES formats_test.cpp)
