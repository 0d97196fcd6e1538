# The checks that need a real GPU. ci/gpu-check configures this directory on its own, so that they
# need none of what the other tests do.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    cmake_minimum_required(VERSION 3.20)
    project(gpu_check LANGUAGES C)
    add_subdirectory(../../.. profreduce EXCLUDE_FROM_ALL)
    foreach(name NVCC CUDA_INCLUDE_DIR CUPTI_INCLUDE_DIR CUPTI_LIBRARY)
        get_directory_property(${name} DIRECTORY ../../.. DEFINITION ${name})
    endforeach()
    if(NOT NVCC)
        message(FATAL_ERROR "nvcc was not found; put it on the PATH, or set CUDA_HOME")
    endif()
    # A driver older than the toolkit cannot compile the PTX that nvcc gives by default.
    set(architecture -arch=native)
endif()

find_package(Threads REQUIRED)
find_library(CUDART_LIBRARY cudart_static REQUIRED
    HINTS ${CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
add_custom_command(OUTPUT kernels.o DEPENDS kernels.cu kernels.h
    COMMAND ${NVCC} -O2 ${architecture} -Xcompiler -fPIC,-fno-exceptions,-fno-threadsafe-statics
            -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o)
add_executable(gpu_check cost.c life.c main.c profile.c stopwatch.c streams.c timing.c kernels.o)
target_compile_definitions(gpu_check PRIVATE _GNU_SOURCE CUPTI_PATH="${CUPTI_LIBRARY}")
target_include_directories(gpu_check SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
target_link_libraries(gpu_check PRIVATE
    profreduce::prof ${CUDART_LIBRARY} Threads::Threads stdc++ m rt ${CMAKE_DL_LIBS})
set_target_properties(gpu_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
