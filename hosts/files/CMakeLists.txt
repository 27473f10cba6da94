# Pictures in memory. The Python package needs only these, and none of the codecs.
add_library(relume_pixels STATIC cropping.cpp hidden_pixels.cpp picture.cpp)
target_include_directories(relume_pixels PUBLIC ${PROJECT_SOURCE_DIR}/hosts)
target_link_libraries(relume_pixels PUBLIC relume_base)
if(SKBUILD)
  return()
endif()

find_package(JPEG REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
foreach(library lcms2 webp webpmux)
  find_library(RELUME_${library} ${library} REQUIRED)
endforeach()

set(system posix)
if(WIN32)
  set(system windows)
endif()

add_library(relume_pictures STATIC
  colour_space.cpp compare.cpp conversion.cpp ffmpeg.cpp interrupt.cpp picture_file.cpp process.cpp process_${system}.cpp
  formats/by_ffmpeg.cpp formats/exif.cpp formats/exr_layers.cpp formats/exr_read.cpp formats/exr_write.cpp
  formats/formats.cpp formats/jpeg.cpp formats/pfm.cpp formats/png.cpp formats/radiance.cpp
  formats/tiff_read.cpp formats/tiff_write.cpp formats/webp.cpp)
target_link_libraries(relume_pictures
  PUBLIC relume_pixels
  PRIVATE ${RELUME_lcms2} ${RELUME_webpmux} ${RELUME_webp} TIFF::TIFF JPEG::JPEG OpenEXR::OpenEXR PNG::PNG)
if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libavif libjxl libjxl_threads libjxr)
  target_sources(relume_pictures PRIVATE formats/avif.cpp formats/jxl.cpp formats/jxr.cpp)
  target_link_libraries(relume_pictures PRIVATE PkgConfig::CODECS)
  # Their libraries' macros must reach no other file.
  set_source_files_properties(formats/avif.cpp formats/jxl.cpp formats/jxr.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_library(relume_files STATIC
  console.cpp enhance.cpp enhancer.cpp guard.cpp names.cpp resume.cpp sequence.cpp stillness.cpp
  system_${system}.cpp tasks.cpp
  video/clip.cpp video/decoder.cpp video/encoders.cpp video/encoding.cpp video/jobs.cpp video/matroska.cpp
  video/movie.cpp video/pixel_formats.cpp video/planes.cpp video/pump.cpp video/streams.cpp video/timeline.cpp
  video/writer.cpp video/y4m.cpp)
target_link_libraries(relume_files
  PUBLIC relume_pictures relume_static PRIVATE relume_sha256 nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)

# Most of this code only arranges the work, and the first build should be short.
target_compile_options(relume_files PRIVATE -O1)
set_source_files_properties(stillness.cpp video/planes.cpp
  PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
