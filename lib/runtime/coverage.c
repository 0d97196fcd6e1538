#include "runtime/coverage.h"

#include "reduce/transport.h"
#include "runtime/launcher.h"

static bool vouched_for;
static profr_roll roll;

void profr_coverage_announce(void)
{
    vouched_for = profr_launcher_started_only("profreduce");
    if (vouched_for)
        return;
    profr_arena scratch = {0};
    profr_roll_sign(&roll, profr_roll_place(&scratch), PROFR_ROLL_AT_START,
                    profr_launcher_read().rank);
    profr_arena_free(&scratch);
}

/* MPI_Init returns only once every rank has entered it, so those that will sign have done so. An
 * MPI that returned sooner could cost the summary, but the ranks would still agree. */
profr_roll_verdict profr_coverage_learn(void)
{
    profr_membership world = {0};
    if (profr_transport_state() == PROFR_MPI_RUNNING)
        profr_transport_membership(NULL, &world);
    profr_roll_verdict verdict = profr_roll_await(&roll, world.ranks, 0);
    verdict.all_present |= vouched_for || world.ranks == 1;
    return verdict;
}
