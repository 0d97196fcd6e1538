# Someone else's MPI project, which takes profreduce from a git URL, a directory or an install.
cmake_minimum_required(VERSION 3.20)
project(job C)
enable_testing()
# Modules of its own, under names that any project may choose.
list(APPEND CMAKE_MODULE_PATH ${PROJECT_BINARY_DIR}/modules)
foreach(name Dependencies Flags Install)
    file(WRITE ${PROJECT_BINARY_DIR}/modules/${name}.cmake "message(FATAL_ERROR \"not yours\")")
endforeach()
find_package(MPI REQUIRED COMPONENTS C)

if(URL)
    include(FetchContent)
    FetchContent_Declare(profreduce GIT_REPOSITORY ${URL} GIT_TAG main)
    FetchContent_MakeAvailable(profreduce)
elseif(TREE)
    add_subdirectory(${TREE} profreduce)
elseif(ALONE)
    # For comparison. FindMPI rearranges its cache entries whoever calls it a second time.
    find_package(MPI REQUIRED COMPONENTS C)
    add_library(profreduce::pmpi INTERFACE IMPORTED)
else()
    find_package(profreduce REQUIRED)
endif()

add_executable(job job.c)
target_link_libraries(job PRIVATE profreduce::pmpi MPI::MPI_C)
