/* What the kernel counts for each thread. */
#ifndef PROFR_SOURCE_RUSAGE_H
#define PROFR_SOURCE_RUSAGE_H

#include "profile/rank.h"
#include "source/counter_source.h"

extern const profr_counter_source profr_rusage_source;

/* Takes a region's values in the source's order, and trims what reading the clocks added: a thread
 * cannot use more CPU time than wall time, nor more user and system time than CPU time. */
void profr_rusage_reconcile(profr_value *values, uint64_t wall_ns);

#endif
