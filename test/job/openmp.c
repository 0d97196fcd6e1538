/* OpenMP workers that mark regions inside the first thread's. */
#include <profreduce/prof.h>

#include <omp.h>
#include <time.h>

static void work(long milliseconds)
{
    PROF_SCOPE("work");
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&time, NULL);
}

static void team(long milliseconds)
{
#pragma omp parallel num_threads(4)
    work(milliseconds);
}

static void late_workers(void)
{
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 0)
            PROF_START("first thread's");
#pragma omp barrier
        if (omp_get_thread_num() != 0)
            work(0);
#pragma omp barrier
        if (omp_get_thread_num() == 0)
            PROF_STOP("first thread's");
    }
}

int main(void)
{
    PROF_INIT;
    PROF_START("solve");
    team(1000);
    PROF_STOP("solve");
    for (int step = 0; step < 100; step++) {
        PROF_SCOPE("step");
        PROF_START("inner");
        team(0);
        PROF_STOP("inner");
        team(0);
    }
    team(0);

    PROF_START("late");
    late_workers();
    PROF_STOP("late");

    PROF_START("same name");
    PROF_START("work");
    team(0);
    team(0);
    PROF_STOP("work");
    PROF_STOP("same name");

    PROF_START("nested");
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    team(0);
    PROF_STOP("nested");

    PROF_START("counted");
#pragma omp parallel num_threads(4)
    PROF_COUNT("items", 5);
#pragma omp parallel num_threads(4)
    PROF_STOP("counted");
    PROF_FINALIZE;
    return 0;
}
