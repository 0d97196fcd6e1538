/* Threads that call MPI at once, and keep making and freeing handles of different sizes. */
#include <mpi.h>
#include <profreduce/prof.h>

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 500 };

static pthread_barrier_t together;

static void *exchange(void *argument)
{
    int size = *(const int *)argument;
    char sent[THREADS] = {0}, received[THREADS];
    PROF_SCOPE("thread");
    pthread_barrier_wait(&together);
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Datatype type;
        MPI_Request request;
        MPI_Type_contiguous(size, MPI_CHAR, &type);
        MPI_Type_commit(&type);
        MPI_Send_init(sent, 1, type, 0, size, MPI_COMM_WORLD, &request);
        MPI_Start(&request);
        MPI_Recv(received, 1, type, 0, size, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
        MPI_Type_free(&type);
    }
    return NULL;
}

int main(void)
{
    int level, sizes[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        return 1;
    PROF_INIT;
    pthread_barrier_init(&together, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        sizes[i] = i + 1;
        pthread_create(&threads[i], NULL, exchange, &sizes[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    PROF_FINALIZE;
    return MPI_Finalize();
}
