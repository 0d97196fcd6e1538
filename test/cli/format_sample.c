/* A run that uses as much of the file formats as it can. With the argument "die", the last rank
 * raises SIGTERM inside a region while the others wait for it. */
#include <mpi.h>
#include <profreduce/prof.h>

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

static void *work(void *place)
{
    profr_adopt(place);
    PROF_SCOPE("worker");
    nap(3);
    return NULL;
}

static void step(int rank)
{
    PROF_SCOPE("step");
    PROF_START("compute");
    nap(4 * (rank + 1));
    PROF_COUNT("cells", 1000 * (rank + 1));
    PROF_STOP("compute");
    pthread_t worker;
    if (pthread_create(&worker, NULL, work, (void *)profr_context()) == 0)
        pthread_join(worker, NULL);
    for (int i = 0; i < 100; i++) {
        PROF_SCOPE("brief");
    }
}

int main(int argc, char **argv)
{
    int rank, ranks, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    PROF_INIT;
    profr_describe("grid", "64 × 64");
    for (int i = 0; i < 3; i++)
        step(rank);
    if (rank == 0) {
        PROF_SCOPE("出力 \"a\"\n\xff");
        PROF_STOP("never started");
    }
    PROF_START("wait");
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && strcmp(argv[1], "die") == 0) {
        if (rank == ranks - 1) {
            PROF_START("fatal");
            raise(SIGTERM);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    PROF_STOP("wait");
    PROF_FINALIZE;
    return MPI_Finalize();
}
