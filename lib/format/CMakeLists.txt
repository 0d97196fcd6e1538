target_sources(profr_core PRIVATE facts_write.c rank_write.c summary_write.c)
