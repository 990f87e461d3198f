/* record/collector/collector.h: one recording, from the arena to the finished file.
 * It runs on two threads of its own, which inherit the signal mask: the patrol answers the door
 * and drains the rings, and the worker unwinds and writes. */
#ifndef PTOP_RECORD_COLLECTOR_COLLECTOR_H
#define PTOP_RECORD_COLLECTOR_COLLECTOR_H

#include "record/collector/output.h"

struct ptop_target {
    const char *program; /* names the file, unless the options do */
    const char *command; /* for people to read */
    /* A program that started its own collector, or 0 if the caller will start one. Such a
     * recording ends by itself, with the last of its processes. */
    int32_t pid;
};

struct ptop_collector;

/* Does all that can fail before the program runs. Call it while there is only one thread.
 * Borrows the options' strings. On failure *out is NULL. */
bool ptop_collector_new(const struct ptop_record_options *options, const struct ptop_target *target,
                        struct ptop_collector **out, struct ptop_error *err);
/* Accepts NULL. One that was started must have been joined. */
void ptop_collector_free(struct ptop_collector *collector);

/* The value of PTOP_COLLECTOR_VARIABLE. */
const char *ptop_collector_address(const struct ptop_collector *collector);
/* Its path and kind. */
const struct ptop_output *ptop_collector_output(const struct ptop_collector *collector);
/* Why threads will be sampled at the kernel's tick, or NULL. */
const char *ptop_collector_perf_refusal(const struct ptop_collector *collector);

bool ptop_collector_start(struct ptop_collector *collector, int32_t root_pid,
                          struct ptop_error *err);
/* These end the recording, unless a bound or a failure has done so. */
void ptop_collector_root_ended(struct ptop_collector *collector, int wait_status);
void ptop_collector_interrupt(struct ptop_collector *collector);

/* Whether the file holds this recording yet, and not what it is to replace. */
bool ptop_collector_has_written(const struct ptop_collector *collector);
/* Polls as readable once the file is finished. */
int ptop_collector_finished(const struct ptop_collector *collector);
/* Waits for that. If no thread ever joined, there is no file. The collector owns the result. */
const struct ptop_outcome *ptop_collector_join(struct ptop_collector *collector);

#endif
