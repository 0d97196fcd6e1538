target_sources(profr_core PRIVATE
    derived.c efficiency.c facts.c fold.c folded.c merge.c metric.c moments.c overhead.c pack.c
    packet.c paths.c pile.c placement.c rows.c summary.c units.c)
add_subdirectory(findings)
