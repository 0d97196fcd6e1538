/* The one merge of ranks, in exact integers, so that the order of merging never shows.
 *
 * A packet is a set of ranks as bytes. profr_fold makes one from a rank, a merge absorbs any
 * number, and can itself become one. No rank may be absorbed twice. */
#ifndef PROFR_PROFILE_MERGE_H
#define PROFR_PROFILE_MERGE_H

#include "base/arena.h"
#include "base/array.h"
#include "profile/rank.h"

typedef PROFR_ARRAY(char) profr_packet;
typedef struct profr_merge profr_merge;

typedef enum {
    PROFR_FOLD_TREE,
    PROFR_FOLD_FLAT /* one region for each name, with no nested time counted twice */
} profr_fold_shape;

/* Folds the rank's threads, and replaces what the packet holds. Whatever it takes from `scratch` is
 * not needed afterwards. False when memory is short. */
bool profr_fold(const profr_rank *rank, profr_fold_shape shape, profr_arena *scratch,
                profr_packet *packet);

/* NULL when memory is short. */
profr_merge *profr_merge_new(void);
void profr_merge_free(profr_merge *merge);

/* False for a damaged packet or when memory is short; the merge is then fit only to be freed. */
bool profr_merge_absorb(profr_merge *merge, const char *packet, size_t length);

/* Replaces what the packet holds. False when memory is short. */
bool profr_merge_pack(const profr_merge *merge, profr_packet *packet);

#endif
