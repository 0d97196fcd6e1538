/* One metric of one region over a set of ranks, in integers wide enough never to overflow. */
#ifndef PROFR_PROFILE_MOMENTS_H
#define PROFR_PROFILE_MOMENTS_H

#include "base/hash.h"

enum {
    PROFR_SOME_MEASURED = 1,   /* a rank had a value, and not only the 0 of never entering */
    PROFR_SOME_UNMEASURED = 2, /* a rank that has the metric entered, but got no value */
    PROFR_SOME_ESTIMATED = 4,
};

/* All zeros covers no rank. */
typedef struct {
    profr_u128 sum;
    profr_u128 squares_low;
    uint64_t squares_high;
    uint64_t min, max;
    uint32_t min_rank, max_rank;
    uint32_t ranks;
    uint32_t flags;
} profr_moments;

static inline profr_moments profr_moments_of(uint64_t value, uint32_t rank, uint32_t flags)
{
    return (profr_moments){value, (profr_u128)value * value, 0, value, value, rank, rank, 1, flags};
}

/* Ranks that count as 0, of which `lowest_rank` is the first. */
static inline profr_moments profr_moments_of_zeros(uint32_t ranks, uint32_t lowest_rank)
{
    return (profr_moments){.min_rank = lowest_rank, .max_rank = lowest_rank, .ranks = ranks};
}

/* The two sets share no rank. Ties go to the lowest rank. */
void profr_moments_add(profr_moments *total, const profr_moments *part);

/* Of the population, for moments that cover a rank or more. */
double profr_moments_mean(const profr_moments *moments);
double profr_moments_stddev(const profr_moments *moments);

#endif
