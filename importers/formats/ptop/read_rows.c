#include "importers/formats/ptop/read_rows.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/recording/late_names.h"
#include "importers/formats/ptop/program_rows.h"
#include "importers/formats/ptop/read_cells.h"

/* For a cell that has been checked and renumbered. */
#define ID(cell) \
    { (uint32_t)(cell) }
#define CATEGORY(cell) \
    { (uint16_t)(cell) }

/* A later version may know more values of an enumeration. */
#define KNOWN(type, value, last, otherwise) ((value) <= (last) ? (enum type)(value) : (otherwise))

static const uint64_t latest_microsecond = UINT64_C(1) << 53;
static const double largest_weight = 1e120; /* so that sums, and their squares, stay finite */

static bool require(struct native_rows *self, bool holds, const char *column) {
    return holds || NATIVE_IMPOSSIBLE(self, column);
}

static bool number(struct native_rows *self, enum cell_type type, uint32_t id) {
    return PTOP_PUSH(&self->ids[type], self->err, id);
}

static bool read_real(uint64_t whole, uint64_t bits, double largest, double *out) {
    memcpy(out, &bits, sizeof *out);
    *out += (double)(int64_t)whole;
    return fabs(*out) <= largest;
}

static bool read_string(struct native_rows *self, const struct string_row *row) {
    ptop_string_id id;
    return ptop_intern_string(self->profile, native_block_text(&self->block, row->text), &id,
                              self->err) &&
           number(self, CELL_STRING, id.i);
}

static bool read_category(struct native_rows *self, const struct category_row *row) {
    const struct ptop_category category = {
        ID(row->name), KNOWN(ptop_color, row->color, PTOP_COLOR_BROWN, PTOP_COLOR_GREY)};
    ptop_category_id id;
    return ptop_intern_category(self->profile, category, &id, self->err) &&
           number(self, CELL_CATEGORY, id.i);
}

static bool read_library(struct native_rows *self, const struct library_row *row) {
    const struct ptop_library library = {ID(row->name), ID(row->path), ID(row->debug_name),
                                         ID(row->breakpad_id), ID(row->build_id)};
    ptop_library_id id;
    return ptop_intern_library(self->profile, &library, &id, self->err) &&
           number(self, CELL_LIBRARY, id.i);
}

static bool read_resource(struct native_rows *self, const struct resource_row *row) {
    const enum ptop_resource_type type =
        KNOWN(ptop_resource_type, row->type, PTOP_RESOURCE_URL, PTOP_RESOURCE_UNKNOWN);
    ptop_resource_id id;
    return ptop_intern_resource(self->profile, (ptop_string_id)ID(row->name), type, &id,
                                self->err) &&
           number(self, CELL_RESOURCE, id.i);
}

static bool read_function(struct native_rows *self, const struct function_row *row) {
    enum { FLAGS = PTOP_FUNCTION_JS | PTOP_FUNCTION_RELEVANT_FOR_JS | PTOP_FUNCTION_STAND_IN };
    const struct ptop_function function = {.name = ID(row->name),
                                           .file = ID(row->file),
                                           .file_identity = ID(row->file_identity),
                                           .resource = ID(row->resource),
                                           .line = (uint32_t)row->line,
                                           .column = (uint32_t)row->column,
                                           .flags = row->flags & FLAGS};
    ptop_function_id id;
    return ptop_intern_function(self->profile, &function, &id, self->err) &&
           number(self, CELL_FUNCTION, id.i);
}

static bool read_location(struct native_rows *self, const struct location_row *row) {
    enum {
        FLAGS = PTOP_LOCATION_HAS_ADDRESS | PTOP_LOCATION_INLINED | PTOP_LOCATION_RETURN_ADDRESS |
                PTOP_LOCATION_FILE_OFFSET
    };
    const struct ptop_location location = {.address = row->address,
                                           .function = ID(row->function),
                                           .library = ID(row->library),
                                           .line = (uint32_t)row->line,
                                           .category = CATEGORY(row->category),
                                           .flags = row->flags & FLAGS};
    ptop_location_id id;
    return ptop_intern_location(self->profile, &location, &id, self->err) &&
           number(self, CELL_LOCATION, id.i);
}

static bool read_label(struct native_rows *self, const struct label_row *row) {
    TRY(require(self, row->rest < self->ids[CELL_LABELS].len, "earlier label"));
    const struct ptop_label label = {.rest = {self->ids[CELL_LABELS].at[row->rest]},
                                     .key = ID(row->key),
                                     .value = ID(row->value),
                                     .unit = ID(row->unit),
                                     .flags = row->flags & PTOP_LABEL_IS_NUMBER};
    ptop_labels_id id;
    return ptop_intern_label(self->profile, &label, &id, self->err) &&
           number(self, CELL_LABELS, id.i);
}

static bool read_rename(struct native_rows *self, const struct rename_row *row) {
    const struct ptop_location *location = &self->profile->locations.at[row->location];
    const bool awaits_name = location->address != 0 && location->flags == 0;
    return !awaits_name || row->function == 0 ||
           ptop_rename_location(self->profile, (ptop_location_id)ID(row->location),
                                (ptop_function_id)ID(row->function),
                                (ptop_category_id)CATEGORY(row->category), self->err);
}

static bool read_stack(struct native_rows *self, const struct stack_row *row) {
    struct ptop_stacks *stacks = &self->profile->stacks;
    TRY(require(self, row->rows_after_parent > 0 && row->rows_after_parent <= stacks->len,
                "parent"));
    ptop_stack_id id;
    TRY(ptop_add_stack(self->profile, (ptop_stack_id)ID(stacks->len - row->rows_after_parent),
                       (ptop_location_id)ID(row->location), &id, self->err));
    if (row->category)
        stacks->category[id.i].i = (uint16_t)row->category;
    return !row->labels ||
           ptop_set_stack_labels(self->profile, id, (ptop_labels_id)ID(row->labels), self->err);
}

/* Format 1.0 has no methods. The recorder's measures of the heap were its only exact ones. */
static enum ptop_method method_of(const struct measure_row *row, const char *name) {
    static const char *const exact[] = {"alloc-bytes", "alloc-count", "peak-bytes", "leaked-bytes"};
    if (row->method_plus_one)
        return KNOWN(ptop_method, row->method_plus_one - 1, PTOP_AGGREGATED, PTOP_AGGREGATED);
    for (size_t i = 0; i < PTOP_COUNT(exact); i++)
        if (strcmp(name, exact[i]) == 0)
            return PTOP_EXACT;
    return PTOP_SAMPLED;
}

static bool read_measure(struct native_rows *self, const struct measure_row *row) {
    const char *name = ptop_string(self->profile, (ptop_string_id)ID(row->name));
    const struct ptop_measure measure = {
        .unit = KNOWN(ptop_unit, row->unit, PTOP_UNIT_COUNT, PTOP_UNIT_COUNT),
        .kind = KNOWN(ptop_event_kind, row->kind, PTOP_SPANS, PTOP_SAMPLES),
        .interval = (int64_t)row->interval,
        .method = method_of(row, name)};
    ptop_measure_id id;
    return require(self, self->ids[CELL_MEASURE].len < MOST_MEASURES, "number") &&
           ptop_intern_measure(self->profile, name, measure, &id, self->err) &&
           number(self, CELL_MEASURE, id.i);
}

static bool read_state(struct native_rows *self, const struct state_row *row) {
    struct ptop_profile *profile = self->profile;
    const uint64_t measure = row->default_measure_plus_one;
    TRY(require(self, measure <= self->ids[CELL_MEASURE].len, "default measure"));
    self->told = (struct ptop_completeness){
        .status = KNOWN(ptop_status, row->status, PTOP_OVERFLOW, PTOP_PARTIAL),
        .dropped = row->dropped,
        .reason = ID(row->reason),
        .first_affected_frame = row->first_affected_frame,
        .last_affected_frame = row->last_affected_frame};
    profile->default_category.i = (uint16_t)row->default_category;
    profile->default_measure.i = measure ? self->ids[CELL_MEASURE].at[measure - 1] : PTOP_NO_ROW;
    profile->phase_log.present |= row->has_phase_log != 0;
    profile->phase_log.capture_id.i = (uint32_t)row->capture_id;
    profile->phase_log.frame_limit = row->frame_limit;
    profile->phase_log.event_limit = row->event_limit;
    return true;
}

static bool read_fact(struct native_rows *self, const struct fact_row *row) {
    const struct ptop_fact fact = {ID(row->label), ID(row->value)};
    TRY(require(self, row->row <= self->profile->facts.len, "row"));
    if (row->row == self->profile->facts.len)
        return PTOP_PUSH(&self->profile->facts, self->err, fact);
    self->profile->facts.at[row->row] = fact;
    return true;
}

static bool read_warning(struct native_rows *self, const struct warning_row *row) {
    return PTOP_PUSH(&self->profile->warnings, self->err, (ptop_string_id)ID(row->text));
}

static bool read_thread(struct native_rows *self, const struct thread_row *row) {
    struct ptop_profile *profile = self->profile;
    TRY(require(self, row->row <= profile->threads.len, "row") &&
        require(self, row->list_plus_one <= profile->payload_strings.len, "list") &&
        require(self, row->process_plus_one <= profile->processes.len, "process"));
    ptop_thread_id id = ID(row->row);
    TRY(id.i < profile->threads.len || ptop_add_thread(profile, &id, self->err));
    struct ptop_thread *thread = &profile->threads.at[id.i];
    thread->pid.i = (uint32_t)row->pid;
    thread->tid.i = (uint32_t)row->tid;
    thread->name.i = (uint32_t)row->name;
    thread->process_name.i = (uint32_t)row->process_name;
    thread->process_plus_one = (uint32_t)row->process_plus_one;
    thread->payload_strings = row->list_plus_one ? (uint32_t)row->list_plus_one - 1 : PTOP_NO_ROW;
    return true;
}

static bool find_series(struct native_rows *self, uint64_t thread, uint64_t measure,
                        enum ptop_event_kind kind, struct ptop_series **out) {
    return require(self, self->profile->measures.at[measure].kind == kind, "measure") &&
           ptop_intern_series(self->profile, (ptop_thread_id)ID(thread),
                              (ptop_measure_id)ID(measure), out, self->err);
}

static bool read_sample(struct native_rows *self, const struct sample_row *row) {
    double weight, cpu, variance;
    TRY(require(self, read_real(row->weight, row->weight_bits, largest_weight, &weight),
                "weight") &&
        require(self, read_real(row->cpu, row->cpu_bits, FLT_MAX, &cpu), "CPU time") &&
        require(self,
                read_real(0, row->variance_bits, largest_weight * largest_weight, &variance) &&
                    variance >= 0,
                "variance"));
    const struct ptop_sample sample = {(int64_t)row->time, ID(row->stack), weight, (float)cpu};
    struct ptop_series *series;
    return find_series(self, row->thread, row->measure, PTOP_SAMPLES, &series) &&
           ptop_series_add_sample(series, &sample, self->err) &&
           (!row->variance_bits ||
            ptop_series_set_variance(series, series->len - 1, variance, self->err));
}

static bool read_span(struct native_rows *self, const struct span_row *row) {
    const struct ptop_span span = {.start = (int64_t)row->start,
                                   .duration = (int64_t)row->duration,
                                   .stack = ID(row->stack),
                                   .has_parent = row->has_parent != 0,
                                   .has_frame = row->frame_plus_one != 0,
                                   .frame = ID(row->frame_plus_one - 1)};
    struct ptop_series *series;
    return require(self, row->frame_plus_one <= self->profile->frames.len, "frame") &&
           find_series(self, row->thread, row->measure, PTOP_SPANS, &series) &&
           ptop_series_add_span(series, &span, self->err);
}

/* After a span has been read, those like it go straight into the spare rows of its series. Gives
 * their number. */
static uint32_t read_spans_like(struct native_rows *self, const struct span_row *first,
                                uint32_t most) {
    struct ptop_series *series = self->profile->threads.at[first->thread].series.at;
    while (series->measure.i != first->measure)
        series++;
    const struct ptop_series spare = *series;
    const uint32_t end = spare.len + PTOP_MIN(most, ptop_series_spare_end(series) - spare.len);
    uint32_t to = spare.len;
    for (const struct span_row *row = first + 1; to < end; row++, to++) {
        if (row->thread != first->thread || row->measure != first->measure || row->frame_plus_one ||
            (int64_t)row->start > INT64_MAX - (int64_t)row->duration)
            break;
        spare.time[to] = (int64_t)row->start;
        spare.duration[to] = (int64_t)row->duration;
        spare.stack[to].i = (uint32_t)row->stack;
        spare.has_parent[to] = row->has_parent != 0;
    }
    ptop_series_count_spans(series, to);
    return to - spare.len;
}

static bool read_spans(struct native_rows *self) {
    const struct span_row *rows = (const struct span_row *)self->block.cells.at;
    for (uint32_t i = 0; i < self->block.rows; i++) {
        TRY(read_span(self, &rows[i]));
        i += read_spans_like(self, &rows[i], self->block.rows - i - 1);
    }
    return true;
}

static bool read_payload(struct native_rows *self, uint64_t cell, ptop_payload_id *out) {
    const struct ptop_text json = native_block_text(&self->block, cell);
    return !json.len || ptop_add_payload(self->profile, json, out, self->err);
}

static bool read_marker(struct native_rows *self, const struct marker_row *row) {
    struct ptop_marker marker = {.time = {(int64_t)row->start, (int64_t)(row->start + row->length)},
                                 .name = ID(row->name),
                                 .category = CATEGORY(row->category),
                                 .kind =
                                     (uint8_t)KNOWN(ptop_marker_kind, row->kind,
                                                    PTOP_MARKER_UNBOUNDED, PTOP_MARKER_INTERVAL)};
    return read_payload(self, row->payload, &marker.payload) &&
           read_payload(self, row->closing_payload, &marker.closing_payload) &&
           PTOP_PUSH(&self->profile->threads.at[row->thread].markers, self->err, marker);
}

static bool read_field(struct native_rows *self, const struct field_row *row) {
    const struct ptop_field_schema schema = {
        ID(row->payload_type), ID(row->key), ID(row->label),
        KNOWN(ptop_field_format, row->format, PTOP_FIELD_FRACTION, PTOP_FIELD_PLAIN)};
    return PTOP_PUSH(&self->profile->field_schemas, self->err, schema);
}

static bool read_list_entry(struct native_rows *self, const struct list_entry_row *row) {
    struct ptop_profile *profile = self->profile;
    TRY(require(self, row->list <= profile->payload_strings.len, "list"));
    TRY(row->list < profile->payload_strings.len ||
        PTOP_PUSH(&profile->payload_strings, self->err, (struct ptop_string_list){0}));
    return PTOP_PUSH(&profile->payload_strings.at[row->list], self->err,
                     (ptop_string_id)ID(row->string));
}

static bool read_counter(struct native_rows *self, const struct counter_row *row) {
    const struct ptop_counter counter = {
        .name = ID(row->name),
        .description = ID(row->description),
        .pid = ID(row->pid),
        .unit = KNOWN(ptop_unit, row->unit, PTOP_UNIT_COUNT, PTOP_UNIT_COUNT)};
    return PTOP_PUSH(&self->profile->counters, self->err, counter);
}

static bool read_reading(struct native_rows *self, const struct reading_row *row) {
    double value;
    return require(self, read_real(row->value, row->value_bits, DBL_MAX, &value), "value") &&
           ptop_counter_add(&self->profile->counters.at[row->counter], (int64_t)row->time, value,
                            self->err);
}

static bool read_frame(struct native_rows *self, const struct frame_row *row) {
    struct ptop_frames *frames = &self->profile->frames;
    const uint32_t records = self->profile->phase_log.records.len;
    TRY(require(self, row->id > (frames->len ? frames->at[frames->len - 1].id : 0), "id") &&
        require(self,
                row->first_record <= records && row->record_count <= records - row->first_record,
                "run of records") &&
        require(self, row->thread_plus_one <= self->profile->threads.len, "thread"));
    const int64_t start = (int64_t)row->start;
    const struct ptop_frame frame = {.id = row->id,
                                     .time = {start, ptop_time_add(start, (int64_t)row->length)},
                                     .duration = (int64_t)row->duration,
                                     .first_record = (uint32_t)row->first_record,
                                     .record_count = (uint32_t)row->record_count,
                                     .thread_plus_one = (uint32_t)row->thread_plus_one};
    return PTOP_PUSH(frames, self->err, frame);
}

static bool is_source(uint64_t source) {
    return source > PTOP_PHASE_NO_ORIGIN && source < PTOP_PHASE_ORIGIN_COUNT;
}

static bool read_catalog(struct native_rows *self, const struct catalog_row *row) {
    return require(self, is_source(row->source), "source") &&
           PTOP_PUSH(&self->profile->phase_log.catalog[row->source], self->err,
                     (ptop_string_id)ID(row->name));
}

static bool read_phase(struct native_rows *self, const struct phase_row *row) {
    TRY(require(self, is_source(row->source) && row->parent_source < PTOP_PHASE_ORIGIN_COUNT,
                "source"));
    const struct ptop_phase phase = {(enum ptop_phase_origin)row->source,
                                     (enum ptop_phase_origin)row->parent_source, ID(row->name),
                                     ID(row->parent_name)};
    self->profile->phase_log.present = true;
    return PTOP_PUSH(&self->profile->phase_log.phases, self->err, phase);
}

static bool read_record(struct native_rows *self, const struct record_row *row) {
    const struct ptop_phase_record record = {(int64_t)row->start_us, (int64_t)row->duration_us,
                                             ID(row->phase), ID(row->skip_reason)};
    return require(self,
                   row->start_us <= latest_microsecond &&
                       row->duration_us <= latest_microsecond - row->start_us,
                   "time") &&
           PTOP_PUSH(&self->profile->phase_log.records, self->err, record);
}

static bool read_block(struct native_rows *self) {
#define AS_CASE(NAME, name, columns)                                                     \
    case TABLE_##NAME:                                                                   \
        for (uint32_t i = 0; i < self->block.rows; i++)                                  \
            TRY(read_##name(self, (const struct name##_row *)self->block.cells.at + i)); \
        break;
    if (self->block.table == TABLE_SPANS)
        return read_spans(self);
    switch (self->block.table) {
        NATIVE_TABLES(AS_CASE, AS_NOTHING)
    case TABLE_COUNT:
        break;
    }
    return true;
}

bool native_rows_read(struct native_rows *rows, struct ptop_text content, struct ptop_error *err) {
    rows->err = err;
    while (content.len)
        TRY(native_block_decode(&content, &rows->block, err) && native_cells_resolve(rows) &&
            read_block(rows));
    return true;
}

bool native_rows_init(struct native_rows *rows, struct ptop_profile *profile,
                      struct ptop_error *err) {
    *rows = (struct native_rows){.profile = profile, .err = err};
    for (enum cell_type type = CELL_STRING; type < CELL_MEASURE; type++)
        TRY(number(rows, type, 0));
    return true;
}

void native_rows_free(struct native_rows *rows) {
    for (size_t i = 0; i < RENUMBERED_TYPES; i++)
        free(rows->ids[i].at);
    native_block_free(&rows->block);
}
