#include "base/spelling.h"

#include <stdint.h>
#include <string.h>

enum { LONGEST_NAME = 128 };

/* tolower would follow the program's locale. */
static int lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

size_t profr_spelling_distance(const char *first, const char *second)
{
    size_t length = strlen(second), row[LONGEST_NAME + 1];
    if (length > LONGEST_NAME || strlen(first) > LONGEST_NAME)
        return SIZE_MAX;
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *first; first++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (lower(*first) != lower(second[i - 1]));
            size_t shifted = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}
