add_subdirectory(forward)
if(PROFR_HAVE_MPI)
    add_subdirectory(pmpi)
endif()
