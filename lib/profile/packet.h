/* The bytes of a packet. They never leave a job or a process, so they have no version. In order:
 *
 *     run, rank count, lowest rank, each rank's facts
 *     metric count, each metric
 *     path count, each path: its head, its number of moments, each with its metric
 *     metadata count, each note
 *     warning count, each note
 */
#ifndef PROFR_PROFILE_PACKET_H
#define PROFR_PROFILE_PACKET_H

#include "base/sink.h"
#include "profile/facts.h"
#include "profile/metric.h"
#include "profile/moments.h"
#include "profile/paths.h"

/* Some of a packet's ranks. */
typedef struct {
    uint32_t count, lowest;
} profr_rank_set;

typedef struct {
    const char *name;
    profr_source source;
    profr_rank_set able; /* to measure it */
} profr_packet_metric;

/* What is known of a path apart from its metrics. */
typedef struct {
    uint64_t shortest_ns, longest_ns;
    uint64_t even_threads_ns; /* as in profr_row */
    uint32_t ranks, threads;
    bool open, is_mpi_call;
} profr_visits;

/* Widens the range of call lengths to take in another; a longest of 0 means none. */
static inline void profr_visits_add_calls(profr_visits *visits, uint64_t shortest, uint64_t longest)
{
    if (longest && (!visits->longest_ns || shortest < visits->shortest_ns))
        visits->shortest_ns = shortest;
    if (longest > visits->longest_ns)
        visits->longest_ns = longest;
}

/* A warning or a piece of metadata. `text` and `path` are those of the lowest rank that has it. */
typedef struct {
    const char *key, *subject, *text;
    profr_rank_set ranks;
    uint64_t count;
    uint32_t path;
} profr_note;

void profr_put_number(profr_sink *packet, uint64_t number);
void profr_put_run(profr_sink *packet, const profr_run *run);
void profr_put_rank_set(profr_sink *packet, profr_rank_set ranks);
void profr_put_facts(profr_sink *packet, const profr_facts *facts);
void profr_put_metric(profr_sink *packet, const profr_packet_metric *metric);
void profr_put_path(profr_sink *packet, const profr_path *path, const profr_visits *visits);
/* `previous` is the path's last, or NULL. In a leaf on one thread, the three times are equal. */
void profr_put_moments(profr_sink *packet, uint32_t metric, const profr_moments *moments,
                       const profr_moments *previous);
void profr_put_note(profr_sink *packet, const profr_note *note);

/* Reading past the end or out of range gives zeros and sets `damaged`. Text points into the
 * packet. */
typedef struct {
    const char *next, *end;
    bool damaged;
} profr_packet_reader;

/* A number of items, each of which takes a byte or more. */
uint32_t profr_get_count(profr_packet_reader *reader);
profr_run profr_get_run(profr_packet_reader *reader);
profr_rank_set profr_get_rank_set(profr_packet_reader *reader);
profr_facts profr_get_facts(profr_packet_reader *reader);
profr_packet_metric profr_get_metric(profr_packet_reader *reader);
profr_path profr_get_path(profr_packet_reader *reader, profr_visits *visits);
/* `moments` holds the path's last, and keeps them if these are equal. */
uint32_t profr_get_moments(profr_packet_reader *reader, profr_moments *moments);
profr_note profr_get_note(profr_packet_reader *reader);

#endif
