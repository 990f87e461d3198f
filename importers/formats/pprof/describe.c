#include "importers/formats/pprof/describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "core/model/builder.h"
#include "core/model/facts.h"
#include "importers/formats/aggregates.h"
#include "importers/formats/pprof/units.h"

enum { MOST_SAMPLE_TYPES = 4096, MOST_FACTS = 64 };

struct value_type {
    struct ptop_text type, unit;
};

static bool read_value_type(const struct ptop_pprof_file *file, struct ptop_text message,
                            struct value_type *out, struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    ptop_protobuf_read_numbers(message, &field);
    return ptop_pprof_string(file, field.of[PTOP_PPROF_VALUE_TYPE_TYPE], message, &out->type,
                             err) &&
           ptop_pprof_string(file, field.of[PTOP_PPROF_VALUE_TYPE_UNIT], message, &out->unit, err);
}

static enum ptop_unit unit_of(const struct value_type *column) {
    if (ptop_text_is(column->unit, "samples"))
        return PTOP_UNIT_SAMPLES;
    const bool counts_samples =
        ptop_text_is(column->type, "samples") || ptop_text_is(column->type, "sample");
    return counts_samples && ptop_text_is(column->unit, "count")
               ? PTOP_UNIT_SAMPLES
               : ptop_pprof_unit_named(column->unit).unit;
}

/* In nanoseconds or bytes, if it is a time or a size. 0 if it is out of range. */
static uint64_t period_of(const struct ptop_pprof_file *file, const struct value_type *period) {
    uint64_t every;
    return __builtin_mul_overflow(file->numbers[PTOP_PPROF_PROFILE_PERIOD],
                                  (uint64_t)ptop_pprof_unit_named(period->unit).factor, &every) ||
                   every > INT64_MAX
               ? 0
               : every;
}

/* Two columns may have one type, as "cpu" in samples and in nanoseconds. */
static bool add_measure(struct ptop_profile *profile, const struct value_type *column,
                        struct ptop_measure measure, struct ptop_error *err) {
    const struct ptop_text type = column->type.len ? column->type : ptop_text_of("value");
    const uint32_t row = profile->measures.len;
    char name[256];
    snprintf(name, sizeof name, "%.*s", PTOP_TEXT_ARG(type));
    for (uint32_t attempt = row + 1; profile->measures.len == row; attempt++) {
        ptop_measure_id id;
        TRY(ptop_intern_measure(profile, name, measure, &id, err));
        snprintf(name, sizeof name, "%.*s-%" PRIu32, PTOP_TEXT_ARG(type), attempt);
    }
    if (measure.unit != PTOP_UNIT_COUNT || ptop_text_is(column->unit, "count") ||
        profile->facts.len >= MOST_FACTS)
        return true;
    snprintf(name, sizeof name, "Unit of %s", ptop_string(profile, profile->measures.at[row].name));
    return ptop_add_fact(profile, name, column->unit, err);
}

static bool add_measures(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                         const struct value_type *period, double **factors,
                         struct ptop_error *err) {
    const struct ptop_pprof_table *types = &file->tables[PTOP_PPROF_PROFILE_SAMPLE_TYPE];
    if (types->rows.len > MOST_SAMPLE_TYPES)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 4,096 sample types",
                         "Check the program that wrote the profile.",
                         "the pprof profile has too many sample types");
    struct ptop_text wanted;
    TRY(ptop_pprof_string(file, file->numbers[PTOP_PPROF_PROFILE_DEFAULT_SAMPLE_TYPE],
                          ptop_buffer_text(&file->bytes), &wanted, err));
    TRY(PTOP_NEW(*factors, types->rows.len, err));
    const uint64_t every = period_of(file, period);
    const bool is_periodic = unit_of(period) == PTOP_UNIT_NANOSECONDS;
    for (uint32_t i = 0; i < types->rows.len; i++) {
        struct value_type column;
        TRY(read_value_type(file, types->rows.at[i], &column, err));
        struct ptop_measure measure = {.unit = unit_of(&column)};
        (*factors)[i] = ptop_pprof_unit_named(column.unit).factor;
        if (every == 1 && unit_of(period) == PTOP_UNIT_BYTES &&
            measure.unit != PTOP_UNIT_NANOSECONDS)
            measure.method = PTOP_EXACT;
        if (is_periodic &&
            (measure.unit == PTOP_UNIT_SAMPLES ||
             (measure.unit == PTOP_UNIT_NANOSECONDS && ptop_text_equal(column.type, period->type))))
            measure.interval = (int64_t)every;
        TRY(add_measure(profile, &column, measure, err));
        const bool is_wanted = wanted.len && ptop_text_equal(column.type, wanted);
        if (profile->default_measure.i == PTOP_NO_ROW && (is_wanted || i + 1 == types->rows.len))
            profile->default_measure.i = i;
    }
    return true;
}

static bool add_times(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                      const struct value_type *period, struct ptop_error *err) {
    const uint64_t duration = file->numbers[PTOP_PPROF_PROFILE_DURATION_NANOS];
    const uint64_t every = period_of(file, period);
    const time_t start = (time_t)(file->numbers[PTOP_PPROF_PROFILE_TIME_NANOS] / PTOP_NS_PER_S);
    char text[256];
    struct tm date;
    if (start && gmtime_r(&start, &date) &&
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &date))
        TRY(ptop_add_fact(profile, "Recorded", ptop_text_of(text), err));
    TRY(!duration || ptop_state_duration(profile, duration, err));
    const struct ptop_text unit =
        unit_of(period) == PTOP_UNIT_BYTES ? ptop_text_of("bytes") : period->unit;
    snprintf(text, sizeof text, "%" PRIu64 " %.*s", every, PTOP_TEXT_ARG(unit));
    return every <= 1 || unit_of(period) == PTOP_UNIT_NANOSECONDS ||
           ptop_add_fact(profile, PTOP_PERIOD_FACT, ptop_text_of(text), err);
}

static bool add_comments(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                         struct ptop_error *err) {
    const struct ptop_pprof_table *comments = &file->tables[PTOP_PPROF_PROFILE_COMMENT];
    for (uint32_t i = 0; i < comments->rows.len; i++) {
        struct ptop_text rest = comments->rows.at[i], text;
        for (uint64_t index; ptop_protobuf_take_varint(&rest, &index) == PTOP_WIRE_OK;)
            TRY(ptop_pprof_string(file, index, comments->rows.at[i], &text, err) &&
                (profile->facts.len >= MOST_FACTS || ptop_add_fact(profile, "Comment", text, err)));
    }
    return true;
}

bool ptop_pprof_describe(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                         double **factors, struct ptop_error *err) {
    const struct ptop_pprof_table *periods = &file->tables[PTOP_PPROF_PROFILE_PERIOD_TYPE];
    struct value_type period = {{"", 0}, {"", 0}};
    profile->format = "pprof";
    return (!periods->rows.len || read_value_type(file, periods->rows.at[0], &period, err)) &&
           add_times(file, profile, &period, err) &&
           add_measures(file, profile, &period, factors, err) && add_comments(file, profile, err);
}
