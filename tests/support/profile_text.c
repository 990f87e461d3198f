#include <inttypes.h>

#include "tests/support/native.h"

#define SAY(...) MUST(ptop_buffer_printf(out, &test_error, __VA_ARGS__))
#define S(id) ptop_string(profile, id)

static void say_stacks(struct ptop_buffer *out, const struct ptop_profile *profile) {
    for (uint32_t i = 1; i < profile->stacks.len; i++) {
        const struct ptop_location *at = &profile->locations.at[profile->stacks.location[i].i];
        const struct ptop_function *function = &profile->functions.at[at->function.i];
        const struct ptop_resource *resource = &profile->resources.at[function->resource.i];
        const struct ptop_library *library = &profile->libraries.at[at->library.i];
        const struct ptop_category *category =
            &profile->categories.at[profile->stacks.category[i].i];
        SAY("stack %u under %u, %s colour %d\n", i, profile->stacks.parent[i].i, S(category->name),
            category->color);
        SAY("  function %s in %s type %d, %s (%s) %u:%u flags %u\n", S(function->name),
            S(resource->name), resource->type, S(function->file), S(function->file_identity),
            function->line, function->column, function->flags);
        SAY("  at %#" PRIx64 " line %u flags %u [%s] of %s %s %s %s %s\n", at->address, at->line,
            at->flags, ptop_category_name(profile, at->category), S(library->name),
            S(library->path), S(library->debug_name), S(library->breakpad_id),
            S(library->build_id));
    }
}

static void say_series(struct ptop_buffer *out, const struct ptop_profile *profile,
                       const struct ptop_series *series) {
    const struct ptop_measure *measure = &profile->measures.at[series->measure.i];
    for (uint32_t i = 0; i < series->len; i++) {
        SAY("  %s at %" PRId64 " stack %u", S(measure->name), series->time[i], series->stack[i].i);
        if (measure->kind == PTOP_SAMPLES)
            SAY(" weight %.17g cpu %.9g\n", ptop_sample_weight(series, i),
                series->cpu ? series->cpu[i] : 0);
        else
            SAY(" for %" PRId64 " nested %d frame %d\n", series->duration[i], series->has_parent[i],
                series->frame ? (int)series->frame[i].i : -1);
    }
}

static void say_thread(struct ptop_buffer *out, const struct ptop_profile *profile,
                       const struct ptop_thread *thread) {
    SAY("thread %s:%s %s of %s\n", S(thread->pid), S(thread->tid), S(thread->name),
        S(thread->process_name));
    for (ptop_measure_id measure = {0}; measure.i < profile->measures.len; measure.i++)
        if (ptop_thread_series(thread, measure))
            say_series(out, profile, ptop_thread_series(thread, measure));
    for (uint32_t i = 0; i < thread->markers.len; i++) {
        const struct ptop_marker *marker = &thread->markers.at[i];
        SAY("  marker %s [%s] kind %u from %" PRId64 " to %" PRId64 " <%s> <%s>\n", S(marker->name),
            ptop_category_name(profile, marker->category), marker->kind, marker->time.start,
            marker->time.end, profile->payloads.at + marker->payload.i,
            profile->payloads.at + marker->closing_payload.i);
    }
    if (thread->payload_strings == PTOP_NO_ROW)
        return;
    const struct ptop_string_list *list = &profile->payload_strings.at[thread->payload_strings];
    for (uint32_t i = 0; i < list->len; i++)
        SAY("  string %u %s\n", i, S(list->at[i]));
}

static void say_frames(struct ptop_buffer *out, const struct ptop_profile *profile) {
    const struct ptop_phase_log *log = &profile->phase_log;
    if (log->present)
        SAY("phase log %s, limits %" PRIu64 " %" PRIu64 "\n", S(log->capture_id), log->frame_limit,
            log->event_limit);
    for (unsigned source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++)
        for (uint32_t i = 0; i < log->catalog[source].len; i++)
            SAY("catalog %u %s\n", source, S(log->catalog[source].at[i]));
    for (uint32_t i = 0; i < log->phases.len; i++)
        SAY("phase %d %s under %d %s\n", log->phases.at[i].source, S(log->phases.at[i].name),
            log->phases.at[i].parent_source, S(log->phases.at[i].parent_name));
    for (uint32_t i = 0; i < log->records.len; i++) {
        const struct ptop_phase_record *record = &log->records.at[i];
        SAY("record of phase %u at %" PRId64 " for %" PRId64 " <%s>\n", record->phase.i,
            record->start_us, record->duration_us, S(record->skip_reason));
    }
    for (uint32_t i = 0; i < profile->frames.len; i++) {
        const struct ptop_frame *frame = &profile->frames.at[i];
        SAY("frame %" PRIu64 " from %" PRId64 " to %" PRId64 " lasting %" PRId64
            ", records %u+%u\n",
            frame->id, frame->time.start, frame->time.end, frame->duration, frame->first_record,
            frame->record_count);
    }
}

static void say_descriptions(struct ptop_buffer *out, const struct ptop_profile *profile) {
    SAY("default category [%s], measure %d\n",
        ptop_category_name(profile, profile->default_category), (int)profile->default_measure.i);
    for (uint32_t i = 0; i < profile->measures.len; i++) {
        const struct ptop_measure *measure = &profile->measures.at[i];
        SAY("measure %s in %s, kind %d, every %" PRId64 "\n", S(measure->name),
            ptop_unit_name(measure->unit), measure->kind, measure->interval);
    }
    for (uint32_t i = 0; i < profile->facts.len; i++)
        SAY("fact %s: %s\n", S(profile->facts.at[i].label), S(profile->facts.at[i].value));
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        SAY("warning %s\n", S(profile->warnings.at[i]));
    for (uint32_t i = 0; i < profile->field_schemas.len; i++) {
        const struct ptop_field_schema *field = &profile->field_schemas.at[i];
        SAY("field %s.%s <%s> format %d\n", S(field->payload_type), S(field->key), S(field->label),
            field->format);
    }
}

char *profile_as_text(const struct ptop_profile *profile) {
    struct ptop_buffer *out = new_buffer();
    say_descriptions(out, profile);
    say_stacks(out, profile);
    for (uint32_t i = 0; i < profile->threads.len; i++)
        say_thread(out, profile, &profile->threads.at[i]);
    for (uint32_t c = 0; c < profile->counters.len; c++) {
        const struct ptop_counter *counter = &profile->counters.at[c];
        SAY("counter %s <%s> of %s in %s\n", S(counter->name), S(counter->description),
            S(counter->pid), ptop_unit_name(counter->unit));
        for (uint32_t i = 0; i < counter->len; i++)
            SAY("  at %" PRId64 " is %.17g\n", counter->time[i], counter->value[i]);
    }
    say_frames(out, profile);
    return out->at;
}
