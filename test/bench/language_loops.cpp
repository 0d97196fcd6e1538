// The loops of pairs.c, with regions marked in C++ and in Fortran.
extern "C" {
#include "bench.h"
#include "loops.h"

void fortran_pairs(long rounds) __attribute__((weak)); // Absent from a build with no Fortran.
}

#include <profreduce/prof.hpp>

#include <cstring>
#include <string>
#include <string_view>

namespace
{

template <class Body> void repeat(long rounds, Body body)
{
    while (rounds--)
        body();
}

void empty(long rounds)
{
    repeat(rounds, [] { __asm__ volatile(""); });
}

void literal(long rounds)
{
    repeat(rounds, [] {
        PROF_START("region00000");
        PROF_STOP("region00000");
    });
}

void function(long rounds)
{
    repeat(rounds, [] { PROF_FUNCTION; });
}

template <class Name> void named(long rounds)
{
    region_name text;
    const Name name = name_region(text, 0);
    repeat(rounds, [&name] {
        PROF_START(name);
        PROF_STOP(name);
    });
}

} // namespace

const loop *find_loop(const char *name)
{
    static const loop loops[] = {
        {"empty", empty, 1, 0},
        {"literal", literal, 1, 0},
        {"function", function, 1, 0},
        {"string", named<std::string>, 1, 0},
        {"view", named<std::string_view>, 1, 0},
        {"fortran", fortran_pairs, 1, 0},
    };
    const loop *found = nullptr;
    for (const loop &candidate : loops)
        if (candidate.run && std::strcmp(candidate.name, name) == 0)
            found = &candidate;
    require(found != nullptr, "this build has no such loop");
    return found;
}
