find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenEXR 3 REQUIRED)

add_library(relume_pictures STATIC
  compare.cpp exif.cpp exr_layers.cpp exr_read.cpp exr_write.cpp interrupt.cpp jpeg.cpp
  picture.cpp picture_file.cpp png.cpp)
target_include_directories(relume_pictures PUBLIC ${PROJECT_SOURCE_DIR}/hosts)
target_link_libraries(relume_pictures PUBLIC relume_base PRIVATE PNG::PNG JPEG::JPEG OpenEXR::OpenEXR)

add_library(relume_files STATIC
  console.cpp enhance.cpp enhancer.cpp ffmpeg.cpp names.cpp sequence.cpp tasks.cpp video.cpp)
if(WIN32)
  target_sources(relume_files PRIVATE process_windows.cpp system_windows.cpp)
else()
  target_sources(relume_files PRIVATE process_posix.cpp system_posix.cpp)
endif()
target_link_libraries(relume_files PUBLIC relume_pictures relume_static)
