/* record/collector/collector.h: one recording, from its samplers to its sink.
 * It runs on two threads of its own, which inherit the signal mask. The poll thread gathers events
 * from the samplers. The writer thread unwinds them, adds them to measures, and flushes the sink.
 */
#ifndef PTOP_RECORD_COLLECTOR_COLLECTOR_H
#define PTOP_RECORD_COLLECTOR_COLLECTOR_H

#include "record/collector/samplers/sampler.h"
#include "record/collector/sink.h"

struct ptop_collector;

/* Takes over the sink, also on failure, when *out is NULL. Borrows the options' strings.
 * `command` is for people to read. */
bool ptop_collector_new(const struct ptop_record_options *options, const char *command,
                        struct ptop_sink *sink, struct ptop_collector **out,
                        struct ptop_error *err);
/* Takes ownership of the sampler, also on failure. Samplers are polled in the order in which
 * they were added. */
bool ptop_collector_add_sampler(struct ptop_collector *collector, struct ptop_sampler *sampler,
                                struct ptop_error *err);
/* Accepts NULL. A collector that was started must have been joined. */
void ptop_collector_free(struct ptop_collector *collector);

bool ptop_collector_start(struct ptop_collector *collector, int32_t root_pid,
                          struct ptop_error *err);
/* The samplers decide whether that ends the recording. */
void ptop_collector_root_ended(struct ptop_collector *collector, int wait_status);
/* Ends the recording, unless a sampler, a limit or a failure has already ended it. */
void ptop_collector_interrupt(struct ptop_collector *collector);

/* Ends the recording and saves nothing, for a program that could not be run. */
void ptop_collector_discard(struct ptop_collector *collector);

/* A descriptor that is readable once the sink is finished. */
int ptop_collector_finished(const struct ptop_collector *collector);
/* Waits until the sink is finished. If no thread was ever seen, nothing is saved. The collector
 * owns the result. */
const struct ptop_outcome *ptop_collector_join(struct ptop_collector *collector);

#endif
