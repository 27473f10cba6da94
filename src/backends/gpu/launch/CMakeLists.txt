add_library(relume_gpu_launch STATIC launches.cpp network.cpp packing.cpp weights.cpp)
target_link_libraries(relume_gpu_launch PUBLIC relume_plan)
