/* Records some regions, says so, and waits in one more to be killed.
 *
 *   dying REGIONS
 */
#include "tool.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    require(argc == 2, "usage: dying REGIONS");
    PROF_INIT;
    visit_regions(strtol(argv[1], NULL, 10) - 1);
    PROF_START("waiting");
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}
