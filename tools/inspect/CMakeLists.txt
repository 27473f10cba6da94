find_package(nlohmann_json REQUIRED)
add_library(relume_inspect STATIC model.cpp network.cpp report.cpp selftest.cpp)
target_compile_options(relume_inspect PRIVATE -O1)
target_link_libraries(relume_inspect
  PUBLIC relume_formats relume_judge PRIVATE relume_sha256 nlohmann_json::nlohmann_json)
