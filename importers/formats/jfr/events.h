/* importers/formats/jfr/events.h: from the events of a chunk to samples, spans and markers. */
#ifndef PTOP_IMPORTERS_FORMATS_JFR_EVENTS_H
#define PTOP_IMPORTERS_FORMATS_JFR_EVENTS_H

#include "importers/formats/jfr/constants.h"

struct jfr_events {
    struct jfr_constants constants;
    /* The clock of the current chunk. */
    int64_t start, start_ticks;
    double nanoseconds_per_tick;

    /* What the recording has said about itself so far. */
    ptop_string_id pid, sampled_event;
    int64_t interval, wall_interval;
    bool samples_wall, has_allocation_samples, has_lost_data;
};

/* Of the chunk in `constants`. A fault in it ends the reading, and is for the caller to report. */
bool jfr_read_events(struct jfr_events *self);
/* After the last chunk. */
bool jfr_finish_events(struct jfr_events *self);

#endif
