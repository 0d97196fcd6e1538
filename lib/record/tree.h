/* One thread's call paths. Places never move, are only appended and are never freed, so a
 * checkpoint thread or a signal handler can walk them while their owner goes on. */
#ifndef PROFR_RECORD_TREE_H
#define PROFR_RECORD_TREE_H

#include "base/arena.h"
#include "base/index.h"
#include "record/names.h"
#include "record/shared.h"

#include <profreduce/prof.h>

/* Times are in the clock's ticks. */
struct profr_place {
    const profr_name *name;
    profr_place *parent;
    profr_place *next_in_bucket;
    profr_shared start, total, calls, shortest, longest;
    uint64_t last, last_end;
    /* A call that lasts this long stops on the detour. So one comparison catches a new longest
     * call, a clock that went back, and, when it is 0, anything else that needs attention. */
    uint64_t alarm;
    int32_t countdown; /* calls to go before the counters are read again */
    uint32_t index;
    struct profr_extras *_Atomic extras;
    const profr_name *file;
    uint32_t line;
    uint8_t depth;
    bool only_places; /* it mirrors another thread's region, and is never entered */
    _Atomic bool is_mpi_call;
    bool being_read; /* the counters were read when the open call started */
};

/* What only some places need. */
typedef struct profr_extras {
    struct profr_samples *_Atomic samples;
    struct profr_counted *_Atomic counts;
    profr_shared mpi_bytes;
    profr_shared hidden_mpi_ticks; /* in calls whose own regions were not recorded */
} profr_extras;

enum { PROFR_TREE_CHUNKS = 28 };

typedef struct {
    profr_place **buckets;
    size_t byte_mask; /* selects a bucket's offset, which saves the hot path a shift */
    profr_place root; /* place 0 */
    _Atomic uint32_t count;
    profr_place *chunks[PROFR_TREE_CHUNKS]; /* each twice as long as the one before */
    profr_index mirrors;
    profr_arena arena;
} profr_tree;

/* Ends every bucket, and matches nothing. */
extern profr_place profr_tree_end;
extern profr_place *profr_tree_no_buckets[1];
extern const profr_name profr_root_name;

#define PROFR_EMPTY_TREE                                                                           \
    {                                                                                              \
        .buckets = profr_tree_no_buckets, .root = {.name = &profr_root_name}, .count = 1           \
    }

static inline profr_place **profr_tree_bucket(const profr_tree *tree, const profr_place *parent,
                                              uint64_t name_hash)
{
    return (profr_place **)((char *)tree->buckets +
                            ((name_hash + (uintptr_t)parent) & tree->byte_mask));
}

/* NULL if there is no such child. It may also be for a wrong hash, and is for a NULL name. */
static inline profr_place *profr_tree_child(const profr_tree *tree, const profr_place *parent,
                                            const profr_name *name, uint64_t name_hash)
{
    profr_place *place = *profr_tree_bucket(tree, parent, name_hash);
    while (__builtin_expect(place->name != name || place->parent != parent, 0)) {
        place = place->next_in_bucket;
        if (!place)
            return NULL;
    }
    return place;
}

static inline profr_place *profr_tree_child_spelt(const profr_tree *tree, const profr_place *parent,
                                                  profr_spelling spelling)
{
    profr_place *place = *profr_tree_bucket(tree, parent, spelling.hash);
    while (__builtin_expect(place->parent != parent ||
                                !profr_name_is(place->name, spelling.text, spelling.length),
                            0)) {
        place = place->next_in_bucket;
        if (!place)
            return NULL;
    }
    return place;
}

/* These three give NULL when memory is short. */
profr_place *profr_tree_add(profr_tree *tree, profr_place *parent, const profr_name *name,
                            const profr_site *site);
/* This tree's stand-in for a place in any tree, made if need be. */
profr_place *profr_tree_mirror(profr_tree *tree, const profr_place *original);
profr_extras *profr_tree_extras(profr_tree *tree, profr_place *place);

/* For an index below the tree's count. */
profr_place *profr_tree_at(const profr_tree *tree, uint32_t index);

#endif
