# A project of its own: cmake -B build -DCMAKE_PREFIX_PATH=<where profreduce is installed>
cmake_minimum_required(VERSION 3.20)
project(diffuse Fortran)

find_package(profreduce REQUIRED)
add_executable(diffuse diffuse.f90)
target_link_libraries(diffuse PRIVATE profreduce::fortran)
