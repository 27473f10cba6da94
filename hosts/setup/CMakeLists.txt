add_library(relume_setup STATIC executable.cpp game_folder.cpp install.cpp program.cpp proxy_places.cpp record.cpp)
target_compile_options(relume_setup PRIVATE -O1)
target_link_libraries(relume_setup PUBLIC relume_hosts_common PRIVATE relume_formats relume_sha256)
