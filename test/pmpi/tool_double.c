/* A test double of another PMPI tool. It counts a few calls by itself, and prints the counts. */
#include <mpi.h>

#include <stdio.h>

static long barriers, sends, sent_bytes;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    int size;
    PMPI_Type_size(type, &size);
    sends++;
    sent_bytes += (long)count * size;
    return PMPI_Send(buffer, count, type, dest, tag, comm);
}

int MPI_Finalize(void)
{
    printf("{\"barriers\": %ld, \"sends\": %ld, \"bytes\": %ld}\n", barriers, sends, sent_bytes);
    fflush(stdout);
    return PMPI_Finalize();
}
