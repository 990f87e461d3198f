#include "tests/support/native.h"

static ptop_category_id category(struct ptop_profile *profile, const char *name,
                                 enum ptop_color color) {
    ptop_category_id id;
    MUST(ptop_intern_category(profile, (struct ptop_category){add_string(profile, name), color},
                              &id, &test_error));
    return id;
}

static ptop_stack_id call(struct ptop_profile *profile, ptop_stack_id parent, const char *name,
                          struct ptop_location location) {
    const struct ptop_library library = {add_string(profile, "game"),
                                         add_string(profile, "/opt/game"),
                                         add_string(profile, "game.debug"),
                                         add_string(profile, "ABCD0"), add_string(profile, "abcd")};
    struct ptop_function function = {.name = add_string(profile, name),
                                     .file = add_string(profile, "game.c"),
                                     .file_identity = add_string(profile, "v2"),
                                     .line = location.line - 2,
                                     .column = 5,
                                     .flags = parent.i ? PTOP_FUNCTION_RELEVANT_FOR_JS : 0};
    ptop_location_id place;
    ptop_stack_id stack;
    MUST(ptop_intern_library(profile, &library, &location.library, &test_error) &&
         ptop_intern_resource(profile, library.name, PTOP_RESOURCE_LIBRARY, &function.resource,
                              &test_error) &&
         ptop_intern_function(profile, &function, &location.function, &test_error) &&
         ptop_intern_location(profile, &location, &place, &test_error) &&
         ptop_intern_stack(profile, parent, place, &stack, &test_error));
    return stack;
}

static struct ptop_series *measured(struct ptop_profile *profile, uint32_t thread, const char *name,
                                    struct ptop_measure measure) {
    ptop_measure_id id;
    struct ptop_series *series;
    MUST(ptop_intern_measure(profile, name, measure, &id, &test_error) &&
         ptop_intern_series(profile, (ptop_thread_id){thread}, id, &series, &test_error));
    return series;
}

static void start_thread(struct ptop_profile *profile, const char *tid) {
    ptop_thread_id id;
    MUST(ptop_add_thread(profile, &id, &test_error));
    struct ptop_thread *thread = &profile->threads.at[id.i];
    thread->pid = add_string(profile, "4242");
    thread->tid = add_string(profile, tid);
    thread->name = add_string(profile, "new");
    thread->process_name = add_string(profile, "game");
}

static void add_beginning(struct ptop_profile *profile) {
    struct ptop_phase_log *log = &profile->phase_log;
    const ptop_string_id update = add_string(profile, "update"), draw = add_string(profile, "draw");
    profile->default_category = category(profile, "Native", PTOP_COLOR_BLUE);
    log->present = true;
    log->capture_id = add_string(profile, "capture-1");
    log->frame_limit = 100;
    log->event_limit = 2000;
    MUST(PTOP_PUSH(&log->catalog[PTOP_PHASE_APP], &test_error, update));
    MUST(PTOP_PUSH(&log->catalog[PTOP_PHASE_RENDER], &test_error, draw));
    MUST(PTOP_PUSH(&log->phases, &test_error,
                   (struct ptop_phase){PTOP_PHASE_RENDER, PTOP_PHASE_APP, draw, update}));
    MUST(PTOP_PUSH(&profile->counters, &test_error,
                   (struct ptop_counter){add_string(profile, "heap"), add_string(profile, "in use"),
                                         add_string(profile, "4242"), PTOP_UNIT_BYTES}));
    MUST(PTOP_PUSH(
        &profile->field_schemas, &test_error,
        (struct ptop_field_schema){add_string(profile, "Load"), add_string(profile, "file"),
                                   add_string(profile, "File"), PTOP_FIELD_STRING_INDEX}));
    for (int i = 0; i < 2; i++)
        MUST(PTOP_PUSH(&profile->payload_strings, &test_error, (struct ptop_string_list){0}));
    MUST(ptop_add_fact(profile, "Status", ptop_text_of("running"), &test_error));
    start_thread(profile, "4242");
    profile->threads.at[0].payload_strings = 1;
}

static void add_changes(struct ptop_profile *profile) {
    start_thread(profile, "4243");
    profile->threads.at[0].name = add_string(profile, "main ✓");
    profile->facts.at[0].value = add_string(profile, "exited");
    profile->default_measure.i = 1;
    profile->completeness = (struct ptop_completeness){
        PTOP_OVERFLOW, 0, 7, add_string(profile, "a ring was full"), 3, 4};
    MUST(ptop_add_warning(profile, &test_error, "no symbols for libm"));
}

static void add_load(struct ptop_profile *profile, unsigned step, int64_t now) {
    struct ptop_marker marker = {.time = {now, now + 50},
                                 .name = add_string(profile, "load"),
                                 .category = category(profile, "IO", PTOP_COLOR_GREEN),
                                 .kind = step ? PTOP_MARKER_UNBOUNDED : PTOP_MARKER_INTERVAL};
    const char *payload = format_text("{\"type\":\"Load\",\"file\":%u}", step);
    const ptop_string_id file = add_string(profile, step ? "b.png" : "a.png");
    MUST(PTOP_PUSH(&profile->payload_strings.at[1], &test_error, file));
    MUST(ptop_add_payload(profile, ptop_text_of(payload), &marker.payload, &test_error));
    MUST(!step ||
         ptop_add_payload(profile, BYTES("{\"ok\":true}"), &marker.closing_payload, &test_error));
    MUST(PTOP_PUSH(&profile->threads.at[0].markers, &test_error, marker));
}

static void add_frame(struct ptop_profile *profile, unsigned step, int64_t now) {
    const struct ptop_phase_record record = {
        step * 9, step ? 0 : 6, {0}, add_string(profile, step ? "hidden" : "")};
    MUST(PTOP_PUSH(&profile->phase_log.records, &test_error, record));
    MUST(PTOP_PUSH(&profile->frames, &test_error,
                   (struct ptop_frame){1 + 2 * step, {now, now + 900}, 800, step, 1}));
}

void specimen_extend(struct ptop_profile *profile, unsigned step) {
    const struct ptop_measure periodic = {.unit = PTOP_UNIT_NANOSECONDS, .interval = 1000};
    const struct ptop_measure zones = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    const int64_t now = step ? 5000000000000 : -1000;
    if (step == 0)
        add_beginning(profile);
    else
        add_changes(profile);
    add_load(profile, step, now);
    add_frame(profile, step, now);

    const ptop_stack_id root = call(
        profile, (ptop_stack_id){0}, "main",
        (struct ptop_location){.address = 0x1040, .line = 12, .flags = PTOP_LOCATION_HAS_ADDRESS});
    const ptop_stack_id leaf =
        call(profile, root, step ? "draw" : "update",
             (struct ptop_location){.address = UINT64_MAX - step,
                                    .line = 40 + step,
                                    .category = category(profile, "Game", PTOP_COLOR_RED),
                                    .flags = PTOP_LOCATION_INLINED});
    if (step)
        profile->stacks.category[leaf.i] = category(profile, "IO", PTOP_COLOR_GREEN);

    struct ptop_series *series = measured(profile, step, "cpu", periodic);
    for (int i = 0; i < 4; i++) {
        const struct ptop_sample sample = {now + i * 100, i ? leaf : root, step ? i - 1.5 : 1000,
                                           step ? 0.25F : (float)i};
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    series = measured(profile, 0, "zones", zones);
    const struct ptop_span inner = {now + 10, 300, leaf, true, true, {profile->frames.len - 1}};
    MUST(ptop_series_add_span(series, &inner, &test_error) &&
         ptop_series_add_span(series, &(struct ptop_span){now, 800, root}, &test_error));
    MUST(ptop_counter_add(&profile->counters.at[0], now, step ? 0.125 : -4096, &test_error));
}
