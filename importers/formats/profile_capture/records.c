#include "importers/formats/profile_capture/records.h"

#include <inttypes.h>
#include <stdlib.h>

#include "importers/encoding/json/pattern.h"

enum key {
    KIND,
    SOURCE,
    FRAME_ID,
    PHASE,
    PARENT_SOURCE,
    PARENT_PHASE,
    START,
    END,
    DURATION,
    REASON
};
enum kind { KIND_PHASE = 1, KIND_SKIP };

/* The choices are in the order of enum ptop_phase_origin. */
#define SOURCE_KEY(name)                                   \
    SHAPE_KEY(name, SHAPE_CHOICE, "\"app\" or \"render\"", \
              {SHAPE_TEXT("app"), SHAPE_TEXT("render")})

static const struct shape_key keys[] = {
    [KIND] = SHAPE_KEY("kind", SHAPE_CHOICE, "\"phase\" or \"skip\"",
                       {SHAPE_TEXT("phase"), SHAPE_TEXT("skip")}),
    [SOURCE] = SOURCE_KEY("source"),
    [FRAME_ID] = SHAPE_POSITIVE_KEY("frameId"),
    [PHASE] = SHAPE_NAME_KEY("phase"),
    [PARENT_SOURCE] = SOURCE_KEY("parentSource"),
    [PARENT_PHASE] = SHAPE_NAME_KEY("parentPhase"),
    [START] = SHAPE_COUNT_KEY("startMicros"),
    [END] = SHAPE_COUNT_KEY("endMicros"),
    [DURATION] = SHAPE_COUNT_KEY("durationMicros"),
    [REASON] = SHAPE_NAME_KEY("reason"),
};

static void check_shape(const struct ptop_json *json, const struct shape_object *record,
                        struct shape_fault *fault) {
    const uint32_t common =
        SHAPE_BIT(KIND) | SHAPE_BIT(SOURCE) | SHAPE_BIT(FRAME_ID) | SHAPE_BIT(PHASE);
    const uint32_t phase = common | SHAPE_BIT(START) | SHAPE_BIT(END) | SHAPE_BIT(DURATION);
    const uint32_t skip = common | SHAPE_BIT(REASON);
    if (record->values[KIND] == KIND_PHASE)
        shape_check(json, keys, record, phase,
                    phase | SHAPE_BIT(PARENT_SOURCE) | SHAPE_BIT(PARENT_PHASE), fault);
    else if (record->values[KIND] == KIND_SKIP)
        shape_check(json, keys, record, skip, skip, fault);
    else
        shape_check(json, keys, record, common, UINT32_MAX, fault);
}

static enum capture_rule first_broken(const uint64_t *values, uint64_t previous_frame) {
    if (values[FRAME_ID] < previous_frame)
        return RULE_FRAME_ORDER;
    if (values[PARENT_PHASE] == values[PHASE])
        return RULE_PARENT_DIFFERS;
    if (values[PARENT_SOURCE] && !values[PARENT_PHASE])
        return RULE_PARENT_NAMED;
    if (values[END] < values[START])
        return RULE_END_AFTER_START;
    return values[DURATION] == values[END] - values[START] ? RULE_KEPT : RULE_DURATION;
}

static bool intern_phase(struct capture_records *records, const struct ptop_phase *phase,
                         ptop_phase_id *out, struct ptop_error *err) {
    _Static_assert(sizeof *phase == 16, "compared as bytes, so no padding");
    struct ptop_probe probe = {ptop_hash_bytes(phase, sizeof *phase), 0};
    while (ptop_index_next(&records->phase_index, &probe, &out->i))
        if (memcmp(&records->log.phases.at[out->i], phase, sizeof *phase) == 0)
            return true;
    out->i = records->log.phases.len;
    return PTOP_PUSH(&records->log.phases, err, *phase) &&
           ptop_index_add(&records->phase_index, probe.hash, out->i, err);
}

static bool identify(struct capture_records *records, const uint64_t *values, ptop_phase_id *out,
                     struct ptop_error *err) {
    const struct ptop_phase phase = {(enum ptop_phase_origin)values[SOURCE],
                                     (enum ptop_phase_origin)values[PARENT_SOURCE],
                                     {(uint32_t)values[PHASE]},
                                     {(uint32_t)values[PARENT_PHASE]}};
    return intern_phase(records, &phase, out, err);
}

static bool add_record(struct capture_records *records, const uint64_t *values, ptop_phase_id phase,
                       struct ptop_error *err) {
    struct ptop_frames *frames = &records->frames;
    const uint64_t previous_frame = frames->len ? frames->at[frames->len - 1].id : 0;
    records->broken = first_broken(values, previous_frame);
    records->broken_at = records->log.records.len;
    if (!frames->len || values[FRAME_ID] != previous_frame)
        TRY(PTOP_PUSH(
            frames, err,
            (struct ptop_frame){.id = values[FRAME_ID], .first_record = records->log.records.len}));
    frames->at[frames->len - 1].record_count++;
    return PTOP_PUSH(
        &records->log.records, err,
        (struct ptop_phase_record){
            (int64_t)values[START], (int64_t)values[DURATION], phase, {(uint32_t)values[REASON]}});
}

/* A good record, which stands for all that differ from it only in their numbers. */
struct model {
    struct ptop_json_pattern pattern;
    enum key hole_keys[PTOP_PATTERN_HOLES];
    struct shape_object record;
    ptop_phase_id phase;
    uint32_t follower; /* the model that came next the last time, since frames are alike */
};

struct reading {
    struct ptop_json *json;
    struct ptop_profile *profile;
    struct capture_records *records;
    struct shape_fault *fault;
    struct ptop_name_cache names;
    PTOP_ARRAY(struct model) models;
    uint32_t latest_model;
    int64_t credit; /* what the models have saved, less what trying them has cost */
};

enum { MOST_MODELS = 256, FIRST_CREDIT = 100000, CREDIT_PER_MATCH = 16 };

static bool is_wanted(const struct reading *reading) {
    return !reading->fault->found && reading->records->broken == RULE_KEPT;
}

static struct model *take_by_model(struct reading *reading, uint64_t *integers) {
    const uint32_t count = reading->models.len;
    if (!count || reading->credit < 0)
        return NULL;
    uint32_t *follower = &reading->models.at[reading->latest_model].follower;
    for (uint32_t tries = 0, i = *follower; tries < count; tries++, i = i + 1 < count ? i + 1 : 0) {
        if (ptop_json_take_pattern(reading->json, &reading->models.at[i].pattern, integers)) {
            reading->latest_model = *follower = i;
            reading->credit += CREDIT_PER_MATCH;
            return &reading->models.at[i];
        }
        reading->credit--;
    }
    return NULL;
}

/* A record at the edge of the window matches nothing, and must not become a model twice. */
static bool is_known(const struct reading *reading, const struct model *model) {
    for (uint32_t i = 0; i < reading->models.len; i++) {
        const struct model *known = &reading->models.at[i];
        if (known->phase.i == model->phase.i &&
            known->record.values[REASON] == model->record.values[REASON])
            return true;
    }
    return false;
}

static bool learn(struct reading *reading, struct ptop_text text, struct model *model) {
    if (reading->models.len == MOST_MODELS || reading->credit < 0 || is_known(reading, model) ||
        !ptop_json_pattern_make(text, &model->pattern))
        return true;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < model->pattern.hole_count; i++) {
        enum key key = KIND;
        while (key < REASON && !ptop_text_is(keys[key].name, model->pattern.holes[i].key))
            key++;
        /* A key came twice, and only its last value counts. */
        if (filled & SHAPE_BIT(key) || keys[key].type > SHAPE_POSITIVE)
            return true;
        filled |= SHAPE_BIT(key);
        model->hole_keys[i] = key;
    }
    model->follower = 0;
    return PTOP_PUSH(&reading->models, reading->json->err, *model);
}

static bool read_in_full(struct reading *reading) {
    struct ptop_json *json = reading->json;
    struct model model;
    if (ptop_json_peek(json) == PTOP_JSON_OBJECT)
        ptop_json_begin_raw(json);
    if (!shape_enter(json, PTOP_JSON_OBJECT, reading->fault))
        return !json->failed;
    TRY(shape_read_object(json, reading->profile, &reading->names, keys, PTOP_COUNT(keys),
                          &model.record, reading->fault));
    const struct ptop_text text = ptop_json_end_raw(json);
    check_shape(json, &model.record, reading->fault);
    return !is_wanted(reading) ||
           (identify(reading->records, model.record.values, &model.phase, json->err) &&
            add_record(reading->records, model.record.values, model.phase, json->err) &&
            learn(reading, text, &model));
}

static bool read_record(struct reading *reading) {
    uint64_t integers[PTOP_PATTERN_HOLES];
    struct model *model = is_wanted(reading) ? take_by_model(reading, integers) : NULL;
    if (!model)
        return read_in_full(reading);
    struct shape_object *record = &model->record;
    for (uint32_t i = 0; i < model->pattern.hole_count; i++)
        record->values[model->hole_keys[i]] = integers[i];
    if (record->values[FRAME_ID])
        return add_record(reading->records, record->values, model->phase, reading->json->err);
    record->invalid = SHAPE_BIT(FRAME_ID);
    check_shape(reading->json, record, reading->fault);
    return true;
}

bool capture_read_records(struct ptop_json *json, struct ptop_profile *profile,
                          struct capture_records *records, struct shape_fault *fault) {
    if (!shape_enter(json, PTOP_JSON_ARRAY, fault))
        return !json->failed;
    struct reading reading = {.json = json,
                              .profile = profile,
                              .records = records,
                              .fault = fault,
                              .credit = FIRST_CREDIT};
    bool ok = true;
    while (ok && ptop_json_next_item(json))
        ok = read_record(&reading);
    free(reading.models.at);
    return ok && !json->failed;
}

static bool list_catalog(const struct ptop_phase_log *log, struct ptop_map *listed,
                         struct ptop_error *err) {
    for (uint32_t source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++) {
        for (uint32_t i = 0; i < log->catalog[source].len; i++) {
            uint32_t *slot =
                ptop_map_slot(listed, ptop_pair(source, log->catalog[source].at[i].i), err);
            TRY(slot);
            *slot = true;
        }
    }
    return true;
}

static enum capture_rule broken_by_phase(const struct ptop_map *listed,
                                         const struct ptop_phase *phase) {
    if (!ptop_map_get(listed, ptop_pair(phase->source, phase->name.i)))
        return RULE_PHASE_LISTED;
    if (phase->parent_name.i &&
        !ptop_map_get(listed, ptop_pair(ptop_phase_parent_source(phase), phase->parent_name.i)))
        return RULE_PARENT_LISTED;
    return RULE_KEPT;
}

static bool refuse(const struct ptop_profile *profile, const struct ptop_phase_log *log,
                   enum capture_rule rule, uint32_t at, struct ptop_error *err) {
    static const struct {
        enum key key;
        const char *expected, *cause;
    } rules[] = {
        [RULE_FRAME_ORDER] = {FRAME_ID, "frame ids that never decrease",
                              "has a lower frameId than the record before it"},
        [RULE_PHASE_LISTED] = {PHASE, "a phase from its source's catalog",
                               "is not in the phase catalog of its source"},
        [RULE_PARENT_LISTED] = {PARENT_PHASE, "a parent from its source's catalog",
                                "names a parent that is not in the phase catalog"},
        [RULE_PARENT_DIFFERS] = {PARENT_PHASE, "a parentPhase that differs from phase",
                                 "names itself as its parent"},
        [RULE_PARENT_NAMED] = {PARENT_SOURCE, "parentPhase wherever there is parentSource",
                               "has a parentSource but no parentPhase"},
        [RULE_END_AFTER_START] = {END, "endMicros not before startMicros", "ends before it starts"},
        [RULE_DURATION] = {DURATION, "durationMicros equal to endMicros minus startMicros",
                           "has a duration that is not its end minus its start"},
    };
    const struct ptop_phase *phase = &log->phases.at[log->records.at[at].phase.i];
    ptop_error_set(err, PTOP_E_INVALID, rules[rule].expected, SHAPE_HINT, "\"%.200s\" %s",
                   ptop_string(profile, phase->name), rules[rule].cause);
    ptop_error_prepend(err, "/records/%" PRIu32 "/%s", at, keys[rules[rule].key].name.at);
    return false;
}

bool capture_check_records(const struct ptop_profile *profile,
                           const struct capture_records *records, struct ptop_error *err) {
    const struct ptop_phase_log *log = &records->log;
    struct ptop_map listed = {0};
    const bool ok = list_catalog(log, &listed, err);
    /* Phases are in order of first appearance, so the first bad one has the first bad record. */
    enum capture_rule rule = RULE_KEPT;
    uint32_t phase = 0;
    while (ok && phase < log->phases.len &&
           !(rule = broken_by_phase(&listed, &log->phases.at[phase])))
        phase++;
    ptop_map_free(&listed);
    TRY(ok);

    uint32_t at = 0;
    while (rule && log->records.at[at].phase.i != phase)
        at++;
    if (records->broken && (!rule || (at == records->broken_at && records->broken < rule)))
        return refuse(profile, log, records->broken, records->broken_at, err);
    return !rule || refuse(profile, log, rule, at, err);
}

void capture_records_free(struct capture_records *records) {
    ptop_phase_log_free(&records->log);
    free(records->frames.at);
    ptop_index_free(&records->phase_index);
}
