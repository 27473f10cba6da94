add_library(relume_doctor STATIC doctor.cpp layers.cpp logs.cpp)
target_compile_options(relume_doctor PRIVATE -O0)
find_package(nlohmann_json REQUIRED)
target_link_libraries(relume_doctor PUBLIC relume_hosts_common PRIVATE relume_setup nlohmann_json::nlohmann_json)
