# Headers and their templates take most of a first build's time. So sources are compiled in batches, and targets with
# equal options share precompiled headers. Neither suits ccache, so they are off with it. clang-tidy takes each file
# alone, and so shows missing includes.

# relume_precompile(TARGET [HEADER...]), once the target has its options and libraries.
# A file with its own -O must skip the headers, or GCC 12 crashes.
function(relume_precompile target)
  if(NOT TARGET ${target} OR CMAKE_CXX_COMPILER_LAUNCHER)
    return()
  endif()
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^(GTest|OpenMP)::")  # which bring options
  string(COMPARE EQUAL ${type} EXECUTABLE is_program)
  string(MD5 key "${options} ${libraries} ${is_program} ${ARGN}")
  string(SUBSTRING ${key} 0 8 key)
  set(owner precompiled_${key})

  if(NOT TARGET ${owner})
    set(source ${PROJECT_BINARY_DIR}/precompiled.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "int main() {}\n")
    if(is_program)
      add_executable(${owner} EXCLUDE_FROM_ALL ${source})
      set_target_properties(${owner} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    else()
      add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${source})
    endif()
    set(headers algorithm array chrono cmath filesystem functional map memory mutex optional set span sstream string
                thread variant vector fmt/format.h fmt/ranges.h ${ARGN})
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    target_precompile_headers(${owner} PRIVATE ${headers})
    target_compile_options(${owner} PRIVATE ${options})
    target_link_libraries(${owner} PRIVATE fmt::fmt Threads::Threads ${libraries})
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()

foreach(name api backends base bench cpu files formats gpu_launch gpu_runtime host hosts_common inspect jobs judge layer
             model overlay pass pictures pixels plan proxy setup sha256 vulkan)
  relume_precompile(relume_${name})
endforeach()

foreach(name api bench cli doctor files gpu_runtime hosts_common inspect jobs judge layer pass pictures proxy setup vulkan)
  if(TARGET relume_${name} AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set_target_properties(relume_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()
endforeach()
