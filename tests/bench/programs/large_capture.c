/* tests/bench/programs/large_capture.c: writes a made-up .ptop to standard output. It has either so
 * many call nodes, with samples and markers, or so many spans, in frames. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/builder.h"
#include "importers/formats/ptop/writer.h"

enum { LIBRARIES = 12, CALLEES = 8, NODES_A_FUNCTION = 50, LONGEST_BRANCH = 8 };
enum { THREADS = 4, SYSTEMS = 20, JOBS = 9, FRAME_NS = 16 * PTOP_NS_PER_MS };

struct maker {
    struct ptop_profile *profile;
    PTOP_ARRAY(ptop_location_id) locations;
    uint64_t random;
};

static uint32_t below(struct maker *maker, uint32_t limit) {
    maker->random = maker->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((maker->random >> 32) * limit >> 32);
}

static bool add_name(struct maker *maker, const char *stem, uint32_t number, ptop_string_id *out,
                     struct ptop_error *err) {
    char name[64];
    snprintf(name, sizeof name, "%s%u", stem, number);
    return ptop_intern_string(maker->profile, ptop_text_of(name), out, err);
}

static bool add_functions(struct maker *maker, uint32_t count, struct ptop_error *err) {
    for (uint32_t i = 0; i < count; i++) {
        struct ptop_function function = {0};
        struct ptop_location location = {0};
        ptop_string_id library;
        ptop_location_id id;
        TRY(add_name(maker, "engine::world::update_", i, &function.name, err) &&
            add_name(maker, "libpart", i % LIBRARIES, &library, err) &&
            ptop_intern_resource(maker->profile, library, PTOP_RESOURCE_LIBRARY, &function.resource,
                                 err) &&
            ptop_intern_function(maker->profile, &function, &location.function, err) &&
            ptop_intern_location(maker->profile, &location, &id, err) &&
            PTOP_PUSH(&maker->locations, err, id));
    }
    return true;
}

static bool add_series(struct maker *maker, const char *name, struct ptop_measure measure,
                       struct ptop_series **out, struct ptop_error *err) {
    struct ptop_profile *profile = maker->profile;
    ptop_thread_id thread;
    ptop_measure_id id;
    return ptop_add_thread(profile, &thread, err) &&
           add_name(maker, "", 1, &profile->threads.at[thread.i].pid, err) &&
           add_name(maker, "", thread.i + 1, &profile->threads.at[thread.i].tid, err) &&
           add_name(maker, "worker ", thread.i, &profile->threads.at[thread.i].name, err) &&
           ptop_intern_measure(profile, name, measure, &id, err) &&
           ptop_intern_series(profile, thread, id, out, err);
}

static bool add_marker(struct maker *maker, int64_t time, struct ptop_error *err) {
    struct ptop_marker marker = {.time = {time, time + below(maker, PTOP_NS_PER_MS)},
                                 .kind = PTOP_MARKER_INTERVAL};
    char text[32];
    snprintf(text, sizeof text, "task %u", below(maker, 10000));
    return add_name(maker, "Event", below(maker, 50), &marker.name, err) &&
           ptop_add_text_payload(maker->profile, "Text", "name", ptop_text_of(text),
                                 &marker.payload, err) &&
           PTOP_PUSH(&maker->profile->threads.at[0].markers, err, marker);
}

/* Each sample leaves an earlier stack somewhere, and each function has a few that it calls. */
static bool add_calls(struct maker *maker, uint32_t nodes, struct ptop_error *err) {
    struct ptop_profile *profile = maker->profile;
    struct ptop_series *series;
    ptop_stack_id stack;
    TRY(add_functions(maker, nodes / NODES_A_FUNCTION + 1, err) &&
        add_series(maker, "cpu", (struct ptop_measure){.interval = PTOP_NS_PER_MS}, &series, err) &&
        ptop_declare_field(profile, "Text", "name", "Name", err) &&
        ptop_intern_stack(profile, (ptop_stack_id){0}, maker->locations.at[0], &stack, err));
    for (int64_t time = 0; profile->stacks.len <= nodes; time += PTOP_NS_PER_MS) {
        stack.i = 1 + below(maker, profile->stacks.len - 1);
        for (uint32_t left = 1 + below(maker, LONGEST_BRANCH); left > 0; left--) {
            const uint64_t call =
                ptop_pair(profile->stacks.location[stack.i].i, below(maker, CALLEES));
            const uint32_t callee = ptop_hash_bytes(&call, sizeof call) % maker->locations.len;
            TRY(ptop_intern_stack(profile, stack, maker->locations.at[callee], &stack, err));
        }
        TRY(ptop_series_add_sample(series, &(struct ptop_sample){time, stack, .weight = 1}, err) &&
            add_marker(maker, time, err));
    }
    return true;
}

/* Spans come as they end, the innermost first. */
static bool add_system(struct maker *maker, struct ptop_series *series, ptop_stack_id parent,
                       uint32_t number, int64_t *time, struct ptop_error *err) {
    const ptop_location_id *own = &maker->locations.at[1 + number * (JOBS + 1)];
    struct ptop_span system = {.start = (*time)++, .has_parent = true};
    TRY(ptop_intern_stack(maker->profile, parent, own[0], &system.stack, err));
    for (uint32_t i = 1; i <= JOBS; i++) {
        struct ptop_span job = {*time, 1000 + below(maker, 80000), .has_parent = true};
        TRY(ptop_intern_stack(maker->profile, system.stack, own[i], &job.stack, err) &&
            ptop_series_add_span(series, &job, err));
        *time += job.duration;
    }
    system.duration = *time - system.start;
    return ptop_series_add_span(series, &system, err);
}

static bool add_spans(struct maker *maker, uint32_t spans, struct ptop_error *err) {
    const struct ptop_measure zones = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    ptop_stack_id root;
    TRY(add_functions(maker, 1 + SYSTEMS * (JOBS + 1), err) &&
        ptop_intern_stack(maker->profile, (ptop_stack_id){0}, maker->locations.at[0], &root, err));
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        struct ptop_series *series;
        TRY(add_series(maker, "zones", zones, &series, err));
        for (int64_t start = 0; series->len < spans / THREADS; start += FRAME_NS) {
            int64_t time = start + 1;
            for (uint32_t system = 0; system < SYSTEMS; system++)
                TRY(add_system(maker, series, root, system, &time, err));
            const struct ptop_span span = {.start = start, .duration = time - start, .stack = root};
            const struct ptop_frame frame = {.id = maker->profile->frames.len + 1,
                                             .time = {start, time},
                                             .duration = span.duration};
            TRY(ptop_series_add_span(series, &span, err) &&
                (thread > 0 || PTOP_PUSH(&maker->profile->frames, err, frame)));
        }
    }
    return true;
}

int main(int count, char **arguments) {
    uint64_t size, seed;
    if (count != 4 || (strcmp(arguments[1], "calls") != 0 && strcmp(arguments[1], "spans") != 0) ||
        !ptop_text_to_u64(ptop_text_of(arguments[2]), &size) || size > PTOP_MAX_ROWS ||
        !ptop_text_to_u64(ptop_text_of(arguments[3]), &seed)) {
        fputs("usage: large_capture calls|spans COUNT SEED\n", stderr);
        return EXIT_FAILURE;
    }
    struct ptop_error err;
    struct maker maker = {.random = seed};
    struct ptop_writer *writer = NULL;
    const bool ok = ptop_profile_new(&maker.profile, &err) &&
                    (strcmp(arguments[1], "calls") == 0 ? add_calls : add_spans)(
                        &maker, (uint32_t)size, &err) &&
                    ptop_writer_open(STDOUT_FILENO, maker.profile, 0, &writer, &err) &&
                    ptop_writer_finish(writer, &err);
    ptop_writer_free(writer);
    free(maker.locations.at);
    ptop_profile_free(maker.profile);
    if (!ok)
        fprintf(stderr, "large_capture: %s\n", err.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
