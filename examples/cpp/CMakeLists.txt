# A project of its own: cmake -B build -DCMAKE_PREFIX_PATH=<where profreduce is installed>
cmake_minimum_required(VERSION 3.20)
project(solver CXX)

find_package(profreduce REQUIRED)
add_executable(solver solver.cpp)
target_link_libraries(solver PRIVATE profreduce::prof)
