# Someone else's C++ solver with a Fortran kernel, as a library for driver.py.
cmake_minimum_required(VERSION 3.20)
project(mixed CXX Fortran)

find_package(profreduce REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(solver SHARED solver.cpp kernel.f90)
target_link_libraries(solver PRIVATE profreduce::fortran OpenMP::OpenMP_CXX)
