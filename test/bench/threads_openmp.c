#include "bench.h"
#include "loops.h"

#include <omp.h>

void run_on_two_threads(void (*body)(int thread))
{
#pragma omp parallel num_threads(2)
    {
        require(omp_get_num_threads() == 2, "no second thread");
        body(omp_get_thread_num());
    }
}
