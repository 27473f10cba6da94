add_subdirectory(host)
add_subdirectory(reference)

add_library(relume_backends STATIC devices.cpp)
target_link_libraries(relume_backends PUBLIC relume_plan PRIVATE relume_reference)
