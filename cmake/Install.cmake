# The library, its headers and the files by which other builds find them. Every path in them is
# relative, so an install can be moved. The command and the plug-ins install themselves.
include(CMakePackageConfigHelpers)

install(TARGETS profreduce profreduce_static EXPORT profreduce)
install(DIRECTORY include/profreduce TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/profreduce)
install(EXPORT profreduce NAMESPACE profreduce:: FILE profreduce-targets.cmake
    DESTINATION ${package_directory})
write_basic_package_version_file(profreduce-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/profreduce-config.cmake ${PROJECT_BINARY_DIR}/profreduce-config-version.cmake
    DESTINATION ${package_directory})

# The archive's libraries, by directory and name so that a wholly static link can take theirs.
get_target_property(pc_private profreduce_static INTERFACE_LINK_LIBRARIES)
list(TRANSFORM pc_private REPLACE "^([^/-][^/]*)$" "-l\\1")
list(TRANSFORM pc_private REPLACE "^(.*)/lib([^/]+)\\.(so|a)$" "-L\\1 -l\\2")
list(JOIN pc_private " " pc_private)
file(RELATIVE_PATH pc_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/profreduce.pc.in profreduce.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/profreduce.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

configure_file(packaging/man/profreduce.3 profreduce.3 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/profreduce.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
# The first section is where the settings are, so it comes even without the command.
configure_file(packaging/man/profreduce.1 profreduce.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/profreduce.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
if(PROFR_HAVE_CJSON)
    install(FILES packaging/profreduce.bash RENAME profreduce
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
