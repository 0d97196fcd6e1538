add_subdirectory(forward)
