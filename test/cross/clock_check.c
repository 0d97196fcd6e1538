/* Times a region with the clock that ci/cross expects, and holds it against the monotonic one.
 *
 *   clock_check cycles|monotonic
 */
#include "source/clock.h"

#include <profreduce/prof.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An emulated counter moves in steps of a microsecond. */
static const double SLACK = 1e-4;

int main(int argc, char **argv)
{
    bool wants_cycles = argc > 1 && strcmp(argv[1], "cycles") == 0;
    double least = 0, most = 0;
    PROF_INIT;
    for (int call = 0; call < 5; call++) {
        most -= profr_now();
        PROF_START("nap");
        least -= profr_now();
        usleep(20000);
        least += profr_now();
        PROF_STOP("nap");
        most += profr_now();
    }
    double total = profr_total("nap");
    bool right = profr_clock_counts_cycles() == wants_cycles && profr_calls("nap") == 5 &&
                 total > least - SLACK && total < most + SLACK;
    printf("%s: %s gave %.6f s for between %.6f and %.6f\n", right ? "ok" : "WRONG",
           profr_clock_name(), total, least, most);
    PROF_FINALIZE;
    return !right;
}
