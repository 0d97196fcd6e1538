/* A double of ROCTX that prints each call, and whose answers are easy to tell from any other's. */
#include "roctx.h"

#include <stdio.h>

static int level = 100;

int roctxRangePushA(const char *name)
{
    printf("push %s\n", name);
    return level++;
}

int roctxRangePop(void)
{
    puts("pop");
    return --level;
}

uint64_t roctxRangeStartA(const char *name)
{
    static uint64_t next_id;
    printf("start %s\n", name);
    return next_id++;
}

void roctxRangeStop(uint64_t id)
{
    printf("stop %d\n", (int)id);
}
