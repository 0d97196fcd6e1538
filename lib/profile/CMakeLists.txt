target_sources(profr_core PRIVATE derived.c facts.c metric.c)
target_sources(profr_core PRIVATE placement.c)
