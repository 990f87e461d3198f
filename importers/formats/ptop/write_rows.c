#include "importers/formats/ptop/write_rows.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "importers/formats/ptop/program_rows.h"

#define PUT_ROW(out, TABLE, row) \
    (native_output_prepare(out, TABLE) && native_output_add(out, &(row), sizeof(row)))
/* The cells are listed in the order of tables.h. */
#define PUT(out, TABLE, name, ...)                                                  \
    (native_output_prepare(out, TABLE) &&                                           \
     (*(struct name##_row *)native_output_rows(out, 1, sizeof(struct name##_row)) = \
          (struct name##_row){__VA_ARGS__},                                         \
      true))

/* Visits the rows of a table that are not in the file yet. Row 0 never is, where it means none. */
#define EACH_NEW(i, count, first, len) \
    for (uint32_t i = PTOP_MAX(count, first); i < (len); (count) = ++i)

struct real {
    uint64_t whole, bits;
};

static struct real real_of(double value, double largest) {
    struct real real = {0};
    if (fabs(value) <= 0x1p53 && (double)(int64_t)value == value) {
        real.whole = (uint64_t)(int64_t)value;
    } else if (!isnan(value)) {
        value = PTOP_MAX(-largest, PTOP_MIN(value, largest));
        memcpy(&real.bits, &value, sizeof value);
    }
    return real;
}

static uint64_t plus_one(uint32_t row) {
    return row == PTOP_NO_ROW ? 0 : (uint64_t)row + 1;
}

static bool write_symbols(struct native_output *out, const struct ptop_profile *profile,
                          uint32_t *rows) {
    EACH_NEW(i, rows[TABLE_STRINGS], 1, profile->strings.texts.len) {
        struct string_row row;
        TRY(native_output_prepare(out, TABLE_STRINGS) &&
            native_output_keep(out, profile->strings.texts.at[i], &row.text) &&
            native_output_add(out, &row, sizeof row));
    }
    EACH_NEW(i, rows[TABLE_CATEGORIES], 1, profile->categories.len) {
        const struct ptop_category *it = &profile->categories.at[i];
        TRY(PUT(out, TABLE_CATEGORIES, category, it->name.i, it->color));
    }
    EACH_NEW(i, rows[TABLE_LIBRARIES], 1, profile->libraries.len) {
        const struct ptop_library *it = &profile->libraries.at[i];
        TRY(PUT(out, TABLE_LIBRARIES, library, it->name.i, it->path.i, it->debug_name.i,
                it->breakpad_id.i, it->build_id.i));
    }
    EACH_NEW(i, rows[TABLE_RESOURCES], 1, profile->resources.len) {
        const struct ptop_resource *it = &profile->resources.at[i];
        TRY(PUT(out, TABLE_RESOURCES, resource, it->name.i, it->type));
    }
    EACH_NEW(i, rows[TABLE_FUNCTIONS], 1, profile->functions.len) {
        const struct ptop_function *it = &profile->functions.at[i];
        TRY(PUT(out, TABLE_FUNCTIONS, function, it->name.i, it->file.i, it->file_identity.i,
                it->resource.i, it->line, it->column, it->flags & ~(uint32_t)PTOP_FUNCTION_MADE));
    }
    /* A location that is not in the file yet goes there with its new name. */
    EACH_NEW(i, rows[TABLE_RENAMES], 0, profile->renamed.len) {
        const uint32_t row = profile->renamed.at[i].i;
        const struct ptop_location *it = &profile->locations.at[row];
        TRY(row >= rows[TABLE_LOCATIONS] ||
            PUT(out, TABLE_RENAMES, rename, row, it->function.i, it->category.i));
    }
    EACH_NEW(i, rows[TABLE_LOCATIONS], 1, profile->locations.len) {
        const struct ptop_location *it = &profile->locations.at[i];
        TRY(PUT(out, TABLE_LOCATIONS, location, it->function.i, it->address, it->library.i,
                it->line, it->category.i, it->flags));
    }
    return true;
}

static bool write_state(struct native_output *out, const struct ptop_profile *profile,
                        struct written *written) {
    EACH_NEW(i, written->rows[TABLE_MEASURES], 0, profile->measures.len) {
        const struct ptop_measure *it = &profile->measures.at[i];
        if (i == MOST_MEASURES)
            return PTOP_FAIL(out->err, PTOP_E_LIMIT, "at most 4,096 measures",
                             "Keep fewer measures.", "the capture has too many measures");
        TRY(PUT(out, TABLE_MEASURES, measure, it->name.i, it->unit, it->kind,
                (uint64_t)it->interval, plus_one(it->method)));
    }
    const struct state_row state = {
        .status = profile->completeness.status,
        .dropped = PTOP_MIN(profile->completeness.dropped, INT64_MAX),
        .reason = profile->completeness.reason.i,
        .first_affected_frame = profile->completeness.first_affected_frame,
        .last_affected_frame = profile->completeness.last_affected_frame,
        .default_category = profile->default_category.i,
        .default_measure_plus_one = plus_one(profile->default_measure.i),
        .has_phase_log = profile->phase_log.present,
        .capture_id = profile->phase_log.capture_id.i,
        .frame_limit = PTOP_MIN(profile->phase_log.frame_limit, INT64_MAX),
        .event_limit = PTOP_MIN(profile->phase_log.event_limit, INT64_MAX),
    };
    TRY(memcmp(&state, &written->state, sizeof state) == 0 || PUT_ROW(out, TABLE_STATE, state));
    written->state = state;
    return true;
}

static bool write_notes(struct native_output *out, const struct ptop_profile *profile,
                        struct written *written) {
    TRY(PTOP_RESERVE(&written->facts, profile->facts.len, out->err));
    for (uint32_t i = 0; i < profile->facts.len; i++) {
        const struct fact_row row = {i, profile->facts.at[i].label.i, profile->facts.at[i].value.i};
        if (i >= written->facts.len || memcmp(&row, &written->facts.at[i], sizeof row) != 0)
            TRY(PUT_ROW(out, TABLE_FACTS, row));
        written->facts.at[i] = row;
    }
    written->facts.len = profile->facts.len;
    EACH_NEW(i, written->rows[TABLE_WARNINGS], 0, profile->warnings.len) {
        TRY(PUT(out, TABLE_WARNINGS, warning, profile->warnings.at[i].i));
    }
    return true;
}

static bool write_stacks(struct native_output *out, const struct ptop_profile *profile,
                         uint32_t *rows) {
    const struct ptop_stacks *stacks = &profile->stacks;
    EACH_NEW(i, rows[TABLE_LABELS], 1, profile->labels.len) {
        const struct ptop_label *it = &profile->labels.at[i];
        TRY(PUT(out, TABLE_LABELS, label, it->rest.i, it->key.i, it->value.i, it->unit.i,
                it->flags));
    }
    EACH_NEW(i, rows[TABLE_STACKS], 1, stacks->len) {
        const uint32_t parent = stacks->parent[i].i;
        ptop_category_id usual = profile->locations.at[stacks->location[i].i].category;
        if (!usual.i)
            usual = parent ? stacks->category[parent] : profile->default_category;
        TRY(PUT(out, TABLE_STACKS, stack, stacks->location[i].i, i - parent,
                stacks->category[i].i == usual.i ? 0 : stacks->category[i].i,
                ptop_stack_labels(profile, (ptop_stack_id){i}).i));
    }
    return true;
}

static bool write_payload_keys(struct native_output *out, const struct ptop_profile *profile,
                               struct written *written) {
    EACH_NEW(i, written->rows[TABLE_FIELDS], 0, profile->field_schemas.len) {
        const struct ptop_field_schema *it = &profile->field_schemas.at[i];
        TRY(PUT(out, TABLE_FIELDS, field, it->payload_type.i, it->key.i, it->label.i, it->format));
    }
    for (uint32_t l = 0; l < profile->payload_strings.len; l++) {
        TRY(l < written->lists.len ||
            PTOP_PUSH(&written->lists, out->err, (struct written_list){0}));
        const struct ptop_string_list *list = &profile->payload_strings.at[l];
        struct written_list *done = &written->lists.at[l];
        if (list->len && !done->number_plus_one)
            done->number_plus_one = ++written->list_count;
        EACH_NEW(i, done->entries, 0, list->len) {
            TRY(PUT(out, TABLE_LIST_ENTRIES, list_entry, list->at[i].i, done->number_plus_one - 1));
        }
    }
    return true;
}

static bool write_threads(struct native_output *out, const struct ptop_profile *profile,
                          struct written *written) {
    TRY(PTOP_RESERVE(&written->threads, profile->threads.len, out->err));
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct ptop_thread *it = &profile->threads.at[i];
        struct thread_row row = {i, it->pid.i,           it->tid.i, it->name.i, it->process_name.i,
                                 0, it->process_plus_one};
        if (it->payload_strings < written->lists.len)
            row.list_plus_one = written->lists.at[it->payload_strings].number_plus_one;
        if (i >= written->threads.len || memcmp(&row, &written->threads.at[i], sizeof row) != 0)
            TRY(PUT_ROW(out, TABLE_THREADS, row));
        written->threads.at[i] = row;
    }
    written->threads.len = profile->threads.len;
    return true;
}

static bool write_frames(struct native_output *out, const struct ptop_profile *profile,
                         struct written *written) {
    const struct ptop_phase_log *log = &profile->phase_log;
    for (unsigned source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT; source++) {
        EACH_NEW(i, written->catalog[source], 0, log->catalog[source].len) {
            TRY(PUT(out, TABLE_CATALOG, catalog, log->catalog[source].at[i].i, source));
        }
    }
    EACH_NEW(i, written->rows[TABLE_PHASES], 0, log->phases.len) {
        const struct ptop_phase *it = &log->phases.at[i];
        TRY(PUT(out, TABLE_PHASES, phase, it->name.i, it->source, it->parent_name.i,
                it->parent_source));
    }
    EACH_NEW(i, written->rows[TABLE_RECORDS], 0, log->records.len) {
        const struct ptop_phase_record *it = &log->records.at[i];
        TRY(PUT(out, TABLE_RECORDS, record, (uint64_t)it->start_us, (uint64_t)it->duration_us,
                it->phase.i, it->skip_reason.i));
    }
    EACH_NEW(i, written->rows[TABLE_FRAMES], 0, profile->frames.len) {
        const struct ptop_frame *it = &profile->frames.at[i];
        TRY(PUT(out, TABLE_FRAMES, frame, it->id, (uint64_t)it->time.start,
                (uint64_t)ptop_range_length(it->time), (uint64_t)it->duration, it->first_record,
                it->record_count, it->thread_plus_one));
    }
    return true;
}

/* Gives the first unwritten row of a list of events, and counts all `len` of them as written.
 * A list is known by its thread or counter, and by its measure or one of these. */
enum { OF_MARKERS = MOST_MEASURES, OF_COUNTER };
static bool claim(struct native_output *out, struct written *written, uint32_t owner,
                  uint32_t which, uint32_t len, uint32_t *first) {
    *first = 0;
    if (len == 0)
        return true;
    uint32_t *count = ptop_map_slot(&written->events, ptop_pair(owner, which), out->err);
    TRY(count);
    *first = *count;
    *count = len;
    return true;
}

static bool write_samples(struct native_output *out, uint32_t thread,
                          const struct ptop_series *series, uint32_t first) {
    for (uint32_t i = first; i < series->len; i++) {
        const struct real weight = real_of(ptop_sample_weight(series, i), DBL_MAX);
        const struct real cpu = real_of(series->cpu ? series->cpu[i] : 0, FLT_MAX);
        const double variance = ptop_stated_variance(series, i);
        uint64_t variance_bits;
        memcpy(&variance_bits, &variance, sizeof variance);
        TRY(PUT(out, TABLE_SAMPLES, sample, (uint64_t)series->time[i], thread, series->measure.i,
                series->stack[i].i, weight.whole, weight.bits, cpu.whole, cpu.bits, variance_bits));
    }
    return true;
}

static bool write_spans(struct native_output *out, uint32_t thread,
                        const struct ptop_series *series, uint32_t first, uint64_t emptied_frames) {
    const struct ptop_series it = *series; /* a copy, which no store to a row can change */
    for (uint32_t i = first; i < it.len;) {
        TRY(native_output_prepare(out, TABLE_SPANS));
        const uint32_t end = i + PTOP_MIN(it.len - i, out->room);
        for (struct span_row *row = native_output_rows(out, end - i, sizeof *row); i < end; i++) {
            const uint64_t frame = it.frame ? plus_one(it.frame[i].i) : 0;
            *row++ = (struct span_row){(uint64_t)it.time[i],
                                       thread,
                                       it.measure.i,
                                       it.stack[i].i,
                                       (uint64_t)PTOP_MAX(it.duration[i], 0),
                                       it.has_parent[i],
                                       frame ? emptied_frames + frame : 0};
        }
    }
    return true;
}

static bool write_series(struct native_output *out, const struct ptop_profile *profile,
                         struct written *written, enum ptop_event_kind kind) {
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        for (uint32_t s = 0, first; s < profile->threads.at[t].series.len; s++) {
            const struct ptop_series *series = &profile->threads.at[t].series.at[s];
            if (profile->measures.at[series->measure.i].kind != kind)
                continue;
            TRY(claim(out, written, t, series->measure.i, series->len, &first));
            TRY(kind == PTOP_SAMPLES ? write_samples(out, t, series, first)
                                     : write_spans(out, t, series, first, written->emptied_frames));
        }
    }
    return true;
}

static bool write_marker(struct native_output *out, const struct ptop_profile *profile,
                         uint32_t thread, const struct ptop_marker *marker) {
    struct marker_row row = {.start = (uint64_t)marker->time.start,
                             .thread = thread,
                             .length = (uint64_t)marker->time.end - (uint64_t)marker->time.start,
                             .name = marker->name.i,
                             .category = marker->category.i,
                             .kind = marker->kind};
    const char *payloads = profile->payloads.at;
    return native_output_prepare(out, TABLE_MARKERS) &&
           native_output_keep(out, ptop_text_of(payloads + marker->payload.i), &row.payload) &&
           native_output_keep(out, ptop_text_of(payloads + marker->closing_payload.i),
                              &row.closing_payload) &&
           native_output_add(out, &row, sizeof row);
}

static bool write_markers(struct native_output *out, const struct ptop_profile *profile,
                          struct written *written) {
    for (uint32_t t = 0, i; t < profile->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[t];
        TRY(claim(out, written, t, OF_MARKERS, thread->markers.len, &i));
        for (; i < thread->markers.len; i++)
            TRY(write_marker(out, profile, t, &thread->markers.at[i]));
    }
    return true;
}

static bool write_counters(struct native_output *out, const struct ptop_profile *profile,
                           struct written *written) {
    EACH_NEW(i, written->rows[TABLE_COUNTERS], 0, profile->counters.len) {
        const struct ptop_counter *it = &profile->counters.at[i];
        TRY(PUT(out, TABLE_COUNTERS, counter, it->name.i, it->description.i, it->pid.i, it->unit));
    }
    for (uint32_t c = 0, i; c < profile->counters.len; c++) {
        const struct ptop_counter *counter = &profile->counters.at[c];
        TRY(claim(out, written, c, OF_COUNTER, counter->len, &i));
        for (; i < counter->len; i++) {
            const struct real value = real_of(counter->value[i], DBL_MAX);
            TRY(PUT(out, TABLE_READINGS, reading, (uint64_t)counter->time[i], c, value.whole,
                    value.bits));
        }
    }
    return true;
}

bool native_write_rows(struct native_output *out, const struct ptop_profile *profile,
                       struct written *written) {
    return write_symbols(out, profile, written->rows) &&
           native_write_code(out, &profile->code, written) && write_state(out, profile, written) &&
           write_notes(out, profile, written) && write_stacks(out, profile, written->rows) &&
           write_payload_keys(out, profile, written) &&
           native_write_processes(out, profile, written) && write_threads(out, profile, written) &&
           write_frames(out, profile, written) &&
           write_series(out, profile, written, PTOP_SAMPLES) &&
           write_series(out, profile, written, PTOP_SPANS) &&
           write_markers(out, profile, written) && write_counters(out, profile, written);
}

void native_written_free(struct written *written) {
    ptop_map_free(&written->events);
    free(written->lists.at);
    free(written->processes.at);
    free(written->threads.at);
    free(written->facts.at);
}
