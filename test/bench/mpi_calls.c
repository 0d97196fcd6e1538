/* MPI calls on one rank, built with the wrappers and without.
 *
 *   mpi_calls LOOP ROUNDS   runs the loop inside counted()
 */
#include "bench.h"

#include <mpi.h>
#include <profreduce/prof.h>

#include <string.h>

static double sent[2], received[2];
static MPI_Datatype pair;
static MPI_Request persistent[2];
static MPI_Status statuses[2];

/* Each returns how many calls it made. */
static int wait_for_nothing(void)
{
    MPI_Request none = MPI_REQUEST_NULL;
    MPI_Wait(&none, MPI_STATUS_IGNORE);
    return 1;
}

static int exchange(void)
{
    MPI_Request request;
    MPI_Irecv(received, 1, pair, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(sent, 1, pair, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return 3;
}

static int sendrecv(void)
{
    MPI_Sendrecv(sent, 1, pair, 0, 0, received, 1, pair, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return 1;
}

static int start(void)
{
    MPI_Start(&persistent[0]);
    MPI_Start(&persistent[1]);
    MPI_Waitall(2, persistent, statuses);
    return 3;
}

static int start_all(void)
{
    MPI_Startall(2, persistent);
    MPI_Waitall(2, persistent, statuses);
    return 2;
}

static int allreduce(void)
{
    MPI_Allreduce(sent, received, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return 1;
}

static int bcast(void)
{
    MPI_Bcast(sent, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return 1;
}

static int alltoall(void)
{
    MPI_Alltoall(sent, 2, MPI_DOUBLE, received, 2, MPI_DOUBLE, MPI_COMM_WORLD);
    return 1;
}

static const struct {
    const char *name;
    int (*run)(void);
} loops[] = {{"wait", wait_for_nothing}, {"exchange", exchange},   {"sendrecv", sendrecv},
             {"start", start},           {"allreduce", allreduce}, {"bcast", bcast},
             {"alltoall", alltoall},     {"startall", start_all}};

/* Callgrind counts only in here. */
__attribute__((noinline)) long counted(int (*run)(void), long rounds)
{
    long calls = 0;
    while (rounds-- > 0)
        calls += run();
    return calls;
}

int main(int argc, char **argv)
{
    int (*run)(void) = NULL;
    for (size_t i = 0; argc == 3 && i < sizeof loops / sizeof *loops; i++)
        run = strcmp(argv[1], loops[i].name) == 0 ? loops[i].run : run;
    require(run != NULL, "usage: mpi_calls LOOP ROUNDS");
    MPI_Init(NULL, NULL);
    MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
    MPI_Type_commit(&pair);
    MPI_Recv_init(received, 1, pair, 0, 0, MPI_COMM_WORLD, &persistent[0]);
    MPI_Send_init(sent, 1, pair, 0, 0, MPI_COMM_WORLD, &persistent[1]);
    PROF_INIT;
    PROF_START("loop");
    run(); /* A path's first visit is a cost of its own. */
    long rounds = strtol(argv[2], NULL, 10), calls = counted(run, rounds);
    PROF_STOP("loop");
    PROF_FINALIZE;
    MPI_Finalize();
    printf("{\"calls\": %ld, \"rounds\": %ld}\n", calls, rounds);
    return 0;
}
