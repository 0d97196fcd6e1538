// Compiled twice into one program, as a header would be. The linker merges the static variables
// of the two copies of `marked` by name, so those must not depend on what came earlier in the file.
#include <profreduce/prof.h>

#include <cstdio>

#ifdef SECOND_FILE
void earlier()
{
    PROF_SCOPE("earlier");
}
#endif

inline __attribute__((always_inline)) void marked(bool inner)
{
    PROF_SCOPE("outer");
    if (inner) {
        PROF_SCOPE("inner");
    }
}

#ifdef SECOND_FILE
void second()
{
    marked(false);
}
#else
void second();

int main()
{
    PROF_INIT;
    marked(true);
    second();
    std::printf("%d %d\n", int(profr_calls("outer")), int(profr_calls("inner")));
    PROF_FINALIZE;
}
#endif
