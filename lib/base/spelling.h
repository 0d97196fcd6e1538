/* "Did you mean": finding the name that a misspelt one stands for. */
#ifndef PROFR_BASE_SPELLING_H
#define PROFR_BASE_SPELLING_H

#include <stddef.h>

/* Insertions, deletions and substitutions between two names, ignoring ASCII case. SIZE_MAX for
 * names of over 128 bytes. */
size_t profr_spelling_distance(const char *first, const char *second);

#endif
