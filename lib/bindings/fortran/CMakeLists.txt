# A .mod file serves one compiler. The source serves any, so it is installed in every build.
install(FILES profreduce.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/profreduce)
if(NOT PROFR_HAVE_FORTRAN)
    return()
endif()

# Static, since it holds no state and is as bound to its compiler as the .mod file is.
add_library(profreduce_fortran STATIC profreduce.f90)
add_library(profreduce::fortran ALIAS profreduce_fortran)
target_link_libraries(profreduce_fortran PUBLIC profreduce)
if(PROFREDUCE_WERROR AND CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    target_compile_options(profreduce_fortran PRIVATE -std=f2008 -Wall -Wextra -pedantic -Werror)
endif()

# Not in include/ itself: pkg-config drops -I/usr/include, where gfortran does not look.
set(built_modules ${PROJECT_BINARY_DIR}/lib/fortran)
set(installed_modules ${CMAKE_INSTALL_LIBDIR}/profreduce/fortran)
set_target_properties(profreduce_fortran PROPERTIES EXPORT_NAME fortran
    Fortran_MODULE_DIRECTORY ${built_modules} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(profreduce_fortran INTERFACE
    $<BUILD_INTERFACE:${built_modules}> $<INSTALL_INTERFACE:${installed_modules}>)

install(TARGETS profreduce_fortran EXPORT profreduce)
install(DIRECTORY ${built_modules}/ DESTINATION ${installed_modules})
configure_file(profreduce-fortran.pc.in profreduce-fortran.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/profreduce-fortran.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
