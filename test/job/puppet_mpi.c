/* The puppet's use of MPI. */
#include "puppet.h"

#include <profreduce/prof_mpi.h>

#include <stdlib.h>

ACTION(begin)
{
    MPI_Init(NULL, NULL);
}

ACTION(end)
{
    MPI_Finalize();
}

ACTION(barrier)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

ACTION(abort_job)
{
    MPI_Abort(MPI_COMM_WORLD, (int)strtol(argument, NULL, 10));
}

/* One character for each rank: its group, or "." for none. Groups number their ranks backwards. */
ACTION(init_groups)
{
    MPI_Comm group;
    char colour = argument[puppet_rank()];
    MPI_Comm_split(MPI_COMM_WORLD, colour == '.' ? MPI_UNDEFINED : colour, -puppet_rank(), &group);
    if (group != MPI_COMM_NULL) {
        PROF_INIT_COMM(group);
        MPI_Comm_free(&group);
    }
}

/* Nothing of the library's may be waiting on the world, or on a new communicator. */
ACTION(expect_no_message)
{
    MPI_Comm comms[] = {MPI_COMM_WORLD, MPI_COMM_NULL};
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    for (int i = 0, found = 0; i < 100; i++) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i % 2], &found, MPI_STATUS_IGNORE);
        if (found)
            exit(93);
    }
    MPI_Comm_free(&comms[1]);
}

const puppet_action puppet_mpi_actions[] = {
    {"mpi", begin},
    {"mpi_end", end},
    {"barrier", barrier},
    {"mpi_abort", abort_job},
    {"groups", init_groups},
    {"expect_no_message", expect_no_message},
    {NULL, NULL},
};
