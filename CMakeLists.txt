cmake_minimum_required(VERSION 3.25)
project(relume VERSION 0.2.0 LANGUAGES C CXX)

option(RELUME_TESTS "Build the tests and the examples" OFF)
option(RELUME_WERROR "Treat warnings as errors" OFF)

include(cmake/settings.cmake)

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

if(SKBUILD)  # a wheel may be installed where there is another fmt, or none
  add_compile_definitions(FMT_HEADER_ONLY)
endif()

add_subdirectory(src)

# A project that fetches relume wants the library, and should not need what the programs depend on.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(hosts/files)
if(SKBUILD)  # pip builds the Python package alone
  add_subdirectory(hosts/python)
  return()
endif()

add_subdirectory(tools)
add_subdirectory(hosts/common)
add_subdirectory(hosts/overlay)
add_subdirectory(hosts/setup)
add_subdirectory(hosts/doctor)
if(WIN32)
  add_subdirectory(hosts/windows)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(hosts/vulkan)
  add_subdirectory(hosts/vapoursynth)
endif()
add_subdirectory(apps/relume)
if(NOT WIN32)
  include(cmake/install.cmake)
endif()

include(cmake/first_build.cmake)

if(RELUME_TESTS AND WIN32)
  add_subdirectory(tests/d3d12/programs)
elseif(RELUME_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(hosts/python)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
