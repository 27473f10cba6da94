relume_add_tests(frame SOURCES examples_test.cpp formats_test.cpp LIBRARIES relume_base)
