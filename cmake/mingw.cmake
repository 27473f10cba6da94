# Cross-compiles for Windows x64. scripts/windows puts the libraries under .deps/windows.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)

cmake_path(SET RELUME_WINDOWS_LIBRARIES NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../.deps/windows)
set(CMAKE_FIND_ROOT_PATH ${RELUME_WINDOWS_LIBRARIES} /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_PREFIX_PATH /)

set(CMAKE_CXX_FLAGS_INIT "-DNOMINMAX -DWIN32_LEAN_AND_MEAN -DWIDL_EXPLICIT_AGGREGATE_RETURNS")
# GCC cannot align a Windows stack beyond 16 bytes, yet spills AVX registers as if it had.
string(APPEND CMAKE_CXX_FLAGS_INIT " -Wa,-muse-unaligned-vector-move")
# It also trusts an inline function to spare the registers that this file's copy spares, though the linker may
# keep another file's copy.
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-ipa-ra")

# Nothing is shipped beside our files, so they carry the compiler's libraries inside them.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static -s")
endforeach()
set(ZLIB_USE_STATIC_LIBS ON)
set(OpenMP_gomp_LIBRARY -lgomp CACHE STRING "")
