add_subdirectory(judge)
add_subdirectory(inspect)
