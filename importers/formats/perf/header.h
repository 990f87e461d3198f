/* importers/formats/perf/header.h: what a perf.data says of its recording: the events, the build
 * ids and the machine. A file has these in sections, and a pipe in records. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_HEADER_H
#define PTOP_IMPORTERS_FORMATS_PERF_HEADER_H

#include "core/model/profile.h"
#include "importers/formats/perf/records.h"

#define PTOP_PERF_PIPE "perf script -F +pid --ns --header -i FILE | ptop"

struct ptop_perf_source_event {
    struct perf_event_attr attributes;
    ptop_string_id name;
};

/* An event has an id for each processor or thread. */
struct ptop_perf_counter {
    uint32_t event;
};

/* Ready once `profile` is set. */
struct ptop_perf_recording {
    struct ptop_profile *profile;
    PTOP_ARRAY(struct ptop_perf_source_event) events;
    PTOP_ARRAY(struct ptop_perf_counter) counters;
    PTOP_ARRAY(struct ptop_build_id) build_ids;
    struct ptop_map counter_of_id, build_id_of_path; /* to one more than the row */
    PTOP_ARRAY(uint64_t) totals;
    struct ptop_map total_of_counter;
    ptop_string_id architecture, kernel_release;
    uint64_t features_seen;
    const struct ptop_machine *machine; /* set by ptop_perf_recording_finish */
};

void ptop_perf_recording_free(struct ptop_perf_recording *recording);

/* Always false. `what` completes "the perf.data ...". */
bool ptop_perf_refuse(const char *what, struct ptop_error *err);

/* These take the bytes of the file, and read as much of them as is well formed. */
bool ptop_perf_add_event(struct ptop_perf_recording *recording, struct ptop_text attributes,
                         struct ptop_text ids, struct ptop_error *err);
bool ptop_perf_wants_feature(uint64_t feature);
bool ptop_perf_read_feature(struct ptop_perf_recording *recording, uint64_t feature,
                            struct ptop_text bytes, struct ptop_error *err);
/* One of perf's own records, with its header. Those that describe nothing are ignored. */
bool ptop_perf_read_description(struct ptop_perf_recording *recording, struct ptop_text record,
                                struct ptop_error *err);
/* Names the events that lack a name, chooses the machine, and refuses stacks that cannot be
 * unwound. */
bool ptop_perf_recording_finish(struct ptop_perf_recording *recording, struct ptop_error *err);

/* What a sample last read from the counter. *out is valid until the next call. */
bool ptop_perf_find_total(struct ptop_perf_recording *recording,
                          const struct ptop_perf_counter *counter, int32_t tid, uint64_t **out,
                          struct ptop_error *err);

/* Each gives NULL when there is none. */
struct ptop_perf_counter *ptop_perf_find_counter(const struct ptop_perf_recording *recording,
                                                 uint64_t id);
const struct ptop_perf_source_event *ptop_perf_event_of(const struct ptop_perf_recording *recording,
                                                        const struct perf_event_header *record);
const struct ptop_build_id *ptop_perf_find_build_id(const struct ptop_perf_recording *recording,
                                                    ptop_string_id path);

#endif
