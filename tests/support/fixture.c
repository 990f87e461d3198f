#include "tests/support/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/query/prepare.h"

struct ptop_error test_error;

struct owned {
    void *pointer;
    void (*release)(void *);
};

static PTOP_ARRAY(struct owned) owned;

void fixture_fail(const char *call, const char *file, int line) {
    print_error("%s failed: %s (at \"%s\")\n", call, test_error.message, test_error.path);
    _fail(file, line);
    abort();
}

void *own(void *pointer, void (*release)(void *)) {
    MUST(PTOP_PUSH(&owned, &test_error, (struct owned){pointer, release}));
    return pointer;
}

int fixture_teardown(void **state) {
    (void)state;
    while (owned.len) {
        const struct owned last = owned.at[--owned.len];
        last.release(last.pointer);
    }
    return 0;
}

char *format_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    MUST(length >= 0);
    return own(text, free);
}

void release_profile(void *profile) {
    ptop_profile_free(profile);
}

static void release_query(void *query) {
    ptop_query_free(query);
    free(query);
}

static void release_analysis(void *analysis) {
    ptop_analysis_free(analysis);
}

static ptop_string_id string_of(struct ptop_profile *profile, struct ptop_text text) {
    ptop_string_id id;
    MUST(ptop_intern_string(profile, text, &id, &test_error));
    return id;
}

static ptop_location_id location_of(struct ptop_profile *profile, struct ptop_text cell) {
    struct ptop_function function = {0};
    struct ptop_location location = {0};
    while (cell.len && cell.at[cell.len - 1] == ']') {
        const char *open = memrchr(cell.at, '[', cell.len);
        if (!open)
            break;
        struct ptop_text tag = ptop_text_slice(cell, open - cell.at + 1, cell.len - 1);
        if (ptop_text_strip_prefix(&tag, "lib:")) {
            const ptop_string_id name = string_of(profile, tag);
            const bool is_script = ptop_text_strip_suffix(&tag, ".js");
            MUST(ptop_intern_resource(profile, name,
                                      is_script ? PTOP_RESOURCE_URL : PTOP_RESOURCE_LIBRARY,
                                      &function.resource, &test_error));
        } else if (ptop_text_strip_prefix(&tag, "cat:")) {
            const struct ptop_category category = {string_of(profile, tag), PTOP_COLOR_BLUE};
            MUST(ptop_intern_category(profile, category, &location.category, &test_error));
        } else {
            break;
        }
        cell.len = open - cell.at;
    }
    function.name = string_of(profile, cell);
    function.flags = ptop_text_strip_suffix(&cell, ".js") ? PTOP_FUNCTION_JS : 0;
    ptop_location_id id;
    MUST(ptop_intern_function(profile, &function, &location.function, &test_error));
    MUST(ptop_intern_location(profile, &location, &id, &test_error));
    return id;
}

/* The cell that starts at this byte of the line; it ends at two spaces. */
static struct ptop_text cell_at(struct ptop_text line, size_t start) {
    if (start >= line.len || line.at[start] == ' ' || (start && line.at[start - 1] != ' '))
        return ptop_text_of("");
    const char *gap = memmem(line.at + start, line.len - start, "  ", 2);
    return ptop_text_trim(ptop_text_slice(line, start, gap ? gap - line.at : line.len));
}

static ptop_stack_id stack_of_column(struct ptop_profile *profile, const char *diagram,
                                     size_t start) {
    ptop_stack_id stack = {0};
    struct ptop_text rest = ptop_text_of(diagram), line;
    while (ptop_text_split(&rest, '\n', &line) && cell_at(line, start).len)
        MUST(ptop_intern_stack(profile, stack, location_of(profile, cell_at(line, start)), &stack,
                               &test_error));
    return stack;
}

struct ptop_profile *profile_from_text(const char *diagram) {
    struct ptop_profile *profile;
    ptop_thread_id thread;
    ptop_measure_id cpu;
    struct ptop_series *series;
    MUST(ptop_profile_new(&profile, &test_error));
    own(profile, release_profile);
    profile->format = "Diagram";
    MUST(ptop_intern_measure(profile, "cpu", (struct ptop_measure){.interval = PTOP_NS_PER_MS},
                             &cpu, &test_error));
    MUST(ptop_add_thread(profile, &thread, &test_error));
    profile->threads.at[0].name = string_of(profile, ptop_text_of("main"));
    profile->threads.at[0].pid = profile->threads.at[0].tid = string_of(profile, ptop_text_of("1"));
    MUST(ptop_intern_series(profile, thread, cpu, &series, &test_error));

    const struct ptop_text top = {diagram, strcspn(diagram, "\n")};
    for (size_t start = 0; start < top.len; start += cell_at(top, start).len + 1) {
        if (!cell_at(top, start).len)
            continue;
        const struct ptop_sample sample = {.time = (int64_t)series->len * PTOP_NS_PER_MS,
                                           .stack = stack_of_column(profile, diagram, start),
                                           .weight = 1};
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    ptop_profile_publish(profile);
    return profile;
}

struct ptop_query *query_from_text(const char *options) {
    struct ptop_query *query = own(calloc(1, sizeof *query), release_query);
    struct ptop_text rest = ptop_text_of(options), line, name;
    while (ptop_text_split(&rest, '\n', &line)) {
        if (!line.len || !ptop_text_split(&line, ' ', &name))
            continue;
        enum ptop_option option = 0;
        while (option < PTOP_OPTION_COUNT && !ptop_text_is(name, ptop_option_table[option].name))
            option++;
        assert_true(option < PTOP_OPTION_COUNT);
        MUST(ptop_query_set(query, option, own(ptop_text_copy(line, &test_error), free),
                            &test_error));
    }
    return query;
}

struct ptop_analysis *analyse(const struct ptop_profile *profile, const char *options) {
    struct ptop_analysis *analysis;
    MUST(ptop_analysis_new(profile, PTOP_MERGE_BY_FUNCTION, &analysis, &test_error));
    own(analysis, release_analysis);
    const struct ptop_query *query = query_from_text(options);
    /* The fixture owns every profile, and preparing one changes none of its events. */
    MUST(ptop_query_prepare((struct ptop_profile *)profile, query, &test_error));
    MUST(ptop_analysis_run(analysis, query, &test_error));
    return analysis;
}

char *tree_as_text(const struct ptop_profile *profile, const char *options) {
    struct ptop_tree *tree;
    struct ptop_buffer text = {0};
    MUST(ptop_analysis_tree(analyse(profile, options), &tree, &test_error));
    MUST(ptop_buffer_reserve(&text, 0, &test_error));
    for (ptop_node_id id = PTOP_TOP_NODE;;) {
        MUST(ptop_tree_next(tree, id, true, &id, &test_error));
        if (!id.i)
            return own(text.at, free);
        const struct ptop_node node = ptop_tree_node(tree, id);
        MUST(ptop_buffer_printf(&text, &test_error, "%*s%s total=%.15g self=%.15g\n",
                                2 * (int)(node.depth - 1), "",
                                ptop_function_name(profile, node.function), node.total, node.self));
    }
}
