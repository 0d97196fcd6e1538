target_sources(profr_core PRIVATE
    facts.c fold.c folded.c merge.c metric.c moments.c overhead.c pack.c packet.c paths.c pile.c
    rows.c summary.c)
target_sources(profr_core PRIVATE derived.c)
target_sources(profr_core PRIVATE placement.c)
target_sources(profr_core PRIVATE efficiency.c units.c)
add_subdirectory(findings)
