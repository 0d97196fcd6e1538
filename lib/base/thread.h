/* The library's own threads. */
#ifndef PROFR_BASE_THREAD_H
#define PROFR_BASE_THREAD_H

#include <pthread.h>

/* As pthread_create, but the thread takes no signal: those are for the program's threads. */
int profr_thread_create(pthread_t *thread, void *(*body)(void *), void *argument);

#endif
