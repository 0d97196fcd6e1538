target_sources(profr_core PRIVATE rank_write.c)
