target_sources(profr_core PRIVATE gpu.c loaded.c tallies.c)
