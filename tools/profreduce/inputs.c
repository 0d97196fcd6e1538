#include "inputs.h"

#include "base/message.h"
#include "format/documents.h"
#include "format/trace_write.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_file(profr_inputs *inputs, const char *path)
{
    /* A wildcard on the command line catches a run's traces too. */
    if (path && fnmatch(PROFR_TRACE_FILES, basename(path), 0) == 0)
        return;
    bool added =
        path && (strcmp(basename(path), "summary.json") == 0 ? PROFR_APPEND(inputs->summaries, path)
                                                             : PROFR_APPEND(inputs->files, path));
    inputs->arena.failed |= !added;
}

/* Complete profiles come first that way, so a leftover checkpoint never forces a second reading. */
static int compare_files(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = profr_documents_is_lines(b) - profr_documents_is_lines(a);
    return order ? order : strcmp(a, b);
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_PERIOD) == 0;
}

/* A pipe in a directory would block for ever. What cannot be looked at is reported when opened. */
static bool is_special(const struct dirent *entry, const char *path)
{
    struct stat status;
    return entry->d_type != DT_REG && stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool add_directory(profr_inputs *inputs, const char *path)
{
    DIR *directory = opendir(path);
    if (!directory) {
        profr_message("%s: %s", path, strerror(errno));
        return false;
    }
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/", *first_run = NULL;
    size_t first_file = inputs->files.count, run_count = 0;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        const char *full = profr_arena_format(&inputs->arena, "%s%s%s", path, slash, name);
        if (!full)
            break;
        if (matches("*.json", name) || matches("*.jsonl", name)) {
            if (!is_special(entry, full))
                add_file(inputs, full);
        } else if ((matches("group-[0-9]*", name) || matches("run-[0-9]*", name) ||
                    matches("prof-*", name)) &&
                   is_special(entry, full)) {
            if (run_count++ == 0 || strverscmp(full, first_run) < 0)
                first_run = full;
        }
    }
    closedir(directory);
    if (inputs->files.count > first_file)
        qsort(inputs->files.items + first_file, inputs->files.count - first_file,
              sizeof *inputs->files.items, compare_files);
    if (run_count > 0)
        profr_message("%s has %zu %s of its own, not read here; try: profreduce %s", path,
                      run_count,
                      run_count == 1 ? "sub-directory with a profile"
                                     : "sub-directories, each with a profile",
                      first_run);
    return true;
}

bool profr_inputs_list(profr_inputs *inputs, char *const *paths, size_t path_count)
{
    for (size_t i = 0; i < path_count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0) {
            profr_message("%s: %s", paths[i], strerror(errno));
            return false;
        }
        inputs->are_directories = (i == 0 || inputs->are_directories) && S_ISDIR(status.st_mode);
        inputs->is_one_directory = path_count == 1 && inputs->are_directories;
        if (!S_ISDIR(status.st_mode))
            add_file(inputs, paths[i]);
        else if (!add_directory(inputs, paths[i]))
            return false;
    }
    if (inputs->arena.failed)
        profr_message("not enough memory to list the files");
    else if (inputs->files.count + inputs->summaries.count == 0)
        profr_message("%s holds no rank files, ranks.jsonl or summary.json", paths[0]);
    else
        return true;
    return false;
}

bool profr_is_same_file(const char *path, const struct stat *file)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

void profr_inputs_free(profr_inputs *inputs)
{
    free(inputs->files.items);
    free(inputs->summaries.items);
    profr_arena_free(&inputs->arena);
}
