/* What the readers accept. docs/formats.md states the same figures. */
#ifndef PROFR_FORMAT_READ_LIMITS_H
#define PROFR_FORMAT_READ_LIMITS_H

enum {
    PROFR_LIMIT_DOCUMENT_MIB = 512, /* a file, or one line of ranks.jsonl */
    PROFR_LIMIT_PARSED_MIB = 4096,  /* the memory that one document takes once parsed */
    PROFR_LIMIT_RANKS = 1 << 24,
    PROFR_LIMIT_REGIONS = 4000000, /* in one document */
    PROFR_LIMIT_METRICS = 65536,
    PROFR_LIMIT_COUNTERS = 256, /* of those, from rusage and PAPI: every region has each of them */
    PROFR_LIMIT_DEPTH = 1024
};

#endif
