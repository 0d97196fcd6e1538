/* The dialect of profiler.h, in which a macro needs no semicolon, and bears one. */
#include <profreduce/compat/profiler.h>

#define IF_WANTED(marks)                                                                           \
    if (wanted) {                                                                                  \
        marks                                                                                      \
    }

static void solve(int wanted)
{
    IF_WANTED(PROF_START(__func__))
#pragma omp parallel num_threads(3)
        {IF_WANTED(PROF_START_SRL("sweep"))
             IF_WANTED(PROF_STOP_SRL("sweep"))} IF_WANTED(PROF_STOP(__func__))
}

int main(void)
{
    PROF_INIT
    PROF_START_ALL
    solve(1);
    solve(0);
    PROF_START("output");
    PROF_STOP("output");
    PROF_STOP_ALL
    PROF_FINALIZE
    return 0;
}
