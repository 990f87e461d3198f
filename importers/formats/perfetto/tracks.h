/* importers/formats/perfetto/tracks.h: tracks and their events. A track may be described after its
 * events, so they wait for the end of the file. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_TRACKS_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_TRACKS_H

#include "importers/formats/trace_event/names.h"
#include "importers/formats/trace_event/slices.h"

struct perfetto_track {
    uint64_t parent;               /* a uuid, or 0 */
    ptop_string_id name, pid, tid; /* a thread's has both ids, and a process's one */
    enum ptop_unit unit;
    double multiplier, sum;
    uint64_t generation; /* of the sequence that made the sum */
    bool is_incremental;
    bool is_thread_clock; /* a counter that only times the slices of a thread */
    uint32_t counter;     /* a row of the profile's counters plus one */
};

enum perfetto_kind {
    PERFETTO_SLICE, /* whole, or an edge, as its end says */
    PERFETTO_INSTANT,
    PERFETTO_READING,
    PERFETTO_ASYNC_BEGIN,
    PERFETTO_ASYNC_END,
};

struct perfetto_event {
    int64_t time;
    union {
        int64_t end; /* or TRACE_BEGINS, or TRACE_ENDS */
        double value;
        uint64_t id;
    };
    uint32_t track;
    ptop_string_id name, category;
    ptop_payload_id payload;
    enum perfetto_kind kind;
    enum trace_scope scope;
};

struct perfetto_tracks {
    PTOP_ARRAY(struct perfetto_track) rows;
    struct ptop_map by_uuid, by_thread; /* to a row plus one */
    PTOP_ARRAY(struct perfetto_event) events;
    struct trace_names names;
};

/* A process's or a thread's id as text. */
bool perfetto_intern_id(struct ptop_profile *profile, int64_t id, ptop_string_id *out,
                        struct ptop_error *err);

/* These give a row, which they add if it is new. */
bool perfetto_track_of_uuid(struct perfetto_tracks *tracks, uint64_t uuid, uint32_t *out,
                            struct ptop_error *err);
bool perfetto_track_of_thread(struct perfetto_tracks *tracks, ptop_string_id pid,
                              ptop_string_id tid, uint32_t *out, struct ptop_error *err);

/* Each takes the message that describes such a thing. */
bool perfetto_describe_track(struct perfetto_tracks *tracks, struct ptop_text track,
                             struct ptop_profile *profile, struct ptop_error *err);
bool perfetto_describe_process(struct perfetto_tracks *tracks, struct ptop_text process,
                               struct ptop_profile *profile, ptop_string_id *pid,
                               struct ptop_error *err);
bool perfetto_describe_thread(struct perfetto_tracks *tracks, struct ptop_text thread,
                              struct ptop_profile *profile, ptop_string_id *pid,
                              ptop_string_id *tid, struct ptop_error *err);

/* Turns the events into spans, markers and counters. */
bool perfetto_tracks_resolve(struct perfetto_tracks *tracks, struct ptop_profile *profile,
                             struct trace_repairs *repairs, struct ptop_error *err);
void perfetto_tracks_free(struct perfetto_tracks *tracks);

#endif
