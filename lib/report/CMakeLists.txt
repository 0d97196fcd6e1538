target_sources(profr_core PRIVATE
    column.c ending.c groups.c header.c notes.c page.c sections.c table.c text.c units.c view.c)
