#include <profreduce/prof.h>

int main(void)
{
    PROF_INIT;
    for (int i = 0; i < 3; i++) {
        PROF_SCOPE("step");
    }
    PROF_FINALIZE;
    return 0;
}
