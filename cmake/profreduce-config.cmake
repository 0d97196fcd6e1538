# Gives profreduce::prof and profreduce::static, and whichever of the other libraries were built.
# None needs another package to be found first.
include(${CMAKE_CURRENT_LIST_DIR}/profreduce-targets.cmake)
