#include "tests/support/random_profile.h"

#include <stdlib.h>

#include "tests/support/build.h"

static const struct function_sketch sketches[] = {
    {.name = "main"},
    {.name = "walk", .library = "libc"},
    {.name = "std::sort", .file = "/usr/include/algo.h"},
    {.name = "std::swap", .file = "/usr/include/algo.h"},
    {.name = "gl::clear", .library = "libgl", .file = "Draw.c"},
    {.name = "parse",
     .library = "site",
     .file = "node_modules/yaml/a.js",
     .flags = PTOP_FUNCTION_JS},
    {.name = "walk", .library = "libgl"},
    {.name = "draw", .library = "libgl", .file = "Draw.c"},
    {.name = "0x10", .library = "libgl"},
    {.name = "0x20"},
    {.name = "label", .flags = PTOP_FUNCTION_RELEVANT_FOR_JS},
    {.name = "tick", .library = "site", .file = "app.js", .flags = PTOP_FUNCTION_JS},
    {.name = "draw", .library = "site", .file = "app.js", .flags = PTOP_FUNCTION_JS},
    {.name = "decode", .library = "site"},
    {.name = "eval", .flags = PTOP_FUNCTION_JS},
};

/* A stack in both forms. */
struct path {
    struct naive_sample sample;
    ptop_stack_id stacks[NAIVE_MAX_DEPTH + 1];
};

static void descend(struct random_profile *self, struct path *path) {
    static const char *const categories[] = {"Idle", "Layout", "Script", NULL, NULL, NULL};
    struct naive_sample *sample = &path->sample;
    const char *category = RANDOM_ITEM(&self->random, categories);
    ptop_function_id function =
        self->functions.at[random_below(&self->random, self->functions.len)];
    uint32_t at = sample->depth++;
    sample->functions[at] = function;
    sample->categories[at] = !category && at
                                 ? sample->categories[at - 1]
                                 : add_category(self->profile, category ? category : "Other");
    sample->is_inlined[at] = one_in(&self->random, 4);
    const struct ptop_location place = {.function = function,
                                        .category = add_category(self->profile, category),
                                        .flags =
                                            sample->is_inlined[at] ? PTOP_LOCATION_INLINED : 0};
    ptop_location_id location;
    MUST(ptop_intern_location(self->profile, &place, &location, &test_error) &&
         ptop_intern_stack(self->profile, path->stacks[at], location, &path->stacks[at + 1],
                           &test_error));
}

static void attach_labels(struct random_profile *self, struct naive_sample *sample,
                          ptop_stack_id *stack) {
    static const char *const tenants[] = {NULL, "a", "b", "c"}, *const states[] = {NULL, "on",
                                                                                   "off"};
    sample->tenant = RANDOM_ITEM(&self->random, tenants);
    sample->state = RANDOM_ITEM(&self->random, states);
    ptop_labels_id labels = {0};
    MUST((!sample->tenant ||
          ptop_add_label(self->profile, "tenant", sample->tenant, &labels, &test_error)) &&
         (!sample->state ||
          ptop_add_label(self->profile, "state", sample->state, &labels, &test_error)) &&
         ptop_label_stack(self->profile, labels, stack, &test_error));
}

static void list_sample(struct random_profile *self, struct naive_sample sample, int64_t ms,
                        double weight) {
    sample.time = ms * PTOP_NS_PER_MS;
    sample.weight = weight;
    MUST(PTOP_PUSH(&self->samples, &test_error, sample));
}

static void add_samples(struct random_profile *self, ptop_thread_id thread, uint32_t ms) {
    static const double weights[] = {1, 1, 1, 1, 2, 0.25, -1};
    struct path path = {.sample = {.thread = thread, .measure = self->cpu}};
    for (uint32_t i = 0; i < ms; i++) {
        path.sample.depth = random_below(&self->random, path.sample.depth + 1);
        uint32_t depth = random_below(&self->random, NAIVE_MAX_DEPTH + 1);
        while (path.sample.depth < depth)
            descend(self, &path);
        int64_t time =
            self->end_ms + (one_in(&self->random, 8) ? random_below(&self->random, ms) : i);
        double weight = RANDOM_ITEM(&self->random, weights);
        struct ptop_sample sample = {time * PTOP_NS_PER_MS, path.stacks[path.sample.depth], weight};
        attach_labels(self, &path.sample, &sample.stack);
        list_sample(self, path.sample, time, weight);
        MUST(ptop_series_add_sample(series_of(self->profile, thread, self->cpu), &sample,
                                    &test_error));
    }
}

static void close_span(struct random_profile *self, struct path *path, const int64_t *starts,
                       int64_t now) {
    uint32_t at = --path->sample.depth;
    struct ptop_span span = {.start = starts[at] * PTOP_NS_PER_MS,
                             .duration = (now - starts[at]) * PTOP_NS_PER_MS,
                             .stack = path->stacks[at + 1],
                             .has_parent = at > 0};
    MUST(ptop_series_add_span(series_of(self->profile, path->sample.thread, self->zones), &span,
                              &test_error));
}

static void add_spans(struct random_profile *self, ptop_thread_id thread, uint32_t ms) {
    struct path path = {.sample = {.thread = thread, .measure = self->zones}};
    int64_t starts[NAIVE_MAX_DEPTH] = {0}, end = self->end_ms + ms;
    for (int64_t now = self->end_ms; now < end; now++) {
        while (path.sample.depth && !one_in(&self->random, 3))
            close_span(self, &path, starts, now);
        while (path.sample.depth < NAIVE_MAX_DEPTH && !one_in(&self->random, 3)) {
            starts[path.sample.depth] = now;
            descend(self, &path);
        }
        for (struct naive_sample open = path.sample; open.depth; open.depth--)
            list_sample(self, open, now, open.depth == path.sample.depth ? PTOP_NS_PER_MS : 0);
    }
    while (path.sample.depth)
        close_span(self, &path, starts, end);
}

static void add_markers(struct random_profile *self, ptop_thread_id thread, uint32_t ms) {
    static const char *const names[] = {"Paint", "Repaint", "Reflow"};
    for (uint32_t i = 0; i < ms / 6; i++) {
        int64_t start = self->end_ms + random_below(&self->random, ms);
        int64_t length = random_below(&self->random, 10);
        add_marker(self->profile, thread, RANDOM_ITEM(&self->random, names), start, start + length);
    }
}

void random_profile_extend(struct random_profile *self, uint32_t ms) {
    for (ptop_thread_id thread = {0}; thread.i < RANDOM_THREADS; thread.i++) {
        add_samples(self, thread, ms);
        add_spans(self, thread, ms);
        add_markers(self, thread, ms);
    }
    self->end_ms += ms;
    ptop_profile_publish(self->profile);
}

static void release(void *pointer) {
    struct random_profile *self = pointer;
    free(self->samples.at);
    free(self->functions.at);
    free(self);
}

struct random_profile *random_profile_new(uint64_t seed) {
    struct random_profile *self;
    MUST(PTOP_NEW(self, 1, &test_error));
    own(self, release);
    self->random.state = seed;
    self->profile = empty_profile();
    self->end_ms = (int64_t)random_below(&self->random, 100) - 50;
    self->cpu = add_measure(self->profile, "cpu", PTOP_SAMPLES);
    self->zones = add_measure(self->profile, "zones", PTOP_SPANS);
    for (uint32_t i = 0; i < RANDOM_THREADS; i++)
        add_thread(self->profile, "worker");
    for (uint32_t count = 2 + random_below(&self->random, 10); count; count--) {
        ptop_function_id function =
            add_function(self->profile, RANDOM_ITEM(&self->random, sketches));
        MUST(PTOP_PUSH(&self->functions, &test_error, function));
    }
    return self;
}
