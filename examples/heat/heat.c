/* Heat spreads through a square plate whose edges are held at zero. Each rank owns a band of rows,
 * and its OpenMP threads share the band.
 *
 *     mpirun -n 4 ./heat [-b] [-s STEPS]
 *
 * The middle rank gets four times the rows of any other, which is the fault for the profile to
 * find. With -b the bands are balanced, and the answer is the same.
 */
#include <math.h>
#include <mpi.h>
#include <profreduce/prof.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Small enough for the cache, so that a rank's speed does not depend on what the others do. */
#ifndef SIZE
#define SIZE 512
#endif
enum { OVERLOAD = 4 };
static const double DIFFUSION = 0.2; /* stable up to 0.25 */

/* The points of a row, between the two edges. */
typedef double row[SIZE + 2];

/* Rows 1 to `rows` are this rank's. Rows 0 and rows + 1 copy its neighbours', or are edges. */
typedef struct {
    int rows, offset, above, below;
    row *now, *next;
} band;

static int rows_before(int rank, int ranks, bool balanced)
{
    int extra = balanced ? 0 : OVERLOAD - 1;
    return SIZE * (rank + (rank > ranks / 2 ? extra : 0)) / (ranks + extra);
}

/* The plate starts as half a sine wave each way: a shape that cools without changing. */
static double wave(double point)
{
    return sin(M_PI * point / (SIZE + 1));
}

static band set_up(int rank, int ranks, bool balanced)
{
    PROF_FUNCTION;
    band plate = {.offset = rows_before(rank, ranks, balanced),
                  .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                  .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    plate.rows = rows_before(rank + 1, ranks, balanced) - plate.offset;
    plate.now = calloc(plate.rows + 2, sizeof(row));
    plate.next = calloc(plate.rows + 2, sizeof(row));
    if (!plate.now || !plate.next || plate.rows == 0) {
        fprintf(stderr, "heat: rank %d has %s\n", rank, plate.rows ? "no memory" : "no rows");
        exit(1);
    }
    for (int y = 1; y <= plate.rows; y++)
        for (int x = 1; x <= SIZE; x++)
            plate.now[y][x] = wave(plate.offset + y) * wave(x);
    return plate;
}

static void exchange_halos(band *plate)
{
    PROF_SCOPE("halo");
    row *now = plate->now;
    MPI_Sendrecv(now[1], SIZE + 2, MPI_DOUBLE, plate->above, 0, now[plate->rows + 1], SIZE + 2,
                 MPI_DOUBLE, plate->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(now[plate->rows], SIZE + 2, MPI_DOUBLE, plate->below, 0, now[0], SIZE + 2,
                 MPI_DOUBLE, plate->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void advance_row(row *now, row *next, int y)
{
    for (int x = 1; x <= SIZE; x++) {
        double around = now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1];
        next[y][x] = now[y][x] + DIFFUSION * (around - 4 * now[y][x]);
    }
}

static void advance(band *plate)
{
    row *now = plate->now, *next = plate->next;
#pragma omp parallel
    {
        /* Every thread marks the region, and all of them land under "step". */
        PROF_SCOPE("compute");
#pragma omp for nowait
        for (int y = 1; y <= plate->rows; y++)
            advance_row(now, next, y);
    }
    plate->now = next;
    plate->next = now;
}

/* Prints the highest temperature, and the largest distance from the scheme's exact solution. */
static void check(const band *plate, int rank, long steps, double seconds)
{
    PROF_FUNCTION;
    double cooled = pow(1 - 8 * DIFFUSION * wave(0.5) * wave(0.5), (double)steps);
    double mine[2] = {0, 0}, all[2];
    for (int y = 1; y <= plate->rows; y++)
        for (int x = 1; x <= SIZE; x++) {
            double exact = cooled * wave(plate->offset + y) * wave(x);
            mine[0] = fmax(mine[0], plate->now[y][x]);
            mine[1] = fmax(mine[1], fabs(plate->now[y][x] - exact));
        }
    MPI_Reduce(mine, all, 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("After %ld steps the centre is at %.15f (error %.1e)\nThe steps took %.6f s\n",
               steps, all[0], all[1], seconds);
}

int main(int argc, char **argv)
{
    bool balanced = false;
    long steps = 8000;
    for (int option; (option = getopt(argc, argv, "bs:")) != -1;) {
        if (option == 'b') {
            balanced = true;
        } else if (option != 's' || (steps = strtol(optarg, NULL, 10)) < 1) {
            fprintf(stderr, "usage: heat [-b] [-s STEPS]\n");
            return 2;
        }
    }

    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    PROF_INIT;

    band plate = set_up(rank, ranks, balanced);
    double start = profr_now();
    for (long step = 0; step < steps; step++) {
        PROF_SCOPE("step");
        exchange_halos(&plate);
        advance(&plate);
    }
    check(&plate, rank, steps, profr_now() - start);
    free(plate.now);
    free(plate.next);

    PROF_FINALIZE;
    MPI_Finalize();
    return 0;
}
