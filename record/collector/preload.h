/* record/collector/preload.h: getting the library into a program. */
#ifndef PTOP_RECORD_COLLECTOR_PRELOAD_H
#define PTOP_RECORD_COLLECTOR_PRELOAD_H

#include <limits.h>

#include "core/array.h"

struct ptop_environment {
    PTOP_ARRAY(char *) variables; /* ends in NULL */
};

/* A path to the library that LD_PRELOAD can hold. Fails on a processor that has no sampler. */
bool ptop_preload_find(char path[PATH_MAX], struct ptop_error *err);

/* This process's environment, and what a program needs to join. Free *out even on failure. */
bool ptop_preload_environment(const char *library, const char *address,
                              struct ptop_environment *out, struct ptop_error *err);
void ptop_environment_free(struct ptop_environment *environment);

/* Why the program that a shell would run under this name will not load the library, as in "is
 * linked statically"; NULL if nothing is known against it. */
const char *ptop_preload_obstacle(const char *program);

#endif
