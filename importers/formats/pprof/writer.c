/* pprof: a sample type for each measure, and a sample for each stack of each thread.
 * Strings and functions keep the profile's numbers. */
#include <math.h>
#include <stdlib.h>

#include "core/base/utf8.h"
#include "core/model/builder.h"
#include "core/model/facts.h"
#include "core/model/measures.h"
#include "importers/encoding/varint.h"
#include "importers/formats/export_job.h"
#include "importers/formats/pprof/fields.h"
#include "importers/formats/pprof/thread_labels.h"

/* Each chain is written whole, so long ones would cost the square of their length. */
enum { LONGEST_CHAIN = 256 };

struct inline_chain {
    uint32_t outer; /* the chain without its innermost call */
    uint32_t length;
    ptop_location_id location;
    bool is_used;
};

struct encoder {
    struct export_job *job;
    struct ptop_profile *profile;
    bool ok;                           /* a failure sticks, as in the output stream */
    struct ptop_buffer message, inner; /* a member of the profile, and one of its own */
    struct ptop_map mapping_of_key;

    /* A location of pprof is a call with all that was inlined into it. Row 0 is none. */
    PTOP_ARRAY(struct inline_chain) chains;
    struct ptop_map chain_index;
    uint32_t *chain_of_stack;
    ptop_stack_id *caller_of_stack; /* the stack above its chain */

    PTOP_ARRAY(uint32_t) labels; /* of the sample at hand, last first */

    /* The thread at hand. */
    struct ptop_map row_of_stack;
    PTOP_ARRAY(ptop_stack_id) stacks;
    PTOP_ARRAY(double) values; /* a row for each of those, a column for each measure */
    bool has_rounded;
};

static void add_varint(struct encoder *self, struct ptop_buffer *to, uint64_t value) {
    self->ok = self->ok && ptop_buffer_reserve(to, PTOP_LONGEST_VARINT, self->job->err);
    if (self->ok)
        to->len = (size_t)(ptop_put_varint(to->at + to->len, value) - to->at);
}

static void add_number(struct encoder *self, struct ptop_buffer *to, unsigned field,
                       uint64_t value) {
    if (value == 0)
        return;
    add_varint(self, to, field << PTOP_WIRE_TYPE_BITS | PTOP_WIRE_VARINT);
    add_varint(self, to, value);
}

static void add(struct encoder *self, unsigned field, uint64_t value) {
    add_number(self, &self->message, field, value);
}

static void end_inner(struct encoder *self, unsigned field) {
    add_varint(self, &self->message, field << PTOP_WIRE_TYPE_BITS | PTOP_WIRE_BYTES);
    add_varint(self, &self->message, self->inner.len);
    self->ok = self->ok &&
               ptop_buffer_append(&self->message, ptop_buffer_text(&self->inner), self->job->err);
    self->inner.len = 0;
}

static void put_bytes(struct encoder *self, unsigned field, struct ptop_text bytes) {
    char head[2 * PTOP_LONGEST_VARINT];
    char *end = ptop_put_varint(head, field << PTOP_WIRE_TYPE_BITS | PTOP_WIRE_BYTES);
    end = ptop_put_varint(end, bytes.len);
    put_text(self->job->out, (struct ptop_text){head, (size_t)(end - head)});
    put_text(self->job->out, bytes);
}

static void end_message(struct encoder *self, unsigned field) {
    self->ok = self->ok && !self->job->out->failed;
    if (self->ok)
        put_bytes(self, field, ptop_buffer_text(&self->message));
    self->message.len = 0;
}

/* Readers of protocol buffers refuse a string that is not UTF-8. */
static void put_string(struct encoder *self, struct ptop_text text) {
    if (!ptop_utf8_is_clean(text)) {
        self->inner.len = 0;
        self->ok = ptop_utf8_repair(&self->inner, text, self->job->err);
        text = ptop_buffer_text(&self->inner);
    }
    put_bytes(self, PTOP_PPROF_PROFILE_STRING_TABLE, text);
}

static uint32_t string_of(struct encoder *self, struct ptop_text text) {
    ptop_string_id id = {0};
    self->ok = self->ok && ptop_intern_string(self->profile, text, &id, self->job->err);
    return id.i;
}

static void put_value_type(struct encoder *self, unsigned field, uint32_t type,
                           enum ptop_unit unit) {
    add(self, PTOP_PPROF_VALUE_TYPE_TYPE, type);
    add(self, PTOP_PPROF_VALUE_TYPE_UNIT,
        string_of(self, ptop_text_of(
                            ptop_unit_name(unit == PTOP_UNIT_SAMPLES ? PTOP_UNIT_COUNT : unit))));
    end_message(self, field);
}

/* Servers know a CPU profile by this type; to them "cpu" is a time. */
static uint32_t type_of(struct encoder *self, const struct ptop_measure *measure) {
    const struct ptop_profile *profile = self->profile;
    const bool is_renamed = measure->unit == PTOP_UNIT_SAMPLES &&
                            strcmp(ptop_string(profile, measure->name), "cpu") == 0 &&
                            !ptop_has_measure(profile, "samples");
    return is_renamed ? string_of(self, ptop_text_of("samples")) : measure->name.i;
}

static void put_sample_types(struct encoder *self) {
    const struct ptop_profile *profile = self->profile;
    for (uint32_t i = 0; i < profile->measures.len; i++) {
        self->job->holds_measure[i] = true;
        put_value_type(self, PTOP_PPROF_PROFILE_SAMPLE_TYPE,
                       type_of(self, &profile->measures.at[i]), profile->measures.at[i].unit);
    }
    if (profile->measures.len == 0)
        put_value_type(self, PTOP_PPROF_PROFILE_SAMPLE_TYPE,
                       string_of(self, ptop_text_of("samples")), PTOP_UNIT_SAMPLES);
    /* Readers that merge profiles want a period type, with a period or without. */
    const bool is_periodic =
        profile->measures.len && profile->measures.at[profile->default_measure.i].interval;
    put_value_type(self, PTOP_PPROF_PROFILE_PERIOD_TYPE,
                   string_of(self, ptop_text_of(is_periodic ? "cpu" : "events")),
                   is_periodic ? PTOP_UNIT_NANOSECONDS : PTOP_UNIT_COUNT);
}

static bool weigh(struct encoder *self, ptop_stack_id stack, ptop_measure_id measure,
                  double weight) {
    struct ptop_error *err = self->job->err;
    const uint32_t columns = self->profile->measures.len;
    if (!stack.i)
        return true;
    uint32_t *row = ptop_map_slot(&self->row_of_stack, stack.i, err);
    TRY(row && (*row || PTOP_PUSH(&self->stacks, err, stack)));
    for (uint32_t i = 0; !*row && i < columns; i++)
        TRY(PTOP_PUSH(&self->values, err, 0));
    *row = *row ? *row : self->stacks.len;
    self->values.at[(size_t)(*row - 1) * columns + measure.i] += weight;
    return true;
}

static bool weigh_series(struct encoder *self, const struct ptop_series *series) {
    for (uint32_t row = 0; row < series->len; row++) {
        const ptop_stack_id stack = series->stack[row];
        const double weight =
            series->duration ? (double)series->duration[row] : ptop_sample_weight(series, row);
        TRY(weigh(self, stack, series->measure, weight));
        if (series->duration && series->has_parent[row])
            TRY(weigh(self, self->profile->stacks.parent[stack.i], series->measure, -weight));
    }
    return true;
}

static bool find_chains(struct encoder *self) {
    const struct ptop_profile *profile = self->profile;
    const struct ptop_stacks *stacks = &profile->stacks;
    struct ptop_error *err = self->job->err;
    TRY(PTOP_NEW(self->chain_of_stack, stacks->len, err) &&
        PTOP_NEW(self->caller_of_stack, stacks->len, err) &&
        PTOP_PUSH(&self->chains, err, (struct inline_chain){0}));
    for (uint32_t stack = 1; stack < stacks->len; stack++) {
        const ptop_stack_id parent = stacks->parent[stack];
        const ptop_location_id location = stacks->location[stack];
        const struct ptop_location *row = &profile->locations.at[location.i];
        /* A transform may have put an inlined call under a function of another binary. */
        const bool is_inlined =
            (row->flags & PTOP_LOCATION_INLINED) && parent.i &&
            profile->functions.at[row->function.i].resource.i ==
                profile->functions.at[ptop_stack_function(profile, parent).i].resource.i;
        const uint32_t outer =
            is_inlined && self->chains.at[self->chain_of_stack[parent.i]].length < LONGEST_CHAIN
                ? self->chain_of_stack[parent.i]
                : 0;
        uint32_t *chain = ptop_map_slot(&self->chain_index, ptop_pair(outer, location.i), err);
        TRY(chain);
        if (!*chain) {
            const struct inline_chain longer = {outer, self->chains.at[outer].length + 1, location,
                                                false};
            TRY(PTOP_PUSH(&self->chains, err, longer));
            *chain = self->chains.len - 1;
        }
        self->chain_of_stack[stack] = *chain;
        self->caller_of_stack[stack] = outer ? self->caller_of_stack[parent.i] : parent;
    }
    return true;
}

static void add_label(struct encoder *self, struct ptop_label label) {
    add_number(self, &self->inner, PTOP_PPROF_LABEL_KEY, label.key.i);
    if (label.flags & PTOP_LABEL_IS_NUMBER) {
        add_number(self, &self->inner, PTOP_PPROF_LABEL_NUM,
                   (uint64_t)strtoll(ptop_string(self->profile, label.value), NULL, 10));
        add_number(self, &self->inner, PTOP_PPROF_LABEL_NUM_UNIT, label.unit.i);
    } else {
        add_number(self, &self->inner, PTOP_PPROF_LABEL_STR, label.value.i);
    }
    end_inner(self, PTOP_PPROF_SAMPLE_LABEL);
}

/* Labels for the thread are added where the sample's own do not say the same. */
static void add_labels(struct encoder *self, const struct ptop_thread *thread,
                       ptop_stack_id stack) {
    static const char *const keys[THREAD_PARTS] = {"pid", "tid", "thread", "process"};
    const struct ptop_profile *profile = self->profile;
    ptop_string_id values[THREAD_PARTS] = {thread->pid, thread->tid, thread->name,
                                           thread->process_name};
    for (uint32_t row = ptop_stack_labels(profile, stack).i; self->ok && row;
         row = profile->labels.at[row].rest.i)
        self->ok = PTOP_PUSH(&self->labels, self->job->err, row);
    while (self->labels.len) {
        const struct ptop_label label = profile->labels.at[self->labels.at[--self->labels.len]];
        const enum thread_part part = thread_part_named(ptop_string_text(profile, label.key));
        /* Merging may have given the process another id, which must win. */
        if (part == PID && label.value.i != thread->pid.i && profile->threads.len > 1)
            continue;
        if (part != THREAD_PARTS)
            values[part].i = 0;
        add_label(self, label);
    }
    for (size_t part = 0; profile->threads.len > 1 && part < THREAD_PARTS; part++)
        if (values[part].i)
            add_label(self, (struct ptop_label){.key = {string_of(self, ptop_text_of(keys[part]))},
                                                .value = values[part]});
}

static void put_sample(struct encoder *self, const struct ptop_thread *thread, uint32_t row) {
    const struct ptop_profile *profile = self->profile;
    const double *values = &self->values.at[(size_t)row * profile->measures.len];
    bool has_weight = false;
    for (uint32_t i = 0; i < profile->measures.len; i++) {
        const double whole = round(fmax(-0x1p63, fmin(values[i], nextafter(0x1p63, 0))));
        self->has_rounded |= whole != values[i];
        has_weight |= whole != 0;
        add_varint(self, &self->inner, (uint64_t)(int64_t)whole);
    }
    if (!has_weight) {
        self->inner.len = 0;
        return;
    }
    end_inner(self, PTOP_PPROF_SAMPLE_VALUE);
    for (ptop_stack_id stack = self->stacks.at[row]; stack.i;
         stack = self->caller_of_stack[stack.i]) {
        self->chains.at[self->chain_of_stack[stack.i]].is_used = true;
        add_varint(self, &self->inner, self->chain_of_stack[stack.i]);
    }
    end_inner(self, PTOP_PPROF_SAMPLE_LOCATION_ID);
    add_labels(self, thread, self->stacks.at[row]);
    end_message(self, PTOP_PPROF_PROFILE_SAMPLE);
}

static void put_samples(struct encoder *self, const struct ptop_thread *thread) {
    for (uint32_t i = 0; i < thread->series.len; i++)
        self->ok = self->ok && weigh_series(self, &thread->series.at[i]);
    for (uint32_t row = 0; self->ok && row < self->stacks.len; row++)
        put_sample(self, thread, row);
    self->stacks.len = self->values.len = 0;
    ptop_map_free(&self->row_of_stack);
}

/* Addresses count from the start of their library, so every mapping starts at 0. */
static uint32_t mapping_of(struct encoder *self, const struct ptop_location *location) {
    const struct ptop_profile *profile = self->profile;
    const struct ptop_library *library = &profile->libraries.at[location->library.i];
    const ptop_resource_id resource = profile->functions.at[location->function.i].resource;
    const ptop_string_id file = library->path.i   ? library->path
                                : library->name.i ? library->name
                                                  : profile->resources.at[resource.i].name;
    if (!file.i || !self->ok)
        return 0;
    uint32_t *id = ptop_map_slot(&self->mapping_of_key, ptop_pair(file.i, library->build_id.i),
                                 self->job->err);
    self->ok = id != NULL;
    if (!id || *id)
        return id ? *id : 0;
    *id = (uint32_t)self->mapping_of_key.len;
    add(self, PTOP_PPROF_MAPPING_ID, *id);
    add(self, PTOP_PPROF_MAPPING_MEMORY_LIMIT, INT64_MAX);
    add(self, PTOP_PPROF_MAPPING_FILENAME, file.i);
    add(self, PTOP_PPROF_MAPPING_BUILD_ID, library->build_id.i);
    for (unsigned field = PTOP_PPROF_MAPPING_HAS_FUNCTIONS;
         field <= PTOP_PPROF_MAPPING_HAS_INLINE_FRAMES; field++)
        add(self, field, true);
    end_message(self, PTOP_PPROF_PROFILE_MAPPING);
    return *id;
}

static void put_symbols(struct encoder *self) {
    const struct ptop_profile *profile = self->profile;
    const struct inline_chain *chains = self->chains.at;
    for (uint32_t i = 1; i < self->chains.len; i++) {
        if (!chains[i].is_used)
            continue;
        const struct ptop_location *location = &profile->locations.at[chains[i].location.i];
        add(self, PTOP_PPROF_LOCATION_MAPPING_ID, mapping_of(self, location));
        add(self, PTOP_PPROF_LOCATION_ID, i);
        add(self, PTOP_PPROF_LOCATION_ADDRESS, location->address);
        for (uint32_t part = i; part; part = chains[part].outer) {
            const struct ptop_location *call = &profile->locations.at[chains[part].location.i];
            add_number(self, &self->inner, PTOP_PPROF_LINE_FUNCTION_ID, call->function.i);
            add_number(self, &self->inner, PTOP_PPROF_LINE_LINE, call->line);
            end_inner(self, PTOP_PPROF_LOCATION_LINE);
        }
        end_message(self, PTOP_PPROF_PROFILE_LOCATION);
    }
    /* A system name equal to the name would invite pprof to shorten it. */
    for (uint32_t i = 1; i < profile->functions.len; i++) {
        const struct ptop_function *function = &profile->functions.at[i];
        add(self, PTOP_PPROF_FUNCTION_ID, i);
        add(self, PTOP_PPROF_FUNCTION_NAME, function->name.i);
        add(self, PTOP_PPROF_FUNCTION_FILENAME, function->file.i);
        add(self, PTOP_PPROF_FUNCTION_START_LINE, function->line);
        end_message(self, PTOP_PPROF_PROFILE_FUNCTION);
    }
}

static uint64_t duration_of(const struct ptop_profile *profile) {
    const uint64_t stated = ptop_stated_duration(profile);
    return stated ? stated : (uint64_t)ptop_range_length(profile->extent);
}

static void put_rest(struct encoder *self) {
    const struct ptop_profile *profile = self->profile;
    const uint64_t date = (uint64_t)export_start_date(profile), duration = duration_of(profile);
    add(self, PTOP_PPROF_PROFILE_COMMENT, string_of(self, self->job->losses));
    for (uint32_t i = 0; self->ok && i < profile->facts.len; i++) {
        const char *label = ptop_string(profile, profile->facts.at[i].label);
        if ((date && strcmp(label, "Recorded") == 0) ||
            (duration && strcmp(label, "Duration") == 0))
            continue;
        const bool is_plain = strcmp(label, "Comment") == 0;
        self->ok = ptop_buffer_printf(&self->inner, self->job->err, "%s%s%s", is_plain ? "" : label,
                                      is_plain ? "" : ": ",
                                      ptop_string(profile, profile->facts.at[i].value));
        add(self, PTOP_PPROF_PROFILE_COMMENT, string_of(self, ptop_buffer_text(&self->inner)));
        self->inner.len = 0;
    }
    add(self, PTOP_PPROF_PROFILE_TIME_NANOS, date * PTOP_NS_PER_S);
    add(self, PTOP_PPROF_PROFILE_DURATION_NANOS, duration);
    if (profile->measures.len) {
        const struct ptop_measure *measure = &profile->measures.at[profile->default_measure.i];
        add(self, PTOP_PPROF_PROFILE_PERIOD, (uint64_t)measure->interval);
        add(self, PTOP_PPROF_PROFILE_DEFAULT_SAMPLE_TYPE, type_of(self, measure));
    }
    put_text(self->job->out, ptop_buffer_text(&self->message));
    for (uint32_t i = 0; self->ok && i < profile->strings.texts.len; i++)
        put_string(self, profile->strings.texts.at[i]);
}

bool export_pprof(struct export_job *job) {
    struct encoder self = {.job = job, .profile = job->profile, .ok = true};
    self.ok = find_chains(&self);
    put_sample_types(&self);
    for (uint32_t i = 0; self.ok && i < job->profile->threads.len; i++)
        put_samples(&self, &job->profile->threads.at[i]);
    put_symbols(&self);
    put_rest(&self);
    ptop_buffer_free(&self.message);
    ptop_buffer_free(&self.inner);
    ptop_map_free(&self.mapping_of_key);
    ptop_map_free(&self.chain_index);
    free(self.chains.at);
    free(self.chain_of_stack);
    free(self.caller_of_stack);
    free(self.labels.at);
    free(self.stacks.at);
    free(self.values.at);
    return self.ok &&
           export_list_omissions(job,
                                 HOLDS_THREADS | HOLDS_LINES | HOLDS_LIBRARIES | HOLDS_LABELS) &&
           (!self.has_rounded || export_note(job, "weights are rounded to whole numbers"));
}
