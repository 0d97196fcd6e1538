target_sources(profr_core PRIVATE
    column.c ending.c groups.c header.c notes.c page.c sections.c table.c text.c view.c)

# What only the command shows stays out of the library that jobs load.
add_library(profr_views STATIC ../profile/rank_values.c)
target_link_libraries(profr_views PUBLIC profr_internal)
