add_library(relume_plan STATIC arena.cpp plan.cpp)
target_link_libraries(relume_plan PUBLIC relume_model)
