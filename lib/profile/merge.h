/* The one merge of ranks, in exact integers, so that the order of merging never shows.
 *
 * A packet is a set of ranks as bytes. profr_fold makes one from a rank, a merge absorbs any
 * number, and can itself become one. No rank may be absorbed twice. */
#ifndef PROFR_PROFILE_MERGE_H
#define PROFR_PROFILE_MERGE_H

#include "base/sink.h"
#include "profile/rank.h"

typedef struct profr_merge profr_merge;

typedef enum {
    PROFR_FOLD_TREE,
    PROFR_FOLD_FLAT /* one region for each name, with no nested time counted twice */
} profr_fold_shape;

/* Folds the rank's threads and appends its packet. False when memory is short. */
bool profr_fold(const profr_rank *rank, profr_fold_shape shape, profr_sink *packet);

/* NULL when memory is short. */
profr_merge *profr_merge_new(void);
void profr_merge_free(profr_merge *merge);

/* False for a damaged packet or when memory is short; the merge is then fit only to be freed. */
bool profr_merge_absorb(profr_merge *merge, const char *packet, size_t length);
void profr_merge_pack(const profr_merge *merge, profr_sink *packet);

size_t profr_merge_rank_count(const profr_merge *merge);

#endif
