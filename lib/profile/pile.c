#include "profile/pile.h"

#include "profile/merged.h"

#include <stdlib.h>

/* A packet joins a merge of up to this many times its own size. */
enum { SIZE_RATIO = 4, SMALL_MERGE = 256 };

static bool absorb_packet(profr_pile *pile)
{
    return profr_merge_absorb(pile->merges[pile->height - 1], pile->packet.items,
                              pile->packet.count);
}

static bool merge_top_two(profr_pile *pile)
{
    profr_merge *top = pile->merges[--pile->height];
    bool packed = profr_merge_pack(top, &pile->packet);
    profr_merge_free(top);
    return packed && absorb_packet(pile);
}

static bool worth_joining(const profr_merge *merge, size_t paths)
{
    return merge->totals.count <= SIZE_RATIO * paths + SMALL_MERGE;
}

bool profr_pile_add(profr_pile *pile, const profr_rank *rank, profr_fold_shape shape)
{
    size_t paths = 0;
    for (uint32_t i = 0; i < rank->thread_count; i++)
        paths += rank->threads[i].region_count;
    if (pile->height == 0 || !worth_joining(pile->merges[pile->height - 1], paths)) {
        pile->merges[pile->height] = profr_merge_new();
        if (!pile->merges[pile->height])
            return false;
        pile->height++;
    }
    profr_arena_reset(&pile->scratch);
    if (!profr_fold(rank, shape, &pile->scratch, &pile->packet) || !absorb_packet(pile))
        return false;
    while (pile->height > 1 && worth_joining(pile->merges[pile->height - 2],
                                             pile->merges[pile->height - 1]->totals.count))
        if (!merge_top_two(pile))
            return false;
    return true;
}

profr_merge *profr_pile_collapse(profr_pile *pile)
{
    while (pile->height > 1)
        if (!merge_top_two(pile))
            return NULL;
    return pile->height ? pile->merges[0] : NULL;
}

void profr_pile_free(profr_pile *pile)
{
    while (pile->height > 0)
        profr_merge_free(pile->merges[--pile->height]);
    free(pile->packet.items);
    profr_arena_free(&pile->scratch);
    *pile = (profr_pile){0};
}
