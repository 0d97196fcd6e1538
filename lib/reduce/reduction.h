/* Brings every rank's packet to rank 0, and never waits past a deadline.
 *
 * Ranks first report up a tree that they have arrived. Once all have, they merge up the
 * same tree. If instead anyone's time runs out, the tree may have holes, so each rank that has come
 * sends straight to rank 0. A rank does so even if rank 0 is the one missing, and then goes on:
 * rank 0 finds the packets whenever it comes. */
#ifndef PROFR_REDUCE_REDUCTION_H
#define PROFR_REDUCE_REDUCTION_H

#include "profile/merge.h"
#include "reduce/transport.h"

/* The tree is binomial, but in this base. Only one rank in so many then builds a merge, which costs
 * more than adding to one. */
enum { PROFR_RADIX = 16 };

/* Ranks that could not write their files. */
typedef struct {
    uint32_t ranks, lowest_rank;
    int error; /* that rank's errno */
} profr_write_failures;

typedef struct {
    profr_transport *transport; /* may be NULL if there is one rank */
    uint32_t rank, ranks;
    unsigned round; /* 0 at the end of the run, else the number of the report */
    double timeout;
    profr_packet packet; /* empty if it could not be made; the reduction frees it */
    int write_error;
    /* Called on rank 0 with the ranks that came, or with NULL if memory ran short. Meanwhile the
     * others sleep, so that none takes its core or ends the job under it. */
    void (*show)(void *context, profr_merge *merge, profr_write_failures failures);
    void *context;
} profr_reduction_call;

typedef struct {
    /* The same on every rank: all are in this call, and no message is left in flight. */
    bool all_together;
    /* On rank 1 alone: time ran out with no word from rank 0. */
    bool root_absent;
} profr_reduction;

profr_reduction profr_reduce(const profr_reduction_call *call);

#endif
