/* What a launcher's environment says of this process, for when MPI is not running. */
#ifndef PROFR_RUNTIME_LAUNCHER_H
#define PROFR_RUNTIME_LAUNCHER_H

#include <profreduce/prof.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t rank, ranks; /* 0 of 1 with no launcher */
    char job[96];         /* the same on all ranks, and fit for a file name */
    bool one_host;        /* all that share that name are known to be on this host */
} profr_launch;

profr_launch profr_launcher_read(void);

/* Whether the launcher vouches that every rank was started as `command`. The same on all ranks. */
bool profr_launcher_started_only(const char *command);

/* A message that every rank has, and that only rank 0 prints. Exported for the bridges. */
PROFR_API void profr_launcher_tell(const char *text);

/* Replaces what does not belong in a file name. */
void profr_make_file_name(char *text);

#endif
