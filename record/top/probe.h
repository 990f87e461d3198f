/* record/top/probe.h: a probe is a worker that attaches the usual collector to one process, at a
 * low rate and by perf events only, and keeps nothing but the hot function. */
#ifndef PTOP_RECORD_TOP_PROBE_H
#define PTOP_RECORD_TOP_PROBE_H

#include "record/top/worker.h"

/* Strings are borrowed. */
struct ptop_probe_options {
    int32_t pid;
    const char *const *symbol_directories;
    size_t symbol_directory_count;
    int64_t lifetime;
};

/* A job whose argument is the options, and whose messages are struct ptop_hot_function. Its tables
 * only grow, so it ends when they are large or its lifetime is over. Start another then. */
ptop_job ptop_probe_job;

#endif
