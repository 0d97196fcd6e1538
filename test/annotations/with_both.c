/* A program with a region of its own and ranges too. It is also a double of Caliper, which echoes
 * each region as an NVTX range, as the real one can. */
#include "roctx.h"

#include <nvtx3/nvToolsExt.h>
#include <profreduce/prof.h>

void cali_begin_region(const char *name)
{
    (void)name;
    nvtxRangePushA("echo");
}

void cali_end_region(const char *name)
{
    (void)name;
    nvtxRangePop();
}

int main(void)
{
    PROF_INIT;
    PROF_START("own");
    nvtxRangePushA("nvtx");
    roctxRangePushA("roctx");
    roctxRangePop();
    nvtxRangePop();
    PROF_STOP("own");
    PROF_FINALIZE;
    return 0;
}
