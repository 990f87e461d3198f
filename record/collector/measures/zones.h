/* record/collector/measures/zones.h: turns the events of instrumented threads into spans, frames,
 * markers and counters of the profile. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_ZONES_H
#define PTOP_RECORD_COLLECTOR_MEASURES_ZONES_H

#include "record/collector/measures/frames.h"
#include "record/collector/measures/gpu_zones.h"

struct ptop_known_name {
    ptop_string_id text;
    ptop_location_id location;             /* 0 until a zone has the name */
    ptop_stack_id last_parent, last_stack; /* a zone mostly begins where it did before */
};

struct ptop_zone_text {
    uint32_t depth;
    char *text;
};

/* One thread's events. */
struct ptop_zone_stream {
    ptop_thread_id thread;
    uint32_t process;
    struct ptop_decoder decoder;
    PTOP_ARRAY(struct ptop_known_name) names;
    PTOP_ARRAY(struct ptop_zone_text) texts; /* of open zones, outermost first */
    struct ptop_gpu_path gpu_path;
};

struct ptop_zones {
    struct ptop_profile *profile;
    struct ptop_bounds *bounds;
    bool is_declared;
    ptop_measure_id measure;
    ptop_category_id category;
    struct ptop_map counter_rows; /* process and name, to a row + 1 */
    struct ptop_buffer payload;
    struct ptop_frame_log frames;
    struct ptop_gpu_zones gpu;
};

/* Borrows both. */
struct ptop_zones ptop_zones_of(struct ptop_profile *profile, struct ptop_bounds *bounds);

/* The words are untrusted. */
bool ptop_zones_enter(struct ptop_zones *zones, struct ptop_zone_stream *stream,
                      const uint64_t *words, size_t count, struct ptop_error *err);
/* Ends the stream's open zones at `time`, or at its last event if that is later. */
bool ptop_zones_end_stream(struct ptop_zones *zones, struct ptop_zone_stream *stream, int64_t time,
                           struct ptop_error *err);

void ptop_zone_stream_free(struct ptop_zone_stream *stream); /* accepts NULL */
void ptop_zones_free(struct ptop_zones *zones);

#endif
