find_package(nlohmann_json REQUIRED)

relume_add_tests(inspect ONLY_ARRANGES
  SOURCES commands_test.cpp
  LIBRARIES relume_test_command_line relume_model_fixtures relume_inspect relume_backends relume_sha256
            nlohmann_json::nlohmann_json)
