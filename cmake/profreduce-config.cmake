# Gives the target profreduce::prof. The library's own dependencies are private to it.
include(${CMAKE_CURRENT_LIST_DIR}/profreduce-targets.cmake)
