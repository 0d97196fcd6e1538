/* What is known of a run, and of one rank apart from its regions. */
#ifndef PROFR_PROFILE_FACTS_H
#define PROFR_PROFILE_FACTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *id;
    const char *program;    /* or NULL */
    const char *start_time; /* ISO 8601 in UTC, to the microsecond, or NULL */
    uint32_t ranks;
} profr_run;

/* One profr_describe. */
typedef struct {
    const char *key, *value;
} profr_metadatum;

/* The one small record that each rank adds to a merge. Past `elapsed_ns`, NULL or 0 is unknown. */
typedef struct {
    uint32_t rank;
    const char *status; /* "complete", or why not: "checkpoint", "signal", "abort", "exit" */
    uint64_t elapsed_ns;
    const char *signal; /* such as "SIGTERM" */
    const char *host, *cpu_model, *device;
    const char *cores, *numa_nodes, *packages; /* those it may run on, as lists such as "0-3,8" */
    uint64_t host_cores;
    uint64_t thread_count; /* threads that it ran at once */
    uint64_t peak_rss_bytes;
    uint64_t process_cpu_ns; /* during the run, by all threads, whether they mark regions or not */
    uint64_t overhead_ns;    /* our estimated cost, on the thread where it was highest */
    uint64_t region_cost_ns; /* of one start and stop */
    /* Worked out by the fold: the first thread's innermost open region, as "step/halo". */
    const char *stopped_in;
    uint64_t stopped_for_ns;
    uint64_t work_ns; /* likewise: the whole run less its time in MPI, where that was timed */
} profr_facts;

/* The fields past `rank`, so that each format handles them in one loop. */
typedef struct {
    const char *key;
    size_t offset;
    bool is_text;
    bool in_rank_file;
} profr_fact_field;

extern const profr_fact_field profr_fact_fields[];
extern const size_t profr_fact_field_count;

static inline const char **profr_fact_text(const profr_facts *facts, const profr_fact_field *field)
{
    return (const char **)((const char *)facts + field->offset);
}

static inline uint64_t *profr_fact_number(const profr_facts *facts, const profr_fact_field *field)
{
    return (uint64_t *)((const char *)facts + field->offset);
}

#endif
