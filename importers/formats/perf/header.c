#include "importers/formats/perf/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"

enum { MOST_EVENTS = 1 << 16, MOST_IDS = 1 << 22 };

enum feature {
    BUILD_IDS = 2,
    HOST,
    RELEASE,
    VERSION,
    ARCHITECTURE,
    PROCESSOR = 8,
    COMMAND = 11,
    EVENT_NAMES,
    FOLDER = 24
};
enum {
    ATTRIBUTES_RECORD = 64,
    BUILD_ID_RECORD = 67,
    TRACE_INFO_RECORD = 70,
    TRACE_RECORD,
    UPDATE_RECORD = 78,
    FEATURE_RECORD = 80
};

static const char *const fact_labels[] = {[HOST] = "Host",
                                          [RELEASE] = "Kernel",
                                          [VERSION] = "perf",
                                          [ARCHITECTURE] = "Architecture",
                                          [PROCESSOR] = "Processor"};

void ptop_perf_recording_free(struct ptop_perf_recording *recording) {
    free(recording->events.at);
    free(recording->counters.at);
    free(recording->build_ids.at);
    free(recording->totals.at);
    ptop_map_free(&recording->total_of_counter);
    ptop_map_free(&recording->counter_of_id);
    ptop_map_free(&recording->build_id_of_path);
}

bool ptop_perf_refuse(const char *what, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "a perf.data of a kind that ptop-formats(5) lists",
                     "Let perf decode it: " PTOP_PERF_PIPE,
                     "the perf.data %s, which ptop does not read", what);
}

static bool take(struct ptop_text *bytes, uint64_t len, struct ptop_text *out) {
    TRY(len <= bytes->len);
    *out = ptop_text_slice(*bytes, 0, len);
    *bytes = ptop_text_slice(*bytes, len, bytes->len);
    return true;
}

static bool take_value(struct ptop_text *bytes, void *out, size_t size) {
    struct ptop_text value;
    TRY(take(bytes, size, &value));
    memcpy(out, value.at, size);
    return true;
}

static struct ptop_text unpadded(struct ptop_text text) {
    return (struct ptop_text){text.at, strnlen(text.at, text.len)};
}

static bool take_string(struct ptop_text *bytes, struct ptop_text *out) {
    uint32_t len;
    TRY(take_value(bytes, &len, sizeof len) && take(bytes, len, out));
    *out = unpadded(*out);
    return true;
}

bool ptop_perf_add_event(struct ptop_perf_recording *recording, struct ptop_text attributes,
                         struct ptop_text ids, struct ptop_error *err) {
    if (recording->events.len == MOST_EVENTS ||
        recording->counters.len + ids.len / sizeof(uint64_t) > MOST_IDS)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 65,536 events, with 4,194,304 ids",
                         "Record fewer events.", "the perf.data has too many events");
    struct ptop_perf_source_event event = {0};
    memcpy(&event.attributes, attributes.at, PTOP_MIN(attributes.len, sizeof event.attributes));
    for (uint64_t id; take_value(&ids, &id, sizeof id);) {
        uint32_t *row = ptop_map_slot(&recording->counter_of_id, id, err);
        TRY(row && PTOP_PUSH(&recording->counters, err,
                             (struct ptop_perf_counter){.event = recording->events.len}));
        *row = recording->counters.len;
    }
    return PTOP_PUSH(&recording->events, err, event);
}

struct ptop_perf_counter *ptop_perf_find_counter(const struct ptop_perf_recording *recording,
                                                 uint64_t id) {
    const uint32_t row = ptop_map_get(&recording->counter_of_id, id);
    return row ? &recording->counters.at[row - 1] : NULL;
}

/* A counter that threads inherit counts for each of them apart. */
bool ptop_perf_find_total(struct ptop_perf_recording *recording,
                          const struct ptop_perf_counter *counter, int32_t tid, uint64_t **out,
                          struct ptop_error *err) {
    const bool is_inherited = recording->events.at[counter->event].attributes.inherit;
    uint32_t *row = ptop_map_slot(
        &recording->total_of_counter,
        ptop_pair((uint32_t)(counter - recording->counters.at), is_inherited ? (uint32_t)tid : 0),
        err);
    TRY(row && (*row || PTOP_PUSH(&recording->totals, err, 0)));
    if (!*row)
        *row = recording->totals.len;
    *out = &recording->totals.at[*row - 1];
    return true;
}

/* The records that perf makes up itself have no id, and the layout of the first event. */
const struct ptop_perf_source_event *ptop_perf_event_of(const struct ptop_perf_recording *recording,
                                                        const struct perf_event_header *record) {
    const struct ptop_perf_source_event *first = recording->events.at;
    const uint64_t id =
        recording->events.len > 1 ? ptop_perf_record_id(&first->attributes, record) : 0;
    const struct ptop_perf_counter *counter = id ? ptop_perf_find_counter(recording, id) : NULL;
    return counter                                    ? first + counter->event
           : id && record->type == PERF_RECORD_SAMPLE ? NULL
                                                      : first;
}

const struct ptop_build_id *ptop_perf_find_build_id(const struct ptop_perf_recording *recording,
                                                    ptop_string_id path) {
    const uint32_t row = ptop_map_get(&recording->build_id_of_path, path.i);
    return row ? &recording->build_ids.at[row - 1] : NULL;
}

/* Older files do not give the length, and pad a shorter id with zeros. */
static size_t guess_id_length(const uint8_t *id, size_t len) {
    enum { SHORTEST = 8, STEP = 4 };
    while (len > SHORTEST && memcmp(id + len - STEP, "\0\0\0", STEP) == 0)
        len -= STEP;
    return len;
}

static bool read_build_ids(struct ptop_perf_recording *recording, struct ptop_text bytes,
                           struct ptop_error *err) {
    enum { HAS_LENGTH = 1 << 15 };
    struct {
        struct perf_event_header header;
        int32_t machine;
        uint8_t id[20], len, padding[3];
    } entry;
    for (struct ptop_text path; take_value(&bytes, &entry, sizeof entry) &&
                                take(&bytes, entry.header.size - sizeof entry, &path);) {
        const unsigned mode = entry.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
        if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
            continue;
        const size_t len = entry.header.misc & HAS_LENGTH
                               ? PTOP_MIN(entry.len, sizeof entry.id)
                               : guess_id_length(entry.id, sizeof entry.id);
        ptop_string_id name;
        TRY(ptop_intern_string(recording->profile, unpadded(path), &name, err));
        uint32_t *row = ptop_map_slot(&recording->build_id_of_path, name.i, err);
        TRY(row && PTOP_PUSH(&recording->build_ids, err, ptop_build_id_of_bytes(entry.id, len)));
        *row = recording->build_ids.len;
    }
    return true;
}

static bool name_event(struct ptop_perf_recording *recording, uint32_t row, struct ptop_text name,
                       struct ptop_error *err) {
    return row >= recording->events.len ||
           ptop_intern_string(recording->profile, name, &recording->events.at[row].name, err);
}

static bool read_event_names(struct ptop_perf_recording *recording, struct ptop_text bytes,
                             struct ptop_error *err) {
    struct {
        uint32_t count, attribute_bytes;
    } head = {0};
    struct ptop_text attributes, name, ids;
    take_value(&bytes, &head, sizeof head);
    for (uint32_t row = 0, id_count;
         row < head.count && take(&bytes, head.attribute_bytes, &attributes) &&
         take_value(&bytes, &id_count, sizeof id_count) && take_string(&bytes, &name) &&
         take(&bytes, id_count * sizeof(uint64_t), &ids);
         row++) {
        uint64_t id;
        const struct ptop_perf_counter *counter =
            take_value(&ids, &id, sizeof id) ? ptop_perf_find_counter(recording, id) : NULL;
        TRY(name_event(recording, counter ? counter->event : row, name, err));
    }
    return true;
}

static bool read_command(struct ptop_profile *profile, struct ptop_text bytes,
                         struct ptop_error *err) {
    struct ptop_buffer line = {0};
    uint32_t count = 0;
    bool ok = true;
    take_value(&bytes, &count, sizeof count);
    for (struct ptop_text word; ok && count > 0 && take_string(&bytes, &word); count--)
        ok = ptop_buffer_append(&line, word, err) &&
             ptop_buffer_append(&line, ptop_text_of(" "), err);
    ok = ok && ptop_add_fact(profile, "Command", ptop_text_trim(ptop_buffer_text(&line)), err);
    ptop_buffer_free(&line);
    return ok;
}

bool ptop_perf_wants_feature(uint64_t feature) {
    return feature == BUILD_IDS || feature == COMMAND || feature == EVENT_NAMES ||
           feature == FOLDER || (feature < PTOP_COUNT(fact_labels) && fact_labels[feature]);
}

bool ptop_perf_read_feature(struct ptop_perf_recording *recording, uint64_t feature,
                            struct ptop_text bytes, struct ptop_error *err) {
    struct ptop_profile *profile = recording->profile;
    struct ptop_text text;
    if (!ptop_perf_wants_feature(feature) || recording->features_seen >> feature & 1)
        return true;
    recording->features_seen |= UINT64_C(1) << feature;
    switch (feature) {
    case BUILD_IDS:
        return read_build_ids(recording, bytes, err);
    case COMMAND:
        return read_command(profile, bytes, err);
    case EVENT_NAMES:
        return read_event_names(recording, bytes, err);
    case FOLDER:
        return ptop_perf_refuse("is part of a folder from perf record --threads", err);
    default:
        return !take_string(&bytes, &text) ||
               ((feature != RELEASE ||
                 ptop_intern_string(profile, text, &recording->kernel_release, err)) &&
                (feature != ARCHITECTURE ||
                 ptop_intern_string(profile, text, &recording->architecture, err)) &&
                ptop_add_fact(profile, fact_labels[feature], text, err));
    }
}

static bool read_attributes(struct ptop_perf_recording *recording, struct ptop_text bytes,
                            struct ptop_error *err) {
    struct {
        uint32_t type, size;
    } head;
    struct ptop_text attributes = bytes;
    return !take_value(&attributes, &head, sizeof head) || !take(&bytes, head.size, &attributes) ||
           ptop_perf_add_event(recording, attributes, bytes, err);
}

static bool read_update(struct ptop_perf_recording *recording, struct ptop_text bytes,
                        struct ptop_error *err) {
    enum { OF_NAME = 2 };
    struct {
        uint64_t kind, id;
    } head;
    if (!take_value(&bytes, &head, sizeof head) || head.kind != OF_NAME)
        return true;
    const struct ptop_perf_counter *counter = ptop_perf_find_counter(recording, head.id);
    return !counter || name_event(recording, counter->event, unpadded(bytes), err);
}

bool ptop_perf_read_description(struct ptop_perf_recording *recording, struct ptop_text record,
                                struct ptop_error *err) {
    struct perf_event_header header = {0};
    struct ptop_text body = record;
    uint64_t feature;
    take_value(&body, &header, sizeof header);
    switch (header.type) {
    case ATTRIBUTES_RECORD:
        return read_attributes(recording, body, err);
    case BUILD_ID_RECORD:
        return read_build_ids(recording, record, err);
    case TRACE_INFO_RECORD:
    case TRACE_RECORD:
        return ptop_perf_refuse("holds a hardware trace (Intel PT, CoreSight or SPE)", err);
    case UPDATE_RECORD:
        return read_update(recording, body, err);
    case FEATURE_RECORD:
        return !take_value(&body, &feature, sizeof feature) ||
               ptop_perf_read_feature(recording, feature, body, err);
    default:
        return true;
    }
}

/* The names are at the end of a file, so one that was cut short has none. */
static bool name_by_number(struct ptop_perf_recording *recording, uint32_t row,
                           struct ptop_error *err) {
    static const char *const names[][3] = {
        [PERF_TYPE_HARDWARE] = {"cycles", "instructions", "cache-references"},
        [PERF_TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults"}};
    const struct perf_event_attr *event = &recording->events.at[row].attributes;
    char number[sizeof "event-4294967295-0x0123456789abcdef"];
    snprintf(number, sizeof number, "event-%" PRIu32 "-0x%" PRIx64, event->type,
             (uint64_t)event->config);
    const bool is_known = event->type < PTOP_COUNT(names) && event->config < PTOP_COUNT(*names);
    return name_event(recording, row,
                      ptop_text_of(is_known ? names[event->type][event->config] : number), err);
}

/* NULL for a processor without a table. A file that was cut short does not name its processor, but
 * only on ARM64 does perf ask for that bit of the link register. */
static const struct ptop_machine *find_machine(struct ptop_text name, uint64_t registers) {
    if (!name.len && !registers)
        return PTOP_OWN_MACHINE;
    if (name.len ? ptop_text_is(name, ptop_arm64.name) || ptop_text_is(name, "arm64")
                 : registers >> ptop_arm64.perf_numbers[ptop_arm64.link] & 1)
        return &ptop_arm64;
    return !name.len || ptop_text_is(name, ptop_x86_64.name) ? &ptop_x86_64 : NULL;
}

bool ptop_perf_recording_finish(struct ptop_perf_recording *recording, struct ptop_error *err) {
    const struct ptop_text machine = ptop_string_text(recording->profile, recording->architecture);
    uint64_t fields = 0, registers = 0;
    for (uint32_t row = 0; row < recording->events.len; row++) {
        const struct perf_event_attr *event = &recording->events.at[row].attributes;
        fields |= event->sample_type;
        registers |= event->sample_regs_user;
        if (event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
            event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
            return ptop_perf_refuse("has its calls in branch stacks (--call-graph lbr)", err);
        TRY(recording->events.at[row].name.i || name_by_number(recording, row, err));
    }
    const struct ptop_machine *known = find_machine(machine, registers);
    recording->machine = known ? known : PTOP_OWN_MACHINE;
    if (fields & PERF_SAMPLE_REGS_USER && !known) {
        char what[sizeof err->message / 2];
        snprintf(what, sizeof what, "has stacks that need the registers of %.20s", machine.at);
        return ptop_perf_refuse(what, err);
    }
    return !(fields & PERF_SAMPLE_BRANCH_STACK) ||
           ptop_add_warning(recording->profile, err,
                            "branch stacks are left out; perf script -F +brstack prints them");
}
