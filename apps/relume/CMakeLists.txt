find_package(CLI11 REQUIRED)

add_executable(relume_cli
  bench_command.cpp
  doctor_command.cpp
  file_commands.cpp
  inspect_commands.cpp
  main.cpp
  setup_commands.cpp
)
set_target_properties(relume_cli PROPERTIES OUTPUT_NAME relume)
# Nothing here is worth optimising, and CLI11 takes three times as long to compile when it is.
target_compile_options(relume_cli PRIVATE -O0)
target_link_libraries(relume_cli PRIVATE
  CLI11::CLI11
  relume_backends
  relume_base
  relume_bench
  relume_doctor
  relume_files
  relume_inspect
  relume_setup
)

if(WIN32)
  target_sources(relume_cli PRIVATE windows_console.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_sources(relume_cli PRIVATE layer_watcher.cpp run_command.cpp zink.cpp)
  target_link_libraries(relume_cli PRIVATE relume_hosts_common)
endif()
if(TARGET relume_layer)
  add_dependencies(relume_cli relume_layer)
endif()
