/* Merges a long stream of ranks. Absorbing a packet visits everything in a merge, so ranks that
 * each have regions of their own would take quadratic time; a pile keeps them in a few merges of
 * very different sizes instead. */
#ifndef PROFR_PROFILE_PILE_H
#define PROFR_PROFILE_PILE_H

#include "profile/merge.h"

/* All zeros is an empty pile. */
typedef struct {
    profr_merge *merges[32]; /* each many times larger than the next */
    size_t height;
    profr_packet packet;
    profr_arena scratch;
} profr_pile;

/* False when memory is short; the pile is then fit only to be freed. */
bool profr_pile_add(profr_pile *pile, const profr_rank *rank, profr_fold_shape shape);

/* All ranks in one merge, which the pile still owns. NULL if it is empty or memory is short. */
profr_merge *profr_pile_collapse(profr_pile *pile);

/* Leaves it empty. */
void profr_pile_free(profr_pile *pile);

#endif
