/* A stream region in a program that has no GPU. It prints the vendors' libraries that got loaded.
 */
#include <profreduce/prof.h>

#include <link.h>
#include <stdio.h>
#include <string.h>

static int print_gpu_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *name = basename(library->dlpi_name);
    if (strstr(name, "gpu-") || strstr(name, "libcu") || strstr(name, "libamdhip"))
        puts(library->dlpi_name);
    return 0;
}

int main(void)
{
    PROF_INIT;
    for (int i = 0; i < 3; i++) {
        PROF_STREAM_START("work", NULL);
        PROF_STREAM_STOP("work", NULL);
    }
    PROF_FINALIZE;
    return dl_iterate_phdr(print_gpu_library, NULL);
}
