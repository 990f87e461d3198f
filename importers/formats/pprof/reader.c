#include "importers/formats/pprof/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/aggregates.h"
#include "importers/formats/pprof/describe.h"
#include "importers/formats/pprof/places.h"
#include "importers/formats/pprof/prune.h"
#include "importers/formats/pprof/thread_labels.h"
#include "importers/symbols/origin.h"

struct numbers {
    uint64_t *at;
    uint32_t len, cap;
};

/* What the label at one position of a sample came to. */
struct recent_label {
    struct ptop_text message;
    ptop_labels_id before, after;
    enum thread_part part;
};

struct reader {
    struct ptop_pprof_file file;
    struct ptop_profile *profile;
    struct ptop_pprof_places places;
    struct ptop_index threads;
    double *factors;  /* by measure */
    bool *is_dropped; /* by function; may be NULL */

    /* Samples mostly repeat the labels of the one before. */
    PTOP_ARRAY(struct recent_label) recent;

    /* Of the sample being read. */
    struct numbers locations, values;
    ptop_string_id thread[THREAD_PARTS];
    ptop_labels_id labels;
};

static bool fail_as_damaged(const struct reader *reader, struct ptop_text place,
                            struct ptop_error *err) {
    return PTOP_PPROF_FAIL(&reader->file, place, err, "a sample of the pprof profile is damaged");
}

static bool parse_label(struct reader *reader, struct ptop_text message, struct recent_label *out,
                        struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    struct ptop_text key, value, unit;
    TRY(ptop_protobuf_read_numbers(message, &field) || fail_as_damaged(reader, message, err));
    TRY(ptop_pprof_string(&reader->file, field.of[PTOP_PPROF_LABEL_KEY], message, &key, err) &&
        ptop_pprof_string(&reader->file, field.of[PTOP_PPROF_LABEL_STR], message, &value, err) &&
        ptop_pprof_string(&reader->file, field.of[PTOP_PPROF_LABEL_NUM_UNIT], message, &unit, err));
    const enum thread_part part = thread_part_named(key);
    struct ptop_label label = {.rest = reader->labels};
    *out = (struct recent_label){message, reader->labels, reader->labels, THREAD_PARTS};
    char number[sizeof "-9223372036854775808"];
    if (!value.len && (part <= TID || field.of[PTOP_PPROF_LABEL_NUM] || unit.len)) {
        snprintf(number, sizeof number, "%" PRId64, (int64_t)field.of[PTOP_PPROF_LABEL_NUM]);
        value = ptop_text_of(number);
        label.flags = PTOP_LABEL_IS_NUMBER;
        TRY(ptop_intern_string(reader->profile, unit, &label.unit, err));
    }
    /* As in pprof itself, a label without a value is no label. */
    if (!key.len || !value.len)
        return true;
    TRY(ptop_intern_string(reader->profile, key, &label.key, err) &&
        ptop_intern_string(reader->profile, value, &label.value, err));
    out->part = part;
    return ptop_intern_label(reader->profile, &label, &out->after, err);
}

static bool read_label(struct reader *reader, struct ptop_text message, uint32_t position,
                       struct ptop_error *err) {
    const bool is_new = position == reader->recent.len;
    TRY(!is_new || PTOP_PUSH(&reader->recent, err, (struct recent_label){0}));
    struct recent_label *label = &reader->recent.at[position];
    if (is_new || label->before.i != reader->labels.i || !ptop_text_equal(label->message, message))
        TRY(parse_label(reader, message, label, err));
    reader->labels = label->after;
    if (label->part != THREAD_PARTS)
        reader->thread[label->part] = reader->profile->labels.at[label->after.i].value;
    return true;
}

/* One that is not packed reads like a pack of one. */
static bool read_packed(const struct reader *reader, struct ptop_text rest, struct numbers *out,
                        struct ptop_error *err) {
    for (uint64_t value; rest.len;) {
        TRY(ptop_protobuf_take_varint(&rest, &value) == PTOP_WIRE_OK ||
            fail_as_damaged(reader, rest, err));
        TRY(PTOP_PUSH(out, err, value));
    }
    return true;
}

static bool find_thread(struct reader *reader, ptop_thread_id *out, struct ptop_error *err) {
    ptop_string_id *part = reader->thread;
    if (!part[TID].i && !part[THREAD_NAME].i)
        TRY(ptop_intern_string(reader->profile, ptop_text_of(PTOP_ALL_THREADS), &part[THREAD_NAME],
                               err));
    struct ptop_probe probe = {ptop_hash_bytes(part, sizeof reader->thread), 0};
    while (ptop_index_next(&reader->threads, &probe, &out->i)) {
        const struct ptop_thread *known = &reader->profile->threads.at[out->i];
        if (known->pid.i == part[PID].i && known->tid.i == part[TID].i &&
            known->name.i == part[THREAD_NAME].i && known->process_name.i == part[PROCESS_NAME].i)
            return true;
    }
    TRY(ptop_add_thread(reader->profile, out, err));
    struct ptop_thread *thread = &reader->profile->threads.at[out->i];
    thread->pid = part[PID];
    thread->tid = part[TID];
    thread->name = part[THREAD_NAME];
    thread->process_name = part[PROCESS_NAME];
    return ptop_index_add(&reader->threads, probe.hash, out->i, err);
}

static bool is_dropped(const struct reader *reader, ptop_location_id call) {
    return reader->is_dropped &&
           reader->is_dropped[reader->profile->locations.at[call.i].function.i];
}

/* A dropped function takes all that it called with it, unless nothing has been kept above it. */
static bool find_stack(struct reader *reader, struct ptop_text sample, ptop_stack_id *out,
                       struct ptop_error *err) {
    const struct ptop_pprof_places *places = &reader->places;
    bool has_kept = false;
    for (uint32_t i = reader->locations.len, row; i-- > 0;) {
        TRY(ptop_pprof_row(&reader->file, PTOP_PPROF_PROFILE_LOCATION, reader->locations.at[i],
                           sample, &row, err));
        const uint32_t first = row ? places->end[row - 1] : 0, end = places->end[row];
        uint32_t cut = end;
        while (cut > first && !is_dropped(reader, places->calls.at[cut - 1]))
            cut--;
        for (uint32_t call = end, last = cut == end && !has_kept ? first : cut; call > last;)
            TRY(ptop_intern_stack(reader->profile, *out, places->calls.at[--call], out, err));
        if (cut > first && has_kept)
            break;
        has_kept |= cut == first;
    }
    return true;
}

static bool read_sample(struct reader *reader, struct ptop_text message, struct ptop_error *err) {
    struct ptop_profile *profile = reader->profile;
    reader->locations.len = reader->values.len = reader->labels.i = 0;
    memset(reader->thread, 0, sizeof reader->thread);
    struct ptop_protobuf_field field;
    uint32_t labels = 0;
    for (struct ptop_text rest = message;
         ptop_protobuf_take_field(&rest, &field) == PTOP_WIRE_OK;) {
        if (field.number == PTOP_PPROF_SAMPLE_LOCATION_ID)
            TRY(read_packed(reader, field.bytes, &reader->locations, err));
        else if (field.number == PTOP_PPROF_SAMPLE_VALUE)
            TRY(read_packed(reader, field.bytes, &reader->values, err));
        else if (field.number == PTOP_PPROF_SAMPLE_LABEL)
            TRY(read_label(reader, field.bytes, labels++, err));
    }
    if (reader->values.len != profile->measures.len)
        return PTOP_PPROF_FAIL(&reader->file, message, err,
                               "a sample's values number %" PRIu32
                               ", and the pprof profile's sample types %" PRIu32,
                               reader->values.len, profile->measures.len);
    ptop_thread_id thread;
    struct ptop_sample sample = {0};
    TRY(find_thread(reader, &thread, err) && find_stack(reader, message, &sample.stack, err) &&
        ptop_label_stack(profile, reader->labels, &sample.stack, err));
    for (ptop_measure_id measure = {0}; measure.i < reader->values.len; measure.i++) {
        struct ptop_series *series;
        sample.weight = (double)(int64_t)reader->values.at[measure.i] * reader->factors[measure.i];
        /* A default measure that is all 0 must not give way to another. */
        if (sample.weight != 0 || measure.i == profile->default_measure.i)
            TRY(ptop_intern_series(profile, thread, measure, &series, err) &&
                ptop_series_add_sample(series, &sample, err));
    }
    return true;
}

static bool read_pprof(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    struct reader reader = {.profile = import->profile};
    bool ok = ptop_pprof_file_read(&reader.file, in, err) &&
              ptop_pprof_describe(&reader.file, reader.profile, &reader.factors, err) &&
              ptop_pprof_read_places(&reader.file, reader.profile, &reader.places, err) &&
              ptop_pprof_find_dropped(&reader.file, reader.profile, &reader.is_dropped, err);
    struct ptop_text rest = ptop_buffer_text(&reader.file.bytes), sample;
    while (ok && ptop_protobuf_next_message(&rest, PTOP_PPROF_PROFILE_SAMPLE, &sample))
        ok = read_sample(&reader, sample, err);
    ok = ok && ptop_aggregates_count(reader.profile, err);
    free(reader.factors);
    free(reader.is_dropped);
    ptop_pprof_file_free(&reader.file);
    ptop_pprof_places_free(&reader.places);
    ptop_index_free(&reader.threads);
    free(reader.recent.at);
    free(reader.locations.at);
    free(reader.values.at);
    return ok;
}

const struct ptop_importer ptop_pprof_importer = {ptop_pprof_sniff, read_pprof};
