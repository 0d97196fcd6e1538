#include "profile/alignment.h"

#include "base/saturate.h"

#include <math.h>

/* No working clock is this far off, so such a reading is of a clock that was stepped. */
static const double largest_drift = 0.1;

static int64_t offset_of(const profr_clock_match *match)
{
    return (int64_t)match->reference_ns - (int64_t)match->own_ns;
}

profr_alignment profr_alignment_measured(const profr_trace_head *head)
{
    const profr_clock_match *first = head->matches, *last = first + head->match_count - 1;
    double gained = (double)(offset_of(last) - offset_of(first));
    double span = (double)profr_subtract(last->own_ns, first->own_ns);
    /* A change that the errors could explain is no drift. The closer match then serves. */
    bool drifts = fabs(gained) > (double)(first->error_ns + last->error_ns) &&
                  fabs(gained) < largest_drift * span;
    const profr_clock_match *anchor = drifts || first->error_ns <= last->error_ns ? first : last;
    double drift = drifts ? gained / span : 0;
    int64_t since = (int64_t)head->start_ns - (int64_t)anchor->own_ns;
    return (profr_alignment){(int64_t)anchor->reference_ns + since + llround(drift * (double)since),
                             drift,
                             drifts ? profr_max(first->error_ns, last->error_ns)
                                    : anchor->error_ns + (uint64_t)fabs(gained)};
}

int64_t profr_alignment_apply(profr_alignment alignment, uint64_t trace_ns)
{
    return alignment.start_ns + llround((1 + alignment.drift) * (double)trace_ns);
}
