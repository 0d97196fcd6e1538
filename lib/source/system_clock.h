/* What the kernel keeps time by. */
#ifndef PROFR_SOURCE_SYSTEM_CLOCK_H
#define PROFR_SOURCE_SYSTEM_CLOCK_H

#include <stdbool.h>

/* Whether the kernel keeps time by the named counter, and so vouches that it is steady and the
 * same on every core. */
bool profr_kernel_trusts(const char *counter);

#endif
