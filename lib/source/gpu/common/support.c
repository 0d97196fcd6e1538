#include "source/gpu/common/support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const profr_gpu_host *profr_host;

const char *profr_bind_symbols(void *library, const profr_symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return symbols[i].name;
        memcpy(symbols[i].pointer, (const void *)&function, sizeof function);
    }
    return NULL;
}

struct timespec profr_wait_deadline(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PROFR_GPU_WAIT_SECONDS;
    return deadline;
}

bool profr_deadline_passed(const struct timespec *deadline)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec != deadline->tv_sec ? now.tv_sec > deadline->tv_sec
                                          : now.tv_nsec >= deadline->tv_nsec;
}

bool profr_run_aside(void *(*work)(void *), void *argument, const struct timespec *deadline)
{
    /* The program's signals are for the program's threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure)
        return false;
    if (!deadline)
        return pthread_join(thread, NULL) == 0;
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        if (profr_deadline_passed(deadline)) {
            pthread_detach(thread);
            return false;
        }
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

static pid_t loading_process;

__attribute__((constructor)) static void note_process(void)
{
    loading_process = getpid();
}

bool profr_is_forked_child(void)
{
    return getpid() != loading_process;
}

static void (*_Atomic exit_work)(void);

static void run_exit_work(void)
{
    if (!profr_is_forked_child())
        exit_work();
}

void profr_settle_at_exit(void (*settle)(void))
{
    if (!atomic_exchange(&exit_work, settle))
        atexit(run_exit_work);
}
