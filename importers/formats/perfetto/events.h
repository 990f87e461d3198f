/* importers/formats/perfetto/events.h: one track event, with what its sequence supplies. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_EVENTS_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_EVENTS_H

#include "importers/formats/perfetto/sequence.h"
#include "importers/formats/perfetto/tracks.h"
#include "importers/formats/trace_event/counters.h"

struct perfetto_events {
    struct perfetto_tracks tracks;
    struct trace_event current;
    struct trace_counters legacy_counters;
    uint64_t untimed, of_other_kinds; /* which were skipped */
};

/* `time` is the packet's, or NULL if it has none. */
bool perfetto_events_add(struct perfetto_events *events, struct ptop_text event,
                         struct perfetto_sequence *sequence, const int64_t *time,
                         struct ptop_profile *profile, struct ptop_error *err);
void perfetto_events_free(struct perfetto_events *events);

#endif
