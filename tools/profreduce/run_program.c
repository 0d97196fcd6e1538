#include "run_program.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Phdr) segment_header;

/* Negative if there is no such program, or it may not be read. */
static int open_if_program(const char *path)
{
    struct stat status;
    bool is_program =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
    return is_program ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static int open_program(const char *name)
{
    if (strchr(name, '/'))
        return open_if_program(name);
    int file = -1;
    for (const char *rest = getenv("PATH"); file < 0 && rest;) {
        char path[PATH_MAX];
        int length = (int)strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, rest, length ? "/" : "", name);
        file = open_if_program(path);
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return file;
}

static bool read_at(int file, void *bytes, size_t size, size_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Such a program names no loader, and it is the loader that preloads. */
static bool is_static(int file)
{
    file_header header;
    segment_header segment;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof segment)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
            segment.p_type == PT_INTERP)
            return false;
    return true;
}

bool profr_run_can_intercept(const char *name, profr_error *obstacle)
{
    int file = open_program(name);
    if (file < 0)
        return true;
    bool refuses = is_static(file);
    close(file);
    return !refuses ||
           profr_fail(obstacle,
                      "%.300s is linked statically, so it runs without its MPI calls being seen. "
                      "Link it dynamically.",
                      name);
}
