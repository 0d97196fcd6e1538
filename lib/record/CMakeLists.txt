target_sources(profr_core PRIVATE
    additions.c context.c cost.c counts.c detour_start.c detour_stop.c estimate.c frames.c marking.c
    mpi_calls.c names.c query.c recorder.c region.c sampling.c schedule.c signature.c
    snapshot.c stream.c threads.c trace.c tree.c)
