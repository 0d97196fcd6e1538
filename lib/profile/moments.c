#include "profile/moments.h"

#include <math.h>

double profr_moments_mean(const profr_moments *moments)
{
    if (moments->min == moments->max)
        return (double)moments->max;
    return (double)moments->sum / moments->ranks;
}

typedef struct {
    profr_u128 low;
    uint64_t high;
} u192;

/* The product modulo 2^192. */
static u192 multiply(u192 wide, uint64_t factor)
{
    profr_u128 bottom = (profr_u128)(uint64_t)wide.low * factor;
    profr_u128 middle = (wide.low >> 64) * factor + (bottom >> 64);
    return (u192){middle << 64 | (uint64_t)bottom, wide.high * factor + (uint64_t)(middle >> 64)};
}

static u192 subtract(u192 from, u192 amount)
{
    return (u192){from.low - amount.low, from.high - amount.high - (from.low < amount.low)};
}

double profr_moments_stddev(const profr_moments *moments)
{
    if (moments->min == moments->max)
        return 0;
    /* n * sum(x^2) - sum(x)^2 is taken exactly: in doubles it cancels to noise. */
    u192 sum = {moments->sum, 0};
    u192 upper = multiply(sum, (uint64_t)(moments->sum >> 64));
    u192 spread = multiply((u192){moments->squares_low, moments->squares_high}, moments->ranks);
    spread = subtract(spread, multiply(sum, (uint64_t)moments->sum));
    spread = subtract(spread, (u192){upper.low << 64, (uint64_t)(upper.low >> 64)});
    return sqrt((double)spread.high * 0x1p128 + (double)spread.low) / moments->ranks;
}
