#include "format/documents.h"

#include "format/read_limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 20, NODE_ALIGNMENT = 8 };

static const size_t document_limit = (size_t)PROFR_LIMIT_DOCUMENT_MIB << 20;
static const size_t parsed_limit = (size_t)PROFR_LIMIT_PARSED_MIB << 20;

/* An arena is several times faster than malloc here, and lets the parse be held to a limit. */
static profr_arena *parse_arena;
static size_t parse_bytes;

static void *allocate(size_t size)
{
    parse_bytes += size;
    if (parse_bytes > parsed_limit)
        return NULL;
    return profr_arena_array(parse_arena, (size + NODE_ALIGNMENT - 1) / NODE_ALIGNMENT,
                             NODE_ALIGNMENT);
}

static void release(void *memory)
{
    (void)memory;
}

static bool fail_too_large(profr_error *error)
{
    return profr_fail(error, "larger than the limit of %d MiB for one JSON document",
                      PROFR_LIMIT_DOCUMENT_MIB);
}

bool profr_documents_is_lines(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && (strcmp(ending, ".jsonl") == 0 || strcmp(ending, ".ndjson") == 0);
}

bool profr_documents_open(profr_documents *documents, const char *path, profr_error *error)
{
    *documents = (profr_documents){.buffer = documents->buffer,
                                   .tree = documents->tree,
                                   .line = 1,
                                   .next_line = 1,
                                   .is_lines = profr_documents_is_lines(path),
                                   .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    documents->buffer.count = 0;
    if (documents->descriptor < 0)
        return profr_fail(error, "%s", strerror(errno));
    struct stat status;
    if (!documents->is_lines && fstat(documents->descriptor, &status) == 0 &&
        (size_t)status.st_size > document_limit) {
        close(documents->descriptor);
        return fail_too_large(error);
    }
    return true;
}

void profr_documents_close(profr_documents *documents)
{
    close(documents->descriptor);
}

void profr_documents_free(profr_documents *documents)
{
    free(documents->buffer.items);
    profr_arena_free(&documents->tree);
}

static const char *unread(const profr_documents *documents)
{
    return documents->buffer.items + documents->start;
}

static size_t unread_length(const profr_documents *documents)
{
    return documents->buffer.count - documents->start;
}

static size_t count_lines(const char *text, const char *end)
{
    size_t count = 0;
    for (; (text = memchr(text, '\n', (size_t)(end - text))); text++)
        count++;
    return count;
}

static void advance(profr_documents *documents, const char *end)
{
    documents->next_line += count_lines(unread(documents), end);
    documents->start = (size_t)(end - documents->buffer.items);
}

/* At least doubles what is unread, so that parsing it anew each time stays linear. */
static bool read_more(profr_documents *documents, profr_error *error)
{
    size_t kept = unread_length(documents);
    if (kept > document_limit)
        return fail_too_large(error);
    size_t wanted = kept + (kept > FIRST_READ ? kept : FIRST_READ);
    if (wanted > document_limit + FIRST_READ)
        wanted = document_limit + FIRST_READ;
    if (!PROFR_RESERVE(documents->buffer, wanted + 1))
        return profr_fail(error, "not enough memory to read it");
    memmove(documents->buffer.items, unread(documents), kept);
    documents->start = 0;
    while (kept < wanted && !documents->exhausted) {
        ssize_t length = read(documents->descriptor, documents->buffer.items + kept, wanted - kept);
        if (length < 0)
            return profr_fail(error, "%s", strerror(errno));
        documents->exhausted = length == 0;
        kept += (size_t)length;
    }
    documents->buffer.count = kept;
    documents->buffer.items[kept] = '\0';
    return true;
}

static const char *skip_space(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    text += strspn(text, " \t\r\n");
    if (strncmp(text, byte_order_mark, 3) == 0)
        text += 3 + strspn(text + 3, " \t\r\n");
    return text;
}

typedef enum { PARSED, DAMAGED, NEEDS_MORE, BEYOND_LIMITS } outcome;

static outcome parse(profr_documents *documents, const cJSON **document, profr_error *error)
{
    const char *text = unread(documents), *stop = NULL;
    size_t length = unread_length(documents);
    if (*text != '{') {
        profr_fail(error, "not a profile: it does not start with a JSON object in UTF-8");
        return DAMAGED;
    }
    /* No token spans lines, so among whole lines a fault before the end is a real one. */
    if (!documents->exhausted) {
        const char *last = memrchr(text, '\n', length);
        if (!last)
            return NEEDS_MORE;
        length = (size_t)(last + 1 - text);
    }
    profr_arena_reset(&documents->tree);
    parse_arena = &documents->tree;
    parse_bytes = 0;
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
    *document = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    cJSON_InitHooks(NULL);
    if (*document) {
        advance(documents, stop);
        return PARSED;
    }
    if (parse_bytes > parsed_limit || documents->tree.failed) {
        profr_fail(error, "not enough memory to parse it (the limit is %d MiB)",
                   PROFR_LIMIT_PARSED_MIB);
        return BEYOND_LIMITS;
    }
    if (!documents->exhausted && skip_space(stop) >= text + length - 1)
        return NEEDS_MORE;
    profr_fail(error, "truncated or not valid JSON, at line %zu",
               documents->line + count_lines(text, stop));
    return DAMAGED;
}

/* Goes on from the next line that starts an object, if there is one within a document's reach. */
static bool skip_damage(profr_documents *documents, profr_error *error)
{
    for (size_t skipped = 0; skipped <= document_limit;) {
        const char *next = memmem(unread(documents), unread_length(documents), "\n{", 2);
        if (next) {
            advance(documents, next + 1);
            return true;
        }
        if (documents->exhausted)
            return false;
        skipped += unread_length(documents);
        advance(documents, unread(documents) + unread_length(documents) - 1);
        if (!read_more(documents, error))
            return false;
    }
    return fail_too_large(error);
}

bool profr_documents_next(profr_documents *documents, const cJSON **document, profr_error *error)
{
    *document = NULL;
    while (!documents->finished) {
        if (unread_length(documents) > 0)
            advance(documents, skip_space(unread(documents)));
        documents->line = documents->next_line;
        if (unread_length(documents) == 0 && documents->exhausted) {
            documents->finished = true;
            profr_fail(error, "the file is empty");
            return !documents->found_any;
        }
        outcome result = unread_length(documents) ? parse(documents, document, error) : NEEDS_MORE;
        if (result == NEEDS_MORE && read_more(documents, error))
            continue;
        documents->found_any = true;
        documents->finished = result != PARSED && !(result == DAMAGED && documents->is_lines &&
                                                    skip_damage(documents, error));
        return true;
    }
    return false;
}
