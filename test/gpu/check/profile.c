#include "profile.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char summary[1 << 20];

void read_profile(void)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "%s{,/*}/summary.json", getenv("PROF_OUTPUT"));
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    /* Later runs are numbered, so the newest is the last of the longest. */
    const char *newest = "";
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strlen(found.gl_pathv[i]) >= strlen(newest))
            newest = found.gl_pathv[i];
    FILE *file = fopen(newest, "r");
    globfree(&found);
    if (!file) {
        puts("    the run left no summary");
        exit(1);
    }
    summary[fread(summary, 1, sizeof summary - 1, file)] = '\0';
    fclose(file);
}

double exact(const char *region, const char *metric)
{
    char key[128];
    snprintf(key, sizeof key, *region ? "{\"path\": [\"%s\"]" : "{\"path\": [%s]", region);
    const char *start = strstr(summary, key);
    const char *next = start ? strstr(start + 1, "{\"path\"") : NULL;
    snprintf(key, sizeof key, "\"%s\": {", metric);
    const char *figures = start ? strstr(start, key) : NULL;
    if (!figures || (next && figures > next))
        return NAN;
    const char *mark = strstr(figures, "\"estimated\"");
    if (mark && mark < strchr(figures, '}'))
        return NAN;
    return strtod(strstr(figures, "\"sum\":") + strlen("\"sum\":"), NULL);
}

bool profile_has(const char *text)
{
    return strstr(summary, text) != NULL;
}

bool has_gpu_warning(void)
{
    return profile_has("\"kind\": \"gpu_");
}
