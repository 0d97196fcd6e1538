#include "profile/packet.h"

enum {
    LONGEST_NUMBER = 10,
    IS_KERNEL = 1,
    IS_OPEN = 2,
    IS_MPI_CALL = 4,
    VARIES = 1,
    REPEATS = 2,
    OWN_FLAG_BITS = 2
};

/* Room for that many numbers, to be filled through a local pointer; NULL after a failure. */
static char *room_for(profr_sink *packet, size_t numbers)
{
    size_t size = numbers * LONGEST_NUMBER;
    bool fits = packet->capacity - packet->length > size || profr_sink_make_room(packet, size);
    return fits ? packet->bytes + packet->length : NULL;
}

/* Seven bits a byte, lowest first. */
static inline char *encode(char *next, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *next++ = (char)(number | 0x80);
    *next = (char)number;
    return next + 1;
}

void profr_put_number(profr_sink *packet, uint64_t number)
{
    char *next = room_for(packet, 1);
    if (next)
        packet->length = (size_t)(encode(next, number) - packet->bytes);
}

static inline uint64_t get_number(profr_packet_reader *reader)
{
    uint64_t number = 0;
    const char *next = reader->next;
    if (next < reader->end && (unsigned char)*next < 0x80)
        return (unsigned char)*reader->next++;
    for (unsigned shift = 0; shift < 64 && next < reader->end; shift += 7) {
        unsigned char byte = (unsigned char)*next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            reader->next = next;
            return number;
        }
    }
    reader->damaged = true;
    return 0;
}

static inline uint32_t get_at_most(profr_packet_reader *reader, uint32_t limit)
{
    uint64_t number = get_number(reader);
    reader->damaged |= number > limit;
    return number > limit ? 0 : (uint32_t)number;
}

static inline uint32_t get_small(profr_packet_reader *reader)
{
    return get_at_most(reader, UINT32_MAX);
}

uint32_t profr_get_count(profr_packet_reader *reader)
{
    uint32_t count = get_small(reader);
    reader->damaged |= count > reader->end - reader->next;
    return reader->damaged ? 0 : count;
}

static char *encode_wide(char *next, profr_u128 number)
{
    return encode(encode(next, (uint64_t)number), (uint64_t)(number >> 64));
}

static inline profr_u128 get_wide(profr_packet_reader *reader)
{
    uint64_t low = get_number(reader);
    return (profr_u128)get_number(reader) << 64 | low;
}

static void put_text(profr_sink *packet, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    profr_put_number(packet, size);
    if (text)
        profr_sink_write(packet, text, size);
}

static const char *get_optional_text(profr_packet_reader *reader)
{
    uint32_t size = profr_get_count(reader);
    const char *text = reader->next;
    reader->next += size;
    reader->damaged |= size && text[size - 1];
    return size && !reader->damaged ? text : NULL;
}

static const char *get_text(profr_packet_reader *reader)
{
    const char *text = get_optional_text(reader);
    reader->damaged |= !text;
    return text ? text : "";
}

void profr_put_run(profr_sink *packet, const profr_run *run)
{
    put_text(packet, run->id);
    put_text(packet, run->program);
    put_text(packet, run->start_time);
    profr_put_number(packet, run->ranks);
}

profr_run profr_get_run(profr_packet_reader *reader)
{
    profr_run run;
    run.id = get_text(reader);
    run.program = get_optional_text(reader);
    run.start_time = get_optional_text(reader);
    run.ranks = get_small(reader);
    return run;
}

void profr_put_rank_set(profr_sink *packet, profr_rank_set ranks)
{
    profr_put_number(packet, ranks.count);
    profr_put_number(packet, ranks.lowest);
}

profr_rank_set profr_get_rank_set(profr_packet_reader *reader)
{
    uint32_t count = get_small(reader);
    return (profr_rank_set){count, get_small(reader)};
}

void profr_put_facts(profr_sink *packet, const profr_facts *facts)
{
    profr_put_number(packet, facts->rank);
    for (size_t i = 0; i < profr_fact_field_count; i++) {
        const profr_fact_field *field = &profr_fact_fields[i];
        if (field->is_text)
            put_text(packet, *profr_fact_text(facts, field));
        else
            profr_put_number(packet, *profr_fact_number(facts, field));
    }
}

profr_facts profr_get_facts(profr_packet_reader *reader)
{
    profr_facts facts = {.rank = get_small(reader)};
    for (size_t i = 0; i < profr_fact_field_count; i++) {
        const profr_fact_field *field = &profr_fact_fields[i];
        if (field->is_text)
            *profr_fact_text(&facts, field) = get_optional_text(reader);
        else
            *profr_fact_number(&facts, field) = get_number(reader);
    }
    reader->damaged |= !facts.status;
    return facts;
}

void profr_put_metric(profr_sink *packet, const profr_packet_metric *metric)
{
    put_text(packet, metric->name);
    profr_put_number(packet, metric->source);
    profr_put_rank_set(packet, metric->able);
}

profr_packet_metric profr_get_metric(profr_packet_reader *reader)
{
    profr_packet_metric metric;
    metric.name = get_text(reader);
    metric.source = (profr_source)get_at_most(reader, PROFR_SOURCES - 1);
    metric.able = profr_get_rank_set(reader);
    return metric;
}

void profr_put_path(profr_sink *packet, const profr_path *path, const profr_visits *visits)
{
    put_text(packet, path->name);
    char *next = room_for(packet, 7);
    if (!next)
        return;
    next = encode(next, path->parent);
    next = encode(next, (path->is_kernel ? IS_KERNEL : 0) | (visits->open ? IS_OPEN : 0) |
                            (visits->is_mpi_call ? IS_MPI_CALL : 0));
    next = encode(encode(next, visits->ranks), visits->threads);
    next = encode(encode(next, visits->shortest_ns), visits->longest_ns);
    next = encode(next, visits->even_threads_ns);
    packet->length = (size_t)(next - packet->bytes);
}

profr_path profr_get_path(profr_packet_reader *reader, profr_visits *visits)
{
    profr_path path;
    path.name = get_text(reader);
    path.parent = get_small(reader);
    uint32_t flags = get_small(reader);
    path.is_kernel = flags & IS_KERNEL;
    visits->open = flags & IS_OPEN;
    visits->is_mpi_call = flags & IS_MPI_CALL;
    visits->ranks = get_small(reader);
    visits->threads = get_small(reader);
    visits->shortest_ns = get_number(reader);
    visits->longest_ns = get_number(reader);
    visits->even_threads_ns = get_number(reader);
    return path;
}

/* Where all ranks have one value, as a single rank does, the rest follows from that. */
void profr_put_moments(profr_sink *packet, uint32_t metric, const profr_moments *moments,
                       const profr_moments *previous)
{
    char *next = room_for(packet, 12);
    if (!next)
        return;
    if (previous && profr_moments_equal(moments, previous)) {
        packet->length = (size_t)(encode(encode(next, metric), REPEATS) - packet->bytes);
        return;
    }
    bool varies = moments->min != moments->max;
    next = encode(encode(next, metric), moments->flags << OWN_FLAG_BITS | (varies ? VARIES : 0));
    next = encode(encode(encode(next, moments->ranks), moments->min), moments->min_rank);
    if (varies) {
        next = encode(encode(next, moments->max), moments->max_rank);
        next = encode_wide(encode_wide(next, moments->sum), moments->squares_low);
        next = encode(next, moments->squares_high);
    }
    packet->length = (size_t)(next - packet->bytes);
}

uint32_t profr_get_moments(profr_packet_reader *shared_reader, profr_moments *moments)
{
    /* A copy, which the compiler can keep in registers. */
    profr_packet_reader reader = *shared_reader;
    uint32_t metric = get_small(&reader);
    uint32_t flags = get_small(&reader);
    if (flags & REPEATS) {
        *shared_reader = reader;
        return metric;
    }
    uint32_t ranks = get_small(&reader);
    uint64_t min = get_number(&reader);
    *moments = profr_moments_alike(min, ranks, get_small(&reader), flags >> OWN_FLAG_BITS);
    if (flags & VARIES) {
        moments->max = get_number(&reader);
        moments->max_rank = get_small(&reader);
        moments->sum = get_wide(&reader);
        moments->squares_low = get_wide(&reader);
        moments->squares_high = get_number(&reader);
    }
    *shared_reader = reader;
    return metric;
}

void profr_put_note(profr_sink *packet, const profr_note *note)
{
    put_text(packet, note->key);
    put_text(packet, note->subject);
    put_text(packet, note->text);
    profr_put_rank_set(packet, note->ranks);
    profr_put_number(packet, note->count);
    profr_put_number(packet, note->path);
}

profr_note profr_get_note(profr_packet_reader *reader)
{
    profr_note note;
    note.key = get_text(reader);
    note.subject = get_text(reader);
    note.text = get_text(reader);
    note.ranks = profr_get_rank_set(reader);
    note.count = get_number(reader);
    note.path = get_small(reader);
    return note;
}
