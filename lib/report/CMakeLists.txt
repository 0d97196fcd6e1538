target_sources(profr_core PRIVATE
    column.c ending.c groups.c header.c marks.c notes.c page.c sections.c table.c text.c view.c)

# What only the command shows stays out of the library that jobs load.
add_library(profr_views STATIC ../profile/alignment.c ../profile/rank_values.c
    address.c csv.c diff.c diff_json.c diff_text.c gaps.c grid.c hatchet.c histogram.c perfetto.c
    ranks.c spread.c stacks.c)
target_link_libraries(profr_views PUBLIC profr_internal)
add_subdirectory(html)
