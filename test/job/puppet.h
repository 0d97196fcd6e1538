/* A program that does what its arguments say, so that each test can spell out its own job.
 *
 * A word is "action" or "action=argument". "3:word" is for rank 3 alone, and "!3:word" for the
 * others. "+name" and "-name" start and stop a region. */
#ifndef PROFR_TEST_PUPPET_H
#define PROFR_TEST_PUPPET_H

typedef struct {
    const char *name;
    void (*act)(const char *argument);
} puppet_action;

/* Each ends with a null name. */
extern const puppet_action puppet_process_actions[], puppet_thread_actions[], puppet_mpi_actions[];

#define ACTION(name) static void name(const char *argument __attribute__((unused)))

void puppet_perform(const char *word);
int puppet_rank(void);
void puppet_sleep(double seconds);

/* On stdout, at once, and safe in a signal handler. */
void puppet_say(const char *text);

#endif
