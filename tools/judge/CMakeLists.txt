add_library(relume_judge STATIC probes.cpp runner.cpp score.cpp trace.cpp trial.cpp)
target_include_directories(relume_judge PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(relume_judge PUBLIC relume_plan)
