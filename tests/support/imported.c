#include "tests/support/imported.h"

#include "importers/formats/import.h"

#define PRINT(out, ...) MUST(ptop_buffer_printf(out, &test_error, __VA_ARGS__))

static struct ptop_buffer *new_text(void) {
    struct ptop_buffer *out = new_buffer();
    PRINT(out, "%s", "");
    return out;
}

static ptop_stack_id ancestor(const struct ptop_profile *profile, ptop_stack_id stack,
                              ptop_stack_id below) {
    while (profile->stacks.parent[stack.i].i != below.i)
        stack = profile->stacks.parent[stack.i];
    return stack;
}

static void print_series(struct ptop_buffer *out, const struct ptop_profile *profile,
                         const struct ptop_series *series) {
    for (uint32_t row = 0; series && row < series->len; row++) {
        for (ptop_stack_id at = {0}; at.i != series->stack[row].i;) {
            const char *separator = at.i ? ";" : "";
            at = ancestor(profile, series->stack[row], at);
            PRINT(out, "%s%s", separator,
                  ptop_function_name(profile, ptop_stack_function(profile, at)));
        }
        PRINT(out, " %.17g\n", ptop_sample_weight(series, row));
    }
}

char *samples_as_text(const struct ptop_profile *profile, const char *measure) {
    const ptop_measure_id id =
        ptop_analysis_result(analyse(profile, measure ? format_text("measure %s", measure) : ""))
            ->scope.measure_id;
    struct ptop_buffer *out = new_text();
    for (uint32_t i = 0; i < profile->threads.len; i++)
        print_series(out, profile, ptop_thread_series(&profile->threads.at[i], id));
    return out->at;
}

char *first_stack_as_text(const struct ptop_profile *profile) {
    const ptop_stack_id leaf = profile->threads.at[0].series.at[0].stack[0];
    struct ptop_buffer *out = new_text();
    for (ptop_stack_id at = {0}; at.i != leaf.i;) {
        at = ancestor(profile, leaf, at);
        const struct ptop_location *place =
            &profile->locations.at[profile->stacks.location[at.i].i];
        PRINT(out, "%s|%s|%s:%u|%s%s\n", ptop_function_name(profile, place->function),
              ptop_function_library(profile, place->function),
              ptop_string(profile, profile->functions.at[place->function.i].file), place->line,
              ptop_category_name(profile, profile->stacks.category[at.i]),
              place->flags & PTOP_LOCATION_INLINED ? "|inlined" : "");
    }
    return out->at;
}

char *threads_as_text(const struct ptop_profile *profile) {
    struct ptop_buffer *out = new_text();
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        const struct ptop_thread *thread = &profile->threads.at[i];
        PRINT(out, "%s:%s %s (%s)\n", ptop_string(profile, thread->pid),
              ptop_string(profile, thread->tid), ptop_string(profile, thread->name),
              ptop_string(profile, thread->process_name));
    }
    return out->at;
}

char *remarks_as_text(const struct ptop_profile *profile) {
    struct ptop_buffer *out = new_text();
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        PRINT(out, "%s\n", ptop_string(profile, profile->warnings.at[i]));
    for (uint32_t i = 0; i < profile->facts.len; i++)
        PRINT(out, "%s: %s\n", ptop_string(profile, profile->facts.at[i].label),
              ptop_string(profile, profile->facts.at[i].value));
    return out->at;
}

struct trickle {
    struct ptop_stream stream;
    struct ptop_text unread;
    size_t step;
};

static bool trickle_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                         struct ptop_error *err) {
    struct trickle *self = (struct trickle *)stream;
    *got = PTOP_MIN(PTOP_MIN(capacity, self->step), self->unread.len);
    memcpy(into, self->unread.at, *got);
    self->unread = ptop_text_slice(self->unread, *got, self->unread.len);
    return true;
}

static void trickle_close(struct ptop_stream *stream) {
}

struct ptop_profile *profile_from_trickle(struct ptop_text bytes, size_t step) {
    struct trickle trickle = {{trickle_read, trickle_close}, bytes, step};
    struct ptop_stream *stream = &trickle.stream;
    struct ptop_profile *profile;
    const bool ok = ptop_import(&stream, NULL, &profile, &test_error);
    ptop_stream_close(stream);
    MUST(ok);
    return own(profile, release_profile);
}

char *replace_all(const char *text, const char *old, const char *new) {
    struct ptop_buffer *out = new_text();
    /* The sanitizers make strstr and printf measure all of the text each time. */
    const char *end = text + strlen(text);
    for (const char *at; (at = memchr(text, old[0], (size_t)(end - text))) != NULL;) {
        const bool matches = strncmp(at, old, strlen(old)) == 0;
        MUST(ptop_buffer_append(out, (struct ptop_text){text, (size_t)(at - text)}, &test_error));
        MUST(ptop_buffer_append(out, matches ? ptop_text_of(new) : (struct ptop_text){at, 1},
                                &test_error));
        text = at + (matches ? strlen(old) : 1);
    }
    PRINT(out, "%s", text);
    return out->at;
}

char *repeated(const char *text, size_t times) {
    struct ptop_buffer *out = new_text();
    while (times--)
        MUST(ptop_buffer_append(out, ptop_text_of(text), &test_error));
    return out->at;
}
