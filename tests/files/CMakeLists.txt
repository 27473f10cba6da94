find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenEXR 3 REQUIRED)

add_library(relume_test_pictures STATIC pictures.cpp exr_files.cpp)
target_compile_options(relume_test_pictures PRIVATE -O1)
target_link_libraries(relume_test_pictures PUBLIC relume_pictures relume_test_support PRIVATE OpenEXR::OpenEXR)

relume_add_tests(pictures ONLY_ARRANGES
  SOURCES codec_test.cpp exr_test.cpp formats_test.cpp
  LIBRARIES relume_test_pictures PNG::PNG JPEG::JPEG OpenEXR::OpenEXR)

add_library(relume_test_command_line STATIC command_line.cpp)
target_compile_options(relume_test_command_line PRIVATE -O0)
target_link_libraries(relume_test_command_line PUBLIC relume_test_pictures relume_files)
add_dependencies(relume_test_command_line relume_cli)

relume_add_tests(command_line ONLY_ARRANGES
  SOURCES enhance_test.cpp keeping_test.cpp renders_test.cpp sequence_test.cpp
  LIBRARIES relume_test_command_line
  PROPERTIES TIMEOUT 600)

relume_add_tests(video ONLY_ARRANGES
  SOURCES clips.cpp video_damage_test.cpp video_keeping_test.cpp video_test.cpp
  LIBRARIES relume_test_command_line
  PROPERTIES TIMEOUT 600)
