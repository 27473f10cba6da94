find_path(VAPOURSYNTH_INCLUDE_DIR VapourSynth4.h PATH_SUFFIXES vapoursynth
          HINTS ${PROJECT_SOURCE_DIR}/.deps/vapoursynth/include)
if(NOT VAPOURSYNTH_INCLUDE_DIR)
  message(STATUS "Leaving out the VapourSynth plug-in: it needs VapourSynth4.h")
  return()
endif()

add_library(relume_vapoursynth MODULE clip_pass.cpp filter.cpp planes.cpp plugin.cpp)
set_target_properties(relume_vapoursynth PROPERTIES
  OUTPUT_NAME vsrelume LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vapoursynth)
target_include_directories(relume_vapoursynth PRIVATE ${PROJECT_SOURCE_DIR}/hosts)
target_include_directories(relume_vapoursynth SYSTEM PRIVATE ${VAPOURSYNTH_INCLUDE_DIR})
target_link_libraries(relume_vapoursynth PRIVATE relume_base relume::static)
# OpenMP's and the drivers' threads outlive VapourSynth's interest in the code.
target_link_options(relume_vapoursynth PRIVATE LINKER:--exclude-libs=ALL,--no-undefined,-z,nodelete)

# The demo builds less than everything, and can be installed.
include(GNUInstallDirs)
install(TARGETS relume_vapoursynth LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/vapoursynth OPTIONAL)
