find_package(JPEG REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET lcms2 libjxr libtiff-4>=4.5 libwebpmux libwebp)

set(system posix)
if(WIN32)
  set(system windows)
endif()

add_library(relume_pictures STATIC
  colour_space.cpp compare.cpp conversion.cpp interrupt.cpp picture.cpp picture_file.cpp process_${system}.cpp
  cropping.cpp
  formats/by_ffmpeg.cpp formats/exif.cpp formats/exr_layers.cpp formats/exr_read.cpp formats/exr_write.cpp
  formats/formats.cpp formats/jpeg.cpp formats/jxr.cpp formats/png.cpp formats/radiance.cpp formats/tiff_read.cpp
  formats/tiff_write.cpp formats/webp.cpp)
target_include_directories(relume_pictures PUBLIC ${PROJECT_SOURCE_DIR}/hosts)
target_link_libraries(relume_pictures
  PUBLIC relume_base PRIVATE PkgConfig::CODECS JPEG::JPEG OpenEXR::OpenEXR PNG::PNG)
if(NOT WIN32)
  pkg_check_modules(LARGE_CODECS REQUIRED IMPORTED_TARGET libavif libjxl libjxl_threads)
  target_sources(relume_pictures PRIVATE formats/avif.cpp formats/jxl.cpp)
  target_link_libraries(relume_pictures PRIVATE PkgConfig::LARGE_CODECS)
endif()

add_library(relume_files STATIC
  console.cpp enhance.cpp enhancer.cpp ffmpeg.cpp guard.cpp hidden_pixels.cpp names.cpp resume.cpp sequence.cpp
  stillness.cpp system_${system}.cpp tasks.cpp video.cpp)
target_link_libraries(relume_files PUBLIC relume_pictures relume_static PRIVATE relume_sha256)
