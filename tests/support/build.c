#include "tests/support/build.h"

struct ptop_profile *empty_profile(void) {
    struct ptop_profile *profile;
    MUST(ptop_profile_new(&profile, &test_error));
    return own(profile, release_profile);
}

ptop_string_id add_string(struct ptop_profile *profile, const char *text) {
    ptop_string_id id = {0};
    MUST(!text || ptop_intern_string(profile, ptop_text_of(text), &id, &test_error));
    return id;
}

ptop_category_id add_category(struct ptop_profile *profile, const char *name) {
    ptop_category_id id = {0};
    struct ptop_category category = {add_string(profile, name), PTOP_COLOR_GREY};
    MUST(!name || ptop_intern_category(profile, category, &id, &test_error));
    return id;
}

ptop_function_id add_function(struct ptop_profile *profile, struct function_sketch sketch) {
    struct ptop_function function = {.name = add_string(profile, sketch.name),
                                     .file = add_string(profile, sketch.file),
                                     .line = sketch.line,
                                     .column = sketch.column,
                                     .flags = sketch.flags};
    enum ptop_resource_type type =
        sketch.flags & PTOP_FUNCTION_JS ? PTOP_RESOURCE_WEB_HOST : PTOP_RESOURCE_LIBRARY;
    if (sketch.library)
        MUST(ptop_intern_resource(profile, add_string(profile, sketch.library), type,
                                  &function.resource, &test_error));
    ptop_function_id id;
    MUST(ptop_intern_function(profile, &function, &id, &test_error));
    return id;
}

ptop_stack_id add_call(struct ptop_profile *profile, ptop_stack_id caller,
                       ptop_function_id function, const char *category) {
    struct ptop_location place = {.function = function,
                                  .category = add_category(profile, category)};
    ptop_location_id location;
    ptop_stack_id stack;
    MUST(ptop_intern_location(profile, &place, &location, &test_error));
    MUST(ptop_intern_stack(profile, caller, location, &stack, &test_error));
    return stack;
}

ptop_measure_id add_measure(struct ptop_profile *profile, const char *name,
                            enum ptop_event_kind kind) {
    struct ptop_measure measure = {
        .unit = kind == PTOP_SPANS ? PTOP_UNIT_NANOSECONDS : PTOP_UNIT_SAMPLES, .kind = kind};
    ptop_measure_id id;
    MUST(ptop_intern_measure(profile, name, measure, &id, &test_error));
    return id;
}

ptop_thread_id add_thread(struct ptop_profile *profile, const char *name) {
    ptop_thread_id id;
    MUST(ptop_add_thread(profile, &id, &test_error));
    struct ptop_thread *thread = &profile->threads.at[id.i];
    thread->name = add_string(profile, name);
    thread->pid = add_string(profile, "1");
    thread->tid = add_string(profile, format_text("%u", id.i + 1));
    return id;
}

struct ptop_series *series_of(struct ptop_profile *profile, ptop_thread_id thread,
                              ptop_measure_id measure) {
    struct ptop_series *series;
    MUST(ptop_intern_series(profile, thread, measure, &series, &test_error));
    return series;
}

struct ptop_marker *add_marker(struct ptop_profile *profile, ptop_thread_id thread,
                               const char *name, int64_t start_ms, int64_t end_ms) {
    struct ptop_marker marker = {.time = {start_ms * PTOP_NS_PER_MS, end_ms * PTOP_NS_PER_MS},
                                 .name = add_string(profile, name),
                                 .kind = start_ms == end_ms ? PTOP_MARKER_INSTANT
                                                            : PTOP_MARKER_INTERVAL};
    struct ptop_thread *owner = &profile->threads.at[thread.i];
    MUST(PTOP_PUSH(&owner->markers, &test_error, marker));
    return &owner->markers.at[owner->markers.len - 1];
}

void add_sample_at_lines(struct ptop_profile *profile, const char *file, const char *stack) {
    struct ptop_sample sample = {.weight = 1};
    for (struct ptop_text rest = ptop_text_of(stack), place, name;
         ptop_text_split(&rest, ' ', &place);) {
        uint64_t line = 0;
        MUST(ptop_text_split(&place, ':', &name) && (!place.len || ptop_text_to_u64(place, &line)));
        const struct function_sketch sketch = {format_text("%.*s", PTOP_TEXT_ARG(name)), "lib",
                                               .file = file};
        const struct ptop_location location = {.function = add_function(profile, sketch),
                                               .line = (uint32_t)line};
        ptop_location_id id;
        MUST(ptop_intern_location(profile, &location, &id, &test_error));
        MUST(ptop_intern_stack(profile, sample.stack, id, &sample.stack, &test_error));
    }
    const ptop_thread_id thread =
        profile->threads.len ? (ptop_thread_id){0} : add_thread(profile, "main");
    struct ptop_series *series =
        series_of(profile, thread, add_measure(profile, "cpu", PTOP_SAMPLES));
    MUST(ptop_series_add_sample(series, &sample, &test_error));
    ptop_profile_publish(profile);
}
