relume_add_tests(clarity SOURCES clarity_test.cpp LIBRARIES relume::relume)
