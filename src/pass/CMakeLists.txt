add_library(relume_pass STATIC colour_step.cpp frame.cpp frame_recorder.cpp model_step.cpp motion_estimator.cpp
  neighbours_step.cpp settings.cpp step_list.cpp surroundings_step.cpp)
target_include_directories(relume_pass PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(relume_pass PUBLIC relume_plan)
