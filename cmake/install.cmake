# `cmake --install`, and the .deb that CPack makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(relume_shared PROPERTIES EXPORT_NAME relume)
install(TARGETS relume_cli)
install(TARGETS relume_shared EXPORT relume INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/relume TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
# The pages link to these.
install(FILES CHANGELOG.md CONTRIBUTING.md README.md TYPE DOC)
install(DIRECTORY examples include TYPE DOC)
install(FILES models/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/models)
install(FILES LICENSE TYPE DOC RENAME copyright)

# These libraries are compiled into ours, so their notices travel with it.
foreach(package libboost1.81-dev libcli11-dev libfmt-dev libhwy-dev libimgui-dev libmd-dev libstb-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${package} OPTIONAL)
endforeach()

# For find_package(relume). The library needs nothing from its users, so the export is the whole configuration.
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/relume)
install(EXPORT relume NAMESPACE relume:: FILE relumeConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(relumeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/relumeConfigVersion.cmake DESTINATION ${cmake_folder})

# For pkg-config, with paths relative to the file, so that an unpacked archive works anywhere.
file(RELATIVE_PATH way_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/relume.pc.in relume.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/relume.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The relume contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Neural rendering for games, pictures and video")
set(CPACK_PACKAGE_DESCRIPTION "The command line, the library and its headers. GPU drivers are loaded if present.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
file(WRITE ${PROJECT_BINARY_DIR}/debian/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
include(CPack)
