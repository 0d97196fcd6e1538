/* CMocka, after the headers that it needs. */
#ifndef PROFR_TEST_UNIT_H
#define PROFR_TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
