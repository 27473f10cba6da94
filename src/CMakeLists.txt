# One static library a layer. A layer includes only from those above it in this list.
add_subdirectory(base)
add_subdirectory(model)
add_subdirectory(plan)
add_subdirectory(backends)
add_subdirectory(pass)
add_subdirectory(jobs)
add_subdirectory(api)
