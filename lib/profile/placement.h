/* Placement mistakes that fake an imbalance, found from the ranks' facts alone. */
#ifndef PROFR_PROFILE_PLACEMENT_H
#define PROFR_PROFILE_PLACEMENT_H

#include "profile/summary.h"

/* Adds at most one warning of each kind, however many ranks there are. */
void profr_placement_check(profr_summary *summary);

#endif
