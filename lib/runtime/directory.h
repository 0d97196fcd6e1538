/* Where a run's files go, such that no run overwrites another that is not meant to be replaced. */
#ifndef PROFR_RUNTIME_DIRECTORY_H
#define PROFR_RUNTIME_DIRECTORY_H

#include "runtime/session.h"

/* Chooses and makes the directory; rank 0 says so if it cannot be made. Ranks that cannot confer
 * each call this with the launcher's `job`, and so reach the same directory and run id. Both
 * pointers may be NULL. */
void profr_directory_choose(profr_session *session, const profr_membership *membership,
                            const char *job);

/* On every rank, once the directory and rank are known: names the rank's file, and claims it. */
void profr_directory_settle(profr_session *session);
void profr_directory_release(profr_session *session);

/* For a run that is to leave no trace: the next one may have its directory. */
void profr_directory_disown(profr_session *session);

#endif
