find_package(rapidcheck REQUIRED)

relume_add_tests(plan ONLY_ARRANGES SOURCES plan_test.cpp schedule_test.cpp LIBRARIES relume_plan rapidcheck)
