find_package(nlohmann_json REQUIRED)

add_library(relume_formats STATIC
  blob.cpp built_in.cpp dll.cpp folder.cpp indexed.cpp inventory.cpp json.cpp load.cpp pe.cpp safetensors.cpp save.cpp)
target_link_libraries(relume_formats PUBLIC relume_model PRIVATE relume_sha256 nlohmann_json::nlohmann_json)
# Headers and manifests are small, and the JSON library is slow to optimise.
set_source_files_properties(folder.cpp json.cpp safetensors.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

# The digests stand in the command line so that compiler caches, which do not follow .incbin, see a new model.
set(models ${PROJECT_SOURCE_DIR}/models)
set_property(SOURCE built_in.cpp PROPERTY COMPILE_DEFINITIONS RELUME_MODELS="${models}")
foreach(name clarity light)
  file(SHA256 ${models}/${name}.safetensors digest)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models}/${name}.safetensors)
  set_property(SOURCE built_in.cpp APPEND PROPERTY COMPILE_DEFINITIONS RELUME_DIGEST_${name}=${digest})
endforeach()
