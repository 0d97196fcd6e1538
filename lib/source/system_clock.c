#include "source/system_clock.h"

#include "base/file.h"

bool profr_kernel_trusts(const char *counter)
{
    char current[64];
    return profr_file_first_line("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                                 current, sizeof current) == 0 &&
           strcmp(current, counter) == 0;
}
