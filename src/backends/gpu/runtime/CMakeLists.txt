include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)

add_library(relume_gpu_runtime STATIC
            code_object.cpp context.cpp discovery.cpp driver.cpp interop.cpp open.cpp stream_queue.cpp)
target_link_libraries(relume_gpu_runtime PUBLIC relume_plan)

relume_shipped_architectures(architectures)
set(code_objects)
foreach(architecture ${architectures})
  relume_family_of(${architecture} family)
  set(file ${PROJECT_BINARY_DIR}/kernels/${architecture}.co)
  relume_compile_kernels(${file} ${architecture} ${family})
  list(APPEND code_objects ${architecture} ${family} ${file})
endforeach()
relume_embed_code_objects(relume_gpu_runtime embedded_code_objects ${code_objects})
set_property(GLOBAL PROPERTY RELUME_ARCHITECTURES ${architectures})
