find_package(nlohmann_json REQUIRED)

add_library(relume_formats STATIC
  blob.cpp dll.cpp folder.cpp indexed.cpp inventory.cpp json.cpp load.cpp pe.cpp safetensors.cpp save.cpp)
target_link_libraries(relume_formats PUBLIC relume_model PRIVATE relume_sha256 nlohmann_json::nlohmann_json)
# Headers and manifests are small, and the JSON library is slow to optimise.
set_source_files_properties(folder.cpp json.cpp safetensors.cpp PROPERTIES COMPILE_OPTIONS -O1)
