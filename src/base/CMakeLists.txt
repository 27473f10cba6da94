add_library(relume_base STATIC files.cpp library.cpp)
target_include_directories(relume_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(relume_base PUBLIC RELUME_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(relume_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

find_library(LIBMD NAMES libmd.a md REQUIRED)
add_library(relume_sha256 STATIC sha256.cpp)
target_link_libraries(relume_sha256 PUBLIC relume_base PRIVATE ${LIBMD})
