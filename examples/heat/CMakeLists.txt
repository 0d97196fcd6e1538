add_executable(heat heat.c)
target_link_libraries(heat PRIVATE profreduce::pmpi MPI::MPI_C OpenMP::OpenMP_C m)
