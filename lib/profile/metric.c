#include "profile/metric.h"

#include "base/array.h"

#include <string.h>

static const profr_metric builtins[] = {
    [PROFR_CALLS] = {"calls", PROFR_SOURCE_CLOCK, PROFR_UNIT_COUNT, false},
    [PROFR_WALL] = {"wall", PROFR_SOURCE_CLOCK, PROFR_UNIT_NANOSECONDS, true},
    [PROFR_SELF] = {"self", PROFR_SOURCE_CLOCK, PROFR_UNIT_NANOSECONDS, true},
    [PROFR_THREAD_SUM] = {"thread_sum", PROFR_SOURCE_CLOCK, PROFR_UNIT_NANOSECONDS, false},
    {"mpi", PROFR_SOURCE_MPI, PROFR_UNIT_NANOSECONDS, true},
    {"work", PROFR_SOURCE_MPI, PROFR_UNIT_NANOSECONDS, true},
    {"mpi_bytes", PROFR_SOURCE_MPI, PROFR_UNIT_BYTES, false},
    {"cpu", PROFR_SOURCE_RUSAGE, PROFR_UNIT_NANOSECONDS, false},
    {"user", PROFR_SOURCE_RUSAGE, PROFR_UNIT_NANOSECONDS, false},
    {"system", PROFR_SOURCE_RUSAGE, PROFR_UNIT_NANOSECONDS, false},
    {"minor_faults", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"major_faults", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"voluntary_switches", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"involuntary_switches", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"blocks_in", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"blocks_out", PROFR_SOURCE_RUSAGE, PROFR_UNIT_COUNT, false},
    {"peak_rss_growth", PROFR_SOURCE_RUSAGE, PROFR_UNIT_BYTES, true},
    {"gpu_kernel", PROFR_SOURCE_GPU, PROFR_UNIT_NANOSECONDS, false},
    {"gpu_launches", PROFR_SOURCE_GPU, PROFR_UNIT_COUNT, false},
    {"gpu_copy", PROFR_SOURCE_GPU, PROFR_UNIT_NANOSECONDS, false},
    {"gpu_copy_bytes", PROFR_SOURCE_GPU, PROFR_UNIT_BYTES, false},
    {"gpu_stream", PROFR_SOURCE_GPU, PROFR_UNIT_NANOSECONDS, false},
};

const profr_metric *profr_metric_builtin(size_t position)
{
    return position < PROFR_LENGTH(builtins) ? &builtins[position] : NULL;
}

static size_t position_of(const char *name)
{
    size_t position = 0;
    while (position < PROFR_LENGTH(builtins) && strcmp(builtins[position].name, name) != 0)
        position++;
    return position;
}

const profr_metric *profr_metric_find_builtin(const char *name)
{
    return profr_metric_builtin(position_of(name));
}

profr_metric profr_metric_describe(const char *name, profr_source source)
{
    const profr_metric *builtin = profr_metric_find_builtin(name);
    return builtin ? *builtin : (profr_metric){name, source, PROFR_UNIT_COUNT, false};
}

int profr_metric_compare(const profr_metric *first, const profr_metric *second)
{
    int order = (int)first->source - (int)second->source;
    if (order == 0)
        order = (int)position_of(first->name) - (int)position_of(second->name);
    return order ? order : strcmp(first->name, second->name);
}

const char *profr_source_name(profr_source source)
{
    static const char *const names[PROFR_SOURCES] = {"clock", "mpi", "rusage",
                                                     "papi",  "gpu", "user"};
    return names[source];
}

const char *profr_unit_name(profr_unit unit)
{
    return unit == PROFR_UNIT_NANOSECONDS ? "seconds"
           : unit == PROFR_UNIT_BYTES     ? "bytes"
                                          : "count";
}
