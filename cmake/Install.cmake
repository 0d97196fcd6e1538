# The library, its headers and the files by which other builds find them. Every path in them is
# relative, so an install can be moved. The command and the plug-ins install themselves.
include(CMakePackageConfigHelpers)

install(TARGETS profreduce EXPORT profreduce)
install(DIRECTORY include/profreduce TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/profreduce)
install(EXPORT profreduce NAMESPACE profreduce:: FILE profreduce-targets.cmake
    DESTINATION ${package_directory})
write_basic_package_version_file(profreduce-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/profreduce-config.cmake ${PROJECT_BINARY_DIR}/profreduce-config-version.cmake
    DESTINATION ${package_directory})

file(RELATIVE_PATH pc_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/profreduce.pc.in profreduce.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/profreduce.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
