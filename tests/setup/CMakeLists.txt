relume_add_tests(setup SOURCES setup_test.cpp LIBRARIES relume_setup relume_inspect)
