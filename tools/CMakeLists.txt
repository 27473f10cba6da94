add_subdirectory(judge)
add_subdirectory(inspect)
add_subdirectory(bench)
