target_sources(profr_core PRIVATE
    coverage.c directory.c launcher.c lifecycle.c measuring.c metadata.c publish.c results.c
    roll_call.c save.c session.c settings.c signals.c tracing.c watcher.c)
if(PROFR_HAVE_MPI)
    target_sources(profreduce PRIVATE init_comm_mpi.c)
endif()
