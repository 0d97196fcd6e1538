/* Who else in the process uses PAPI, as far as the loaded objects show it. */
#ifndef PROFR_SOURCE_PAPI_USERS_H
#define PROFR_SOURCE_PAPI_USERS_H

#include <stdbool.h>

typedef struct {
    int count;       /* objects that link to PAPI, ourselves included */
    bool high_level; /* one of them calls PAPI's high-level interface */
} profr_papi_users;

profr_papi_users profr_papi_find_users(void);

#endif
