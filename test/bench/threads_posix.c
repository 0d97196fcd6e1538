#include "bench.h"
#include "loops.h"

#include <pthread.h>

static void *second_thread(void *body)
{
    (*(void (**)(int))body)(1);
    return NULL;
}

void run_on_two_threads(void (*body)(int thread))
{
    pthread_t second;
    require(pthread_create(&second, NULL, second_thread, &body) == 0, "no second thread");
    body(0);
    pthread_join(second, NULL);
}
