/* The part of ROCTX that the tests use. */
#ifndef TEST_ANNOTATIONS_ROCTX_H
#define TEST_ANNOTATIONS_ROCTX_H

#include <stdint.h>

int roctxRangePushA(const char *name);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *name);
void roctxRangeStop(uint64_t id);

#endif
