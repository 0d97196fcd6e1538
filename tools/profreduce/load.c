/* Ranks are merged as they are found, on the guess that the first run and each rank's first profile
 * are the right ones. Where the roster decides otherwise, the chosen ones are read again. */
#include "load.h"

#include "progress.h"
#include "roster.h"

#include "format/documents.h"
#include "format/rank_read.h"
#include "format/summary_read.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_COMPLAINTS = 10, MOST_FAULTS_IN_A_ROW = 1000 };

typedef struct {
    const profr_inputs *inputs;
    profr_fold_shape shape;
    profr_loaded *loaded;
    profr_documents documents;
    profr_arena rank_arena;
    profr_roster roster;
    profr_progress progress;
    size_t summary_count, ranks_reread;
} loader;

static void skip(loader *load, const char *path, bool has_line, const char *cause)
{
    if (load->loaded->skipped++ >= MOST_COMPLAINTS)
        return;
    profr_progress_clear(&load->progress);
    if (has_line)
        profr_message("skipped %s, line %zu: %s", path, load->documents.line, cause);
    else
        profr_message("skipped %s: %s", path, cause);
}

static bool fail_for_memory(loader *load)
{
    profr_progress_clear(&load->progress);
    profr_message("not enough memory to merge the ranks");
    return false;
}

static bool read_rank(loader *load, const cJSON *document, profr_rank *rank, double *started,
                      profr_error *error)
{
    profr_arena_reset(&load->rank_arena);
    return document && profr_rank_read(document, &load->rank_arena, rank, started, error);
}

/* At once, since a pipe cannot be read twice. Rank files, if there are any, take its place. */
static bool take_summary(loader *load, const char *path, const cJSON *document, profr_error *error)
{
    profr_summary summary;
    bool valid = profr_summary_read(document, &summary, error);
    if (valid && load->summary_count++ == 0) {
        load->loaded->summary = summary;
        load->loaded->source_file = path;
    } else {
        profr_summary_free(&summary);
    }
    return valid;
}

/* False only when memory is short. */
static bool survey_file(loader *load, const char *path, uint32_t file, bool wants_ranks)
{
    profr_error error;
    if (!profr_documents_open(&load->documents, path, &error)) {
        skip(load, path, false, error.text);
        return true;
    }
    bool ok = true;
    const cJSON *document;
    for (uint32_t position = 0, faults = 0;
         ok && profr_documents_next(&load->documents, &document, &error); position++) {
        profr_rank rank;
        double started;
        bool is_summary = document && (!wants_ranks || profr_is_summary(document));
        bool valid = is_summary ? take_summary(load, path, document, &error)
                                : read_rank(load, document, &rank, &started, &error);
        faults = valid ? 0 : faults + 1;
        if (!valid) {
            skip(load, path, load->documents.is_lines || position > 0, error.text);
        } else if (!is_summary) {
            const profr_roster_entry *entry =
                profr_roster_add(&load->roster, &rank, started, file, position);
            ok = entry &&
                 (!entry->presumed || profr_pile_add(&load->loaded->pile, &rank, load->shape));
            profr_progress_show(&load->progress, load->roster.entries.count, rank.run.ranks);
        }
        if (faults == MOST_FAULTS_IN_A_ROW) {
            profr_progress_clear(&load->progress);
            profr_message("gave up on %s after %u unusable lines in a row", path, faults);
            break;
        }
    }
    profr_documents_close(&load->documents);
    return ok;
}

static bool fail_to_reread(loader *load, const profr_roster_entry *entry)
{
    profr_progress_clear(&load->progress);
    profr_message("%s has to be read a second time, but is a pipe or has changed; try again with "
                  "a copy of it",
                  load->inputs->files.items[entry->file]);
    return false;
}

/* Merges the chosen ones among the open file's entries. */
static bool reread_entries(loader *load, const profr_roster_entry *entry,
                           const profr_roster_entry *end)
{
    for (uint32_t position = 0; entry < end; entry++) {
        const cJSON *document = NULL;
        profr_error error;
        for (; position <= entry->position; position++)
            if (!profr_documents_next(&load->documents, &document, &error))
                return fail_to_reread(load, entry);
        if (!entry->chosen)
            continue;
        profr_rank rank;
        double started;
        if (!read_rank(load, document, &rank, &started, &error) || rank.facts.rank != entry->rank ||
            !profr_roster_is_chosen_run(&load->roster, &rank.run))
            return fail_to_reread(load, entry);
        if (!profr_pile_add(&load->loaded->pile, &rank, load->shape))
            return fail_for_memory(load);
        profr_progress_show(&load->progress, ++load->ranks_reread, rank.run.ranks);
    }
    return true;
}

static bool reread_file(loader *load, const profr_roster_entry *first,
                        const profr_roster_entry *end)
{
    const char *path = load->inputs->files.items[first->file];
    struct stat status;
    profr_error error;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !profr_documents_open(&load->documents, path, &error))
        return fail_to_reread(load, first);
    bool ok = reread_entries(load, first, end);
    profr_documents_close(&load->documents);
    return ok;
}

static bool merge_chosen(loader *load)
{
    const profr_roster_entry *entries = load->roster.entries.items;
    const profr_roster_entry *const end = entries + load->roster.entries.count;
    bool guessed_right = true;
    for (const profr_roster_entry *entry = entries; entry < end; entry++)
        guessed_right &= entry->presumed == entry->chosen;
    if (guessed_right)
        return true;
    profr_pile_free(&load->loaded->pile);
    load->loaded->pile = (profr_pile){0};
    for (const profr_roster_entry *first = entries, *next; first < end; first = next) {
        bool any_chosen = false;
        for (next = first; next < end && next->file == first->file; next++)
            any_chosen |= next->chosen;
        if (any_chosen && !reread_file(load, first, next))
            return false;
    }
    profr_progress_clear(&load->progress);
    return true;
}

static bool summarize_ranks(loader *load)
{
    profr_loaded *loaded = load->loaded;
    profr_summary_free(&loaded->summary);
    loaded->summary = (profr_summary){0};
    loaded->source_file = NULL;
    if (!profr_roster_settle(&load->roster, load->inputs) || !merge_chosen(load))
        return false;
    loaded->skipped += load->roster.duplicates;
    profr_merge *merge = profr_pile_collapse(&loaded->pile);
    return (merge && profr_summarize(merge, &loaded->summary)) || fail_for_memory(load);
}

static bool check_summary(const loader *load)
{
    if (load->summary_count == 0)
        profr_message("no usable profile was found");
    else if (load->summary_count > 1)
        profr_message("%zu summaries were given, which cannot be merged; give only one",
                      load->summary_count);
    else if (load->shape != PROFR_FOLD_TREE)
        profr_message("--flat needs the rank files, but %s is a summary",
                      load->loaded->source_file);
    else
        return true;
    return false;
}

static bool survey(loader *load)
{
    const profr_inputs *inputs = load->inputs;
    for (uint32_t i = 0; i < inputs->files.count; i++) {
        size_t found = load->roster.entries.count;
        if (!survey_file(load, inputs->files.items[i], i, true) ||
            (load->roster.entries.count > found &&
             !PROFR_APPEND(load->loaded->rank_files, inputs->files.items[i])))
            return fail_for_memory(load);
    }
    for (size_t i = 0; i < inputs->summaries.count && load->roster.entries.count == 0; i++)
        survey_file(load, inputs->summaries.items[i], 0, false);
    profr_progress_clear(&load->progress);
    if (load->loaded->skipped > MOST_COMPLAINTS)
        profr_message("skipped %zu more that were unusable too",
                      load->loaded->skipped - MOST_COMPLAINTS);
    return true;
}

bool profr_load(char *const *paths, size_t path_count, profr_fold_shape shape, profr_loaded *loaded)
{
    *loaded = (profr_loaded){0};
    loader load = {.inputs = &loaded->inputs,
                   .shape = shape,
                   .loaded = loaded,
                   .progress = profr_progress_begin()};
    bool ok = profr_inputs_list(&loaded->inputs, paths, path_count) && survey(&load) &&
              (load.roster.entries.count > 0 ? summarize_ranks(&load) : check_summary(&load));
    profr_documents_free(&load.documents);
    profr_arena_free(&load.rank_arena);
    profr_roster_free(&load.roster);
    return ok;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool profr_loaded_came_from(const profr_loaded *loaded, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    for (size_t i = 0; i < loaded->rank_files.count; i++)
        if (is_same_file(loaded->rank_files.items[i], &file))
            return true;
    return loaded->source_file && is_same_file(loaded->source_file, &file);
}

void profr_loaded_free(profr_loaded *loaded)
{
    free(loaded->rank_files.items);
    profr_inputs_free(&loaded->inputs);
    profr_summary_free(&loaded->summary);
    profr_pile_free(&loaded->pile);
}
