# The standard headers take most of a first build's time. Builds with tests go without this, so that a missing
# include shows and clang-tidy can use their commands. A file with its own -O must skip it, or GCC 12 crashes.
set(headers algorithm array chrono cmath filesystem functional map memory mutex optional span string vector fmt/format.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")
foreach(name cli files formats gpu_runtime hosts_common jobs layer model pass pictures setup vulkan)
  if(TARGET relume_${name})
    target_precompile_headers(relume_${name} PRIVATE ${headers})
  endif()
endforeach()
