#include "scenario.h"

#include <pthread.h>
#include <string.h>

enum { MOST_THREADS = 8 };

static void (*thread_body)(int number);

static void *run_thread(void *number)
{
    thread_body(*(int *)number);
    return NULL;
}

void on_threads(int count, void (*body)(int number))
{
    pthread_t threads[MOST_THREADS];
    int numbers[MOST_THREADS];
    thread_body = body;
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        REQUIRE(pthread_create(&threads[i], NULL, run_thread, &numbers[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    const scenario *chosen = scenarios;
    while (argc == 2 && chosen->name && strcmp(chosen->name, argv[1]) != 0)
        chosen++;
    if (argc != 2 || !chosen->name)
        return 2;
    PROF_INIT;
    double_use_device(0);
    chosen->run();
    PROF_FINALIZE;
    return 0;
}
