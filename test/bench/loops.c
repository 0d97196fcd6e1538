#include "loops.h"

#include "tool.h"

#include <stdint.h>
#include <string.h>

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_nsec;
#endif
}

static void empty(long rounds)
{
    while (rounds--)
        __asm__ volatile("");
}

static void counter_reads(long rounds)
{
    while (rounds--) {
        uint64_t start = read_counter(), stop = read_counter();
        __asm__ volatile("" : : "r"(stop - start));
    }
}

#define PAIR(name)                                                                                 \
    TOOL_START(name);                                                                              \
    TOOL_STOP(name)
#define EIGHT(mark, a, b, c, d, e, f, g, h)                                                        \
    mark(a);                                                                                       \
    mark(b);                                                                                       \
    mark(c);                                                                                       \
    mark(d);                                                                                       \
    mark(e);                                                                                       \
    mark(f);                                                                                       \
    mark(g);                                                                                       \
    mark(h)

static void literal(long rounds)
{
    while (rounds--) {
        PAIR("region00000");
    }
}

static void built_name(long rounds)
{
    region_name name;
    name_region(name, 0);
    while (rounds--) {
        PAIR(name);
    }
}

static void nested(long rounds)
{
    while (rounds--) {
        EIGHT(TOOL_START, "a", "b", "c", "d", "e", "f", "g", "h");
        EIGHT(TOOL_STOP, "h", "g", "f", "e", "d", "c", "b", "a");
    }
}

/* The preprocessor cannot repeat a macro within itself, so each digit has its own. */
#define TEN(p)                                                                                     \
    PAIR(p "0");                                                                                   \
    PAIR(p "1");                                                                                   \
    PAIR(p "2");                                                                                   \
    PAIR(p "3");                                                                                   \
    PAIR(p "4");                                                                                   \
    PAIR(p "5");                                                                                   \
    PAIR(p "6");                                                                                   \
    PAIR(p "7");                                                                                   \
    PAIR(p "8");                                                                                   \
    PAIR(p "9")
#ifdef __clang_analyzer__ /* clang-tidy does not get through a thousand in ten minutes. */
#define HUNDRED(p) PAIR(p)
#else
#define HUNDRED(p)                                                                                 \
    TEN(p "0");                                                                                    \
    TEN(p "1");                                                                                    \
    TEN(p "2");                                                                                    \
    TEN(p "3");                                                                                    \
    TEN(p "4");                                                                                    \
    TEN(p "5");                                                                                    \
    TEN(p "6");                                                                                    \
    TEN(p "7");                                                                                    \
    TEN(p "8");                                                                                    \
    TEN(p "9")
#endif

static void siblings(long rounds)
{
    while (rounds--) {
        HUNDRED("region000");
        HUNDRED("region001");
        HUNDRED("region002");
        HUNDRED("region003");
        HUNDRED("region004");
        HUNDRED("region005");
        HUNDRED("region006");
        HUNDRED("region007");
        HUNDRED("region008");
        HUNDRED("region009");
    }
}

const loop *find_loop(const char *name)
{
    static const loop loops[] = {
        {"empty", empty, 1, 0},          {"floor", counter_reads, 1, 0}, {"literal", literal, 1, 0},
        {"deep", literal, 1, 7},         {"built", built_name, 1, 0},    {"nested", nested, 8, 0},
        {"siblings", siblings, 1000, 0},
    };
    size_t at = 0;
    while (strcmp(loops[at].name, name) != 0)
        require(++at < sizeof loops / sizeof *loops, "there is no such loop");
    return &loops[at];
}
