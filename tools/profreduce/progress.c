#include "progress.h"

#include <stdio.h>
#include <unistd.h>

/* Runs of fewer ranks are read too quickly to need a line. */
enum { RANKS_PER_UPDATE = 256 };

profr_progress profr_progress_begin(void)
{
    return (profr_progress){.on_terminal = isatty(STDERR_FILENO)};
}

void profr_progress_show(profr_progress *progress, size_t ranks_read, size_t ranks)
{
    if (!progress->on_terminal || ranks_read % RANKS_PER_UPDATE != 0)
        return;
    fprintf(stderr, "\rprofreduce: read %zu of %zu ranks", ranks_read, ranks);
    progress->shown = true;
}

void profr_progress_clear(profr_progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
