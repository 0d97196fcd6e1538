/* Arguments that MPI ignores are given as null, so that asking about one would end the job. */
#include "traffic.h"

#define NO_TYPE MPI_DATATYPE_NULL

static const int rising[RANKS] = {1, 2, 3}, starts[] = {0, 10, 20, 30};

static void rooted(void)
{
    int is_root = rank == 1;
    MPI_Datatype at_root = is_root ? MPI_INT : NO_TYPE, elsewhere = is_root ? NO_TYPE : MPI_INT;
    const void *own = is_root ? MPI_IN_PLACE : out;
    CASE ("rooted") {
        MPI_Bcast(in, 5, MPI_INT, 1, WORLD);
        MPI_Reduce(own, in, 2, MPI_INT, MPI_MAX, 1, WORLD);
        MPI_Gather(own, is_root ? 50 : 2, elsewhere, in, 2, at_root, 1, WORLD);
        MPI_Gatherv(own, is_root ? 50 : rank + 1, elsewhere, in, is_root ? rising : NULL, starts,
                    at_root, 1, WORLD);
        MPI_Scatter(out, 2, at_root, in, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(out, is_root ? rising : NULL, starts, at_root, in, rank + 1, MPI_INT, 1,
                     WORLD);
    }
}

/* `own` is `out` or MPI_IN_PLACE. */
static void among_all(const void *own, MPI_Datatype type)
{
    const int pairwise[RANKS] = {rank, rank + 1, rank + 2}, byte_starts[RANKS] = {0, 40, 80};
    const MPI_Datatype kinds[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_INT64_T, MPI_CHAR};
    const int *counts = own == out ? pairwise : NULL;
    MPI_Request request;
    MPI_Iallreduce(own, in, 3, MPI_INT, MPI_BXOR, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Scan(own, in, 1, MPI_INT, MPI_BXOR, WORLD);
    MPI_Allgather(own, own == out ? 2 : 0, type, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(own, own == out ? rank + 1 : 0, type, in, rising, starts, MPI_INT, WORLD);
    MPI_Alltoall(own, own == out ? 2 : 0, type, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(own, counts, starts, type, in, pairwise, starts, MPI_INT, WORLD);
    MPI_Alltoallw(own, counts, byte_starts, own == out ? kinds + rank : NULL, in, pairwise,
                  byte_starts, kinds + rank, WORLD);
    MPI_Reduce_scatter(own, in, rising, MPI_INT, MPI_BXOR, WORLD);
    MPI_Reduce_scatter_block(own, in, 2, MPI_INT, MPI_BXOR, WORLD);
}

/* Ranks 0 and 1 against rank 2. The root is rank 1, which is rank 1 in its group too. */
static void between_groups(void)
{
    MPI_Comm group, inter;
    int root = rank == 2 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    CASE ("inter") {
        MPI_Comm_split(WORLD, rank == 2, rank, &group);
        MPI_Intercomm_create(group, 0, WORLD, rank == 2 ? 0 : 2, 5, &inter);
        MPI_Bcast(in, 2, MPI_INT, root, inter);
        MPI_Gather(out, 3, MPI_INT, in, 3, MPI_INT, root, inter);
        MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, inter);
        MPI_Comm_free(&inter);
        MPI_Comm_free(&group);
    }
    /* These are likely to get the handles of those. */
    CASE ("reversed") {
        MPI_Comm_split(WORLD, 0, -rank, &group);
        MPI_Comm_dup(group, &inter);
        MPI_Bcast(in, 1, MPI_INT, 0, group);
        MPI_Bcast(in, 2, MPI_INT, 0, inter);
        MPI_Comm_free(&inter);
        MPI_Comm_free(&group);
    }
}

/* A line, whose ends have one neighbor each. */
static void among_neighbors(void)
{
    MPI_Comm line;
    CASE ("neighbors") {
        MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
        MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line);
        MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, line);
        MPI_Neighbor_alltoallv(out, (int[]){1, 5}, starts, MPI_INT, in, (int[]){5, 1}, starts,
                               MPI_INT, line);
        MPI_Comm_free(&line);
    }
}

void collectives(void)
{
    rooted();
    CASE ("all")
        among_all(out, MPI_INT);
    CASE ("in place")
        among_all(MPI_IN_PLACE, NO_TYPE);
    between_groups();
    among_neighbors();
}
