/* What the Fortran programs need from C: a region, and a count of this thread's allocations. */
#include <profreduce/prof.h>

#include <stddef.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static _Thread_local int allocated;

void *malloc(size_t size)
{
    allocated++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocated++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocated++;
    return __libc_realloc(memory, size);
}

int allocations(void)
{
    return allocated;
}

void mark_in_c(void)
{
    PROF_SCOPE("shared name");
}
