# Another project, which builds the C example against relume.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(RELUME_URL)
  include(FetchContent)
  FetchContent_Declare(relume GIT_REPOSITORY ${RELUME_URL} GIT_TAG ${RELUME_COMMIT})
  FetchContent_MakeAvailable(relume)
else()
  find_package(relume 0.1 REQUIRED)
endif()

add_executable(example host_memory.c)
target_link_libraries(example PRIVATE relume::relume)
