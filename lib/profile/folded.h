/* A rank's threads folded into one tree: the step between a rank and its packet. */
#ifndef PROFR_PROFILE_FOLDED_H
#define PROFR_PROFILE_FOLDED_H

#include "base/arena.h"
#include "profile/merge.h"
#include "profile/packet.h"

/* A maximum over threads, of each thread's sum. */
typedef struct {
    uint64_t maximum, on_thread;
} profr_thread_maximum;

/* One metric of one path. */
typedef struct profr_folded_value {
    struct profr_folded_value *next;
    uint64_t sum;
    profr_thread_maximum by_thread;
    uint64_t measured_ns, unmeasured_ns; /* wall time of the regions with and without a value */
    uint32_t metric, thread;
    bool measured, unmeasured, estimated;
} profr_folded_value;

typedef struct {
    profr_visits visits;
    uint64_t calls, thread_sum;
    profr_thread_maximum wall, self;
    profr_folded_value *values;
    uint32_t thread; /* the latest that entered */
} profr_folded_path;

typedef struct {
    profr_paths paths;
    profr_folded_path *totals; /* for each path */
    uint32_t **path_of;        /* for each thread and region */
    profr_arena arena;
} profr_folded;

/* False when memory is short. Free it either way. */
bool profr_folded_build(profr_folded *folded, const profr_rank *rank, profr_fold_shape shape);
void profr_folded_free(profr_folded *folded);

/* The index of a metric that the rank can measure, or PROFR_NONE. */
uint32_t profr_rank_find_metric(const profr_rank *rank, const char *name);

/* NULL if nothing was added to that metric there, or it is PROFR_NONE. */
const profr_folded_value *profr_folded_find(const profr_folded_path *path, uint32_t metric);

/* Threads with no value make the others' sum an estimate, or, if they took longer, void it. */
profr_quality profr_folded_quality(const profr_folded_value *value);

#endif
