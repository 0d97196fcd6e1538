target_sources(profr_core PRIVATE count.c)
if(PROFR_HAVE_MPI)
    target_sources(profreduce PRIVATE handle_mpi.c)
else()
    target_sources(profreduce PRIVATE handle_none.c)
endif()

add_subdirectory(fortran)
add_subdirectory(python)
