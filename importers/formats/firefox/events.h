/* importers/formats/firefox/events.h: samples, allocations and counters. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_EVENTS_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_EVENTS_H

#include "importers/formats/firefox/resolve.h"

/* Moves the cells of the table that was just read into the series. */
bool events_condense_samples(struct raw_samples *samples, struct ptop_error *err);

/* Moves the series to the thread. */
bool events_resolve_samples(const struct resolver *resolver, struct raw_samples *samples,
                            const struct resolved_tables *tables, ptop_thread_id thread);
bool events_resolve_allocations(const struct resolver *resolver, const struct raw_thread *raw,
                                const struct resolved_tables *tables, ptop_thread_id thread);
/* `pid` is for a counter that names no process. */
bool events_resolve_counter(const struct resolver *resolver, const struct raw_counter *raw,
                            ptop_string_id pid);

#endif
