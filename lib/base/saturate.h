/* Unsigned arithmetic that sticks at its limits, where wrapping would give a plausible lie. */
#ifndef PROFR_BASE_SATURATE_H
#define PROFR_BASE_SATURATE_H

#include <stdint.h>

static inline uint64_t profr_add(uint64_t first, uint64_t second)
{
    return first > UINT64_MAX - second ? UINT64_MAX : first + second;
}

static inline uint64_t profr_subtract(uint64_t from, uint64_t amount)
{
    return from > amount ? from - amount : 0;
}

static inline uint64_t profr_min(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static inline uint64_t profr_max(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

/* The nearest integer in range. */
static inline uint64_t profr_round(double value)
{
    if (value >= 0x1p52)
        return value >= 0x1p64 ? UINT64_MAX : (uint64_t)value;
    return value > 0 ? (uint64_t)(int64_t)(value + 0.5) : 0;
}

#endif
