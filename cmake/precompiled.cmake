# The standard headers take most of a first build's time. ccache cannot keep what is compiled with a precompiled
# header, and clang-tidy, which goes without, shows missing includes. A file with its own -O must skip it, or GCC 12 crashes.
function(relume_precompile target)
  set(headers algorithm array chrono cmath filesystem functional map memory mutex optional span string vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  if(TARGET ${target} AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} PRIVATE ${headers})
  endif()
endfunction()

foreach(name cli files formats gpu_runtime hosts_common jobs layer model pass pictures proxy setup vulkan)
  relume_precompile(relume_${name})
endforeach()
