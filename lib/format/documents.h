/* The JSON objects in a file, one at a time, so that a ranks.jsonl of any size takes the memory of
 * its longest line. cJSON's allocator is global: only one thread may be reading. */
#ifndef PROFR_FORMAT_DOCUMENTS_H
#define PROFR_FORMAT_DOCUMENTS_H

#include "base/arena.h"
#include "base/array.h"
#include "base/message.h"

#include <cjson/cJSON.h>

/* All zeros is ready to open a file. It keeps its memory from one file to the next. */
typedef struct {
    size_t line; /* on which the latest document, or fault, began */

    int descriptor;
    PROFR_ARRAY(char) buffer;
    size_t start, next_line; /* of what is not yet parsed */
    bool exhausted;          /* the buffer holds all that is left */
    bool finished, is_lines, found_any;
    profr_arena tree;
} profr_documents;

/* Whether the name ends in ".jsonl" or ".ndjson". Such a file may have any size, and is read on
 * past a damaged line. */
bool profr_documents_is_lines(const char *path);

/* Close the file only if this succeeds. */
bool profr_documents_open(profr_documents *documents, const char *path, profr_error *error);
void profr_documents_close(profr_documents *documents);
void profr_documents_free(profr_documents *documents);

/* False at the end. Otherwise sets `document`, which lasts until the next call, or sets it to NULL
 * and says why in `error`. */
bool profr_documents_next(profr_documents *documents, const cJSON **document, profr_error *error);

#endif
