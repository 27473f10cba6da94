find_package(nlohmann_json REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

add_library(relume_model_fixtures STATIC fixtures.cpp)
target_compile_options(relume_model_fixtures PRIVATE -O1)
target_link_libraries(relume_model_fixtures PUBLIC relume_formats relume_test_support PRIVATE relume_sha256)

relume_add_tests(formats
  SOURCES containers_test.cpp json_containers_test.cpp records_test.cpp
  LIBRARIES relume_model_fixtures relume_sha256 nlohmann_json::nlohmann_json ${RAPIDCHECK})
