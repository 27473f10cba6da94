add_library(relume_api OBJECT devices.cpp models.cpp passes.cpp recorders.cpp settings.cpp)
if(RELUME_HAS_VULKAN)
  target_sources(relume_api PRIVATE vulkan.cpp)
  target_link_libraries(relume_api PRIVATE relume_vulkan)
endif()
target_compile_definitions(relume_api PRIVATE RELUME_EXPORTS)
target_link_libraries(relume_api PRIVATE relume_backends relume_formats relume_jobs)

# The C API, for programs and hosts that carry the pass inside them.
add_library(relume_static STATIC)
target_include_directories(relume_static PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(relume_static PRIVATE relume_api)
add_library(relume::static ALIAS relume_static)

# The same code as a shared library that exports the C API and nothing else.
add_library(relume_shared SHARED)
target_include_directories(relume_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(relume_shared PRIVATE relume_api)
set_target_properties(relume_shared PROPERTIES OUTPUT_NAME relume VERSION ${PROJECT_VERSION} SOVERSION 0)
if(WIN32)
  set_target_properties(relume_shared PROPERTIES PREFIX "")
else()
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # OpenMP's and the drivers' threads outlive the last handle, so the code must stay mapped.
  target_link_options(relume_shared PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete)
  set_property(TARGET relume_shared PROPERTY LINK_DEPENDS ${exports})
endif()
add_library(relume::relume ALIAS relume_shared)
