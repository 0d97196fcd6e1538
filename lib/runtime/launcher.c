#include "runtime/launcher.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/message.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Slurm's come last, because another launcher may have inherited them. */
static const struct {
    const char *rank, *ranks;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static const char *const job_names[] = {"PMIX_NAMESPACE", "FLUX_JOB_ID", "PALS_APID",
                                        "SLURM_JOB_ID"};

/* These tell apart launches with one job name: Open MPI's names come round again. */
static const char *const launch_keys[] = {"OMPI_MCA_orte_precondition_transports", "SLURM_STEP_ID"};

static long read_count(const char *name)
{
    const char *text = getenv(name);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number <= INT32_MAX && end != text && !*end ? number : -1;
}

static void name_job(profr_launch *launch)
{
    const char *name = NULL;
    for (size_t i = 0; !name && i < PROFR_LENGTH(job_names); i++)
        name = getenv(job_names[i]);
    uint64_t key = 0;
    for (size_t i = 0; i < PROFR_LENGTH(launch_keys); i++) {
        const char *text = getenv(launch_keys[i]);
        key = text ? profr_hash_mix(key, profr_hash(text, strlen(text))) : key;
    }
    /* With no name, the ranks on one host at least have their parent in common. */
    if (name)
        snprintf(launch->job, sizeof launch->job, "%.80s-%06x", name, (unsigned)(key & 0xffffff));
    else
        snprintf(launch->job, sizeof launch->job, "%ld", (long)getppid());
    profr_make_file_name(launch->job);
}

profr_launch profr_launcher_read(void)
{
    profr_launch launch = {.rank = 0, .ranks = 1};
    for (size_t i = 0; i < PROFR_LENGTH(launchers); i++) {
        long rank = read_count(launchers[i].rank), ranks = read_count(launchers[i].ranks);
        if (rank >= 0 && rank < ranks) {
            launch.rank = (uint32_t)rank;
            launch.ranks = (uint32_t)ranks;
            name_job(&launch);
            break;
        }
    }
    return launch;
}

void profr_launcher_tell(const char *text)
{
    if (profr_launcher_read().rank == 0)
        profr_message("%s", text);
}

void profr_make_file_name(char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+";
    while (*(text += strspn(text, plain)))
        *text = '_';
}
