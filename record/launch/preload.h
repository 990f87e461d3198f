/* record/launch/preload.h: getting the library into a program. */
#ifndef PTOP_RECORD_LAUNCH_PRELOAD_H
#define PTOP_RECORD_LAUNCH_PRELOAD_H

#include "record/collector/recording.h"
#include "record/target/loader/loader.h"

struct ptop_environment {
    PTOP_ARRAY(char *) variables; /* ends in NULL */
};

/* The library and the add-ons that the options need, as LD_PRELOAD holds them. It appends nothing
 * if the options ask for another sampler. */
bool ptop_preload_list(const struct ptop_record_options *options, struct ptop_buffer *out,
                       struct ptop_error *err);

/* This process's environment, and what a program needs to join. `preloads` may be NULL. Free *out
 * even on failure. */
bool ptop_preload_environment(const char *preloads, const char *address,
                              struct ptop_environment *out, struct ptop_error *err);
void ptop_environment_free(struct ptop_environment *environment);

/* For a sampler that works from outside: appends the library that sets up Node and Java, if the
 * command looks as if it might start one. Other programs are left as they are. */
bool ptop_preload_runtimes(const struct ptop_record_options *options, char *const *words,
                           struct ptop_buffer *out, struct ptop_error *err);

/* Why the program that a shell would run under this name cannot load the library. */
enum ptop_obstacle ptop_preload_obstacle(const char *program);
/* As in "is linked statically". NULL if there is nothing to tell. */
const char *ptop_obstacle_text(enum ptop_obstacle obstacle);

#endif
