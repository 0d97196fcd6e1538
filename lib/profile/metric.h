/* What a metric's name means: its unit, its source, and how threads fold. */
#ifndef PROFR_PROFILE_METRIC_H
#define PROFR_PROFILE_METRIC_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { PROFR_UNIT_COUNT, PROFR_UNIT_NANOSECONDS, PROFR_UNIT_BYTES } profr_unit;

/* In the order in which summaries list them. */
typedef enum {
    PROFR_SOURCE_CLOCK,
    PROFR_SOURCE_MPI,
    PROFR_SOURCE_RUSAGE,
    PROFR_SOURCE_PAPI,
    PROFR_SOURCE_GPU,
    PROFR_SOURCE_USER,
    PROFR_SOURCES
} profr_source;

/* Worse is larger. */
typedef enum { PROFR_EXACT, PROFR_ESTIMATED, PROFR_UNMEASURED } profr_quality;

/* Every summary's first metrics, which the clock alone gives. */
enum { PROFR_CALLS, PROFR_WALL, PROFR_SELF, PROFR_THREAD_SUM, PROFR_CLOCK_METRICS };

typedef struct {
    const char *name;
    profr_source source;
    profr_unit unit;
    bool folds_by_maximum;
} profr_metric;

/* The built-in metrics, the clock's first; NULL past the last. */
const profr_metric *profr_metric_builtin(size_t position);

/* NULL unless `name` is built in. */
const profr_metric *profr_metric_find_builtin(const char *name);

/* The built-in metric of that name, or else a plain count from `source`. */
profr_metric profr_metric_describe(const char *name, profr_source source);

/* By source, built-in ones as listed, the others by name. */
int profr_metric_compare(const profr_metric *first, const profr_metric *second);

/* As files spell it: "clock", "mpi", "rusage", "papi", "gpu" or "user". */
const char *profr_source_name(profr_source source);

/* Likewise: "count", "seconds" or "bytes". */
const char *profr_unit_name(profr_unit unit);

/* Whether the source is read around calls. Where such a metric has no value it was not measured;
 * where any other has none, nothing was added to it. */
static inline bool profr_source_is_counter(profr_source source)
{
    return source == PROFR_SOURCE_RUSAGE || source == PROFR_SOURCE_PAPI;
}

#endif
