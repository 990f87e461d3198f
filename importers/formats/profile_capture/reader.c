#include "importers/formats/profile_capture/reader.h"

#include <inttypes.h>

#include "core/frames/phase_spans.h"
#include "core/model/builder.h"
#include "importers/encoding/json/payload.h"
#include "importers/formats/profile_capture/records.h"

/* In the order in which their faults are told. */
enum member {
    VERSION,
    CAPTURE_ID,
    TIME_UNIT,
    FRAME_LIMIT,
    EVENT_LIMIT,
    CATALOG,
    RECORDS,
    COMPLETENESS,
    MEMBER_COUNT
};

static const struct shape_key members[MEMBER_COUNT] = {
    [VERSION] = SHAPE_NAME_KEY("schemaVersion"),
    [CAPTURE_ID] =
        SHAPE_KEY("captureId", SHAPE_NAME, "\"capture-\" and four or more digits", {{0}}),
    [TIME_UNIT] =
        SHAPE_KEY("timeUnit", SHAPE_CHOICE, "\"microseconds\"", {SHAPE_TEXT("microseconds")}),
    [FRAME_LIMIT] = SHAPE_POSITIVE_KEY("frameLimit"),
    [EVENT_LIMIT] = SHAPE_POSITIVE_KEY("eventLimit"),
    [CATALOG] = {.name = {"phaseCatalog", 12}},
    [RECORDS] = {.name = {"records", 7}},
    [COMPLETENESS] = {.name = {"completeness", 12}},
};

enum completeness_key { STATUS, RETAINED, DROPPED, REASON, FIRST_AFFECTED, LAST_AFFECTED };

/* The choices are in the order of enum ptop_status. */
static const struct shape_key completeness_keys[] = {
    [STATUS] = SHAPE_KEY("status", SHAPE_CHOICE, "\"complete\", \"partial\" or \"overflow\"",
                         {SHAPE_TEXT("complete"), SHAPE_TEXT("partial"), SHAPE_TEXT("overflow")}),
    [RETAINED] = SHAPE_COUNT_KEY("retainedEventCount"),
    [DROPPED] = SHAPE_COUNT_KEY("droppedEventCount"),
    [REASON] = SHAPE_NAME_KEY("incompleteReason"),
    [FIRST_AFFECTED] = SHAPE_POSITIVE_KEY("firstAffectedFrameId"),
    [LAST_AFFECTED] = SHAPE_POSITIVE_KEY("lastAffectedFrameId"),
};

struct reader {
    struct shape_object top, completeness;
    struct capture_records records;
    struct shape_fault faults[MEMBER_COUNT];
};

static enum member find_member(struct ptop_text key) {
    enum member member = 0;
    while (member < MEMBER_COUNT && !ptop_text_equal(members[member].name, key))
        member++;
    return member;
}

static bool claims(struct ptop_text key, struct ptop_json *json) {
    (void)json;
    return find_member(key) != MEMBER_COUNT;
}

static bool read_names(struct ptop_json *json, struct ptop_profile *profile,
                       struct ptop_phase_log *log, enum ptop_phase_origin source,
                       struct ptop_map *seen, struct shape_fault *fault) {
    static const struct shape_key name_key = SHAPE_NAME_KEY("");
    if (!shape_enter(json, PTOP_JSON_ARRAY, fault))
        return !json->failed;
    ptop_string_id repeated = {0};
    while (ptop_json_next_item(json)) {
        uint64_t value;
        bool valid;
        TRY(shape_read_value(json, profile, &name_key, &value, &valid));
        if (!valid)
            shape_complain(fault, json, NULL, name_key.expected, "a phase's name is not %s",
                           name_key.expected);
        const ptop_string_id name = {(uint32_t)value};
        uint32_t *count = ptop_map_slot(seen, ptop_pair(source, name.i), json->err);
        TRY(count && PTOP_PUSH(&log->catalog[source], json->err, name));
        repeated = (*count)++ ? name : repeated;
    }
    if (repeated.i && !json->failed)
        shape_complain(fault, json, NULL, "distinct names", "the catalog lists \"%.200s\" twice",
                       ptop_string(profile, repeated));
    return !json->failed;
}

static bool read_catalog(struct ptop_json *json, struct ptop_profile *profile,
                         struct ptop_phase_log *log, struct shape_fault *fault) {
    if (!shape_enter(json, PTOP_JSON_OBJECT, fault))
        return !json->failed;
    struct ptop_map seen = {0};
    bool listed[PTOP_PHASE_ORIGIN_COUNT] = {false}, ok = true;
    for (struct ptop_text key; ok && ptop_json_next_key(json, &key);) {
        enum ptop_phase_origin source = PTOP_PHASE_ORIGIN_COUNT - 1;
        while (source && !ptop_text_is(key, ptop_phase_origin_name(source)))
            source--;
        if (!source)
            shape_complain(fault, json, NULL, "the sources \"app\" and \"render\"",
                           "the source \"%.*s\" is unknown", PTOP_TEXT_ARG(key));
        ok = source ? read_names(json, profile, log, source, &seen, fault) : ptop_json_skip(json);
        listed[source] = true;
    }
    ptop_map_free(&seen);
    TRY(ok && !json->failed);
    for (enum ptop_phase_origin source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT; source++)
        if (!listed[source])
            shape_complain(fault, json, NULL, "a list of phases for each source",
                           "the key \"%s\" is missing", ptop_phase_origin_name(source));
    return true;
}

static bool read_completeness(struct ptop_json *json, struct ptop_profile *profile,
                              struct shape_object *out, struct shape_fault *fault) {
    if (!shape_enter(json, PTOP_JSON_OBJECT, fault))
        return !json->failed;
    TRY(shape_read_object(json, profile, NULL, completeness_keys, PTOP_COUNT(completeness_keys),
                          out, fault));
    shape_check(json, completeness_keys, out,
                SHAPE_BIT(STATUS) | SHAPE_BIT(RETAINED) | SHAPE_BIT(DROPPED), UINT32_MAX, fault);
    return true;
}

static struct ptop_text text_of(const struct ptop_profile *profile, uint64_t value) {
    return ptop_string_text(profile, (ptop_string_id){(uint32_t)value});
}

static bool is_capture_id(struct ptop_text id) {
    return ptop_text_strip_prefix(&id, "capture-") && id.len >= 4 &&
           strspn(id.at, "0123456789") == id.len;
}

static bool read_member(void *state, struct ptop_import *import, struct ptop_json *json,
                        struct ptop_text key) {
    struct reader *reader = state;
    const enum member member = find_member(key);
    struct shape_fault *fault = &reader->faults[member];
    const char *name = members[member].name.at;
    if (reader->top.seen & SHAPE_BIT(member))
        shape_complain(fault, json, NULL, "each key once", "the key \"%s\" comes twice", name);
    reader->top.seen |= SHAPE_BIT(member);
    if (member == CATALOG)
        return read_catalog(json, import->profile, &reader->records.log, fault);
    if (member == RECORDS)
        return capture_read_records(json, import->profile, &reader->records, fault);
    if (member == COMPLETENESS)
        return read_completeness(json, import->profile, &reader->completeness, fault);

    uint64_t *value = &reader->top.values[member];
    bool valid;
    TRY(shape_read_value(json, import->profile, &members[member], value, &valid));
    if (!valid || (member == CAPTURE_ID && !is_capture_id(text_of(import->profile, *value))))
        shape_complain(fault, json, NULL, members[member].expected, "%s is not %s", name,
                       members[member].expected);
    return true;
}

static enum ptop_match match(const void *state) {
    const uint32_t seen = ((const struct reader *)state)->top.seen;
    /* Any one of these keys could be another format's too. */
    return seen & (seen - 1) ? PTOP_MATCH_SURE : seen ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

static bool check_version(const struct ptop_profile *profile, const struct reader *reader,
                          struct ptop_error *err) {
    const struct ptop_text version = text_of(profile, reader->top.values[VERSION]);
    if (ptop_text_is(version, "1.0"))
        return true;
    const char *expected = "schemaVersion \"1.0\"";
    const char *hint = "Record the capture as version 1.0, or get a newer ptop.";
    if (version.len)
        ptop_error_set(err, PTOP_E_INCOMPATIBLE, expected, hint,
                       "this is ProfileCapture version \"%.*s\"", PTOP_TEXT_ARG(version));
    else
        ptop_error_set(err, PTOP_E_INCOMPATIBLE, expected, hint,
                       "the capture does not give its version as a string");
    ptop_error_prepend(err, "/schemaVersion");
    return false;
}

static bool refuse(struct ptop_error *err, const char *path, const char *expected,
                   const char *cause, const char *name) {
    ptop_error_set(err, PTOP_E_INVALID, expected, SHAPE_HINT, "%s%s", cause, name);
    ptop_error_prepend(err, "%s", path);
    return false;
}

static bool check_shapes(const struct reader *reader, const struct ptop_error *foreign,
                         struct ptop_error *err) {
    for (enum member member = 0; member < MEMBER_COUNT; member++)
        if (!(reader->top.seen & SHAPE_BIT(member)))
            return refuse(err, "", "every required key", "the capture lacks the key ",
                          members[member].name.at);
    if (foreign)
        return refuse(err, foreign->path, "only the keys of ProfileCapture 1.0",
                      "the capture has the unknown key ", foreign->path + 1);
    for (enum member member = 0; member < MEMBER_COUNT; member++) {
        if (reader->faults[member].found) {
            *err = reader->faults[member].error;
            return false;
        }
    }
    return true;
}

static bool check_completeness(const struct ptop_completeness *told, uint32_t records,
                               struct ptop_error *err) {
    if (told->retained != records) {
        ptop_error_set(err, PTOP_E_INVALID, "retainedEventCount equal to the number of records",
                       SHAPE_HINT,
                       "retainedEventCount is %" PRIu64 ", but there are %" PRIu32 " records",
                       told->retained, records);
        ptop_error_prepend(err, "/completeness/retainedEventCount");
        return false;
    }
    if (told->status == PTOP_COMPLETE && (told->reason.i || told->dropped))
        return refuse(err, "/completeness", "no reason and no drops in a complete capture",
                      "a complete capture has ",
                      told->dropped ? "dropped events" : "an incompleteReason");
    if (told->status == PTOP_PARTIAL && !told->reason.i)
        return refuse(err, "/completeness/incompleteReason", "a reason in a partial capture",
                      "a partial capture lacks ", "incompleteReason");
    if (told->status == PTOP_OVERFLOW && !told->dropped)
        return refuse(err, "/completeness/droppedEventCount", "dropped events in an overflow",
                      "an overflow has ", "no dropped events");
    if (told->status == PTOP_OVERFLOW &&
        (!told->first_affected_frame || !told->last_affected_frame))
        return refuse(
            err, "/completeness", "both affected frame ids in an overflow", "an overflow lacks ",
            completeness_keys[told->first_affected_frame ? LAST_AFFECTED : FIRST_AFFECTED].name.at);
    return true;
}

static bool finish(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err) {
    struct reader *reader = state;
    struct ptop_profile *profile = import->profile;
    TRY(check_version(profile, reader, err) && check_shapes(reader, foreign, err) &&
        capture_check_records(profile, &reader->records, err));
    const uint64_t *told = reader->completeness.values;
    profile->completeness = (struct ptop_completeness){(enum ptop_status)(told[STATUS] - 1),
                                                       told[RETAINED],
                                                       told[DROPPED],
                                                       {(uint32_t)told[REASON]},
                                                       told[FIRST_AFFECTED],
                                                       told[LAST_AFFECTED]};
    TRY(check_completeness(&profile->completeness, reader->records.log.records.len, err));

    profile->format = "ProfileCapture";
    profile->format_version.i = (uint32_t)reader->top.values[VERSION];
    profile->frames = reader->records.frames;
    profile->phase_log = reader->records.log;
    reader->records.frames = (struct ptop_frames){0};
    reader->records.log = (struct ptop_phase_log){0};
    profile->phase_log.present = true;
    profile->phase_log.capture_id.i = (uint32_t)reader->top.values[CAPTURE_ID];
    profile->phase_log.frame_limit = reader->top.values[FRAME_LIMIT];
    profile->phase_log.event_limit = reader->top.values[EVENT_LIMIT];
    profile->parse_payload = ptop_payload_parse;
    return ptop_phases_unfold(profile, err);
}

static void release(void *state) {
    capture_records_free(&((struct reader *)state)->records);
}

const struct ptop_json_format ptop_capture_format = {
    sizeof(struct reader), claims, read_member, match, finish, release, NULL};
