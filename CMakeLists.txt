cmake_minimum_required(VERSION 3.20)
project(profreduce VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Where an MPI program's time goes, and which rank holds the others up")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Kind of build" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Flags)
include(Dependencies)

add_subdirectory(lib)
add_subdirectory(tools/profreduce)
include(Install)
if(PROFREDUCE_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PROFREDUCE_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
