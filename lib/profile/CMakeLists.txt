target_sources(profr_core PRIVATE facts.c metric.c)
target_sources(profr_core PRIVATE placement.c)
