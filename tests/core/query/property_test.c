/* Holds the staged, cached query against the naive one, on random profiles and queries. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/calls/label_table.h"
#include "core/calls/thread_table.h"
#include "core/query/event_filter.h"
#include "core/query/functions/groups.h"
#include "core/query/prepare.h"
#include "tests/support/fixture.h"
#include "tests/support/random_profile.h"

enum { MOST_TRANSFORMS = 5 };

struct trial {
    uint64_t seed;
    struct random_profile *source;
    struct random *random;
    const struct ptop_profile *profile;
    struct ptop_query query;
    struct ptop_analysis *analysis;
    PTOP_ARRAY(struct naive_sample) kept; /* by the query as it was at the last check */
    double scope_weight;
};

/* Without these counts, queries that all keep nothing would pass too. */
static unsigned changed_something[PTOP_TRANSFORM_COUNT],
    option_changed_something[PTOP_OPTION_COUNT];

static bool print_option(void *context, enum ptop_option option, const char *value,
                         struct ptop_error *err) {
    print_error("  --%s %s\n", ptop_option_table[option].name, value ? value : "");
    return true;
}

static void expect(const struct trial *trial, const char *what, double actual, double expected) {
    if (actual == expected)
        return;
    ptop_query_visit(&trial->query, print_option, NULL, &test_error);
    fail_msg("seed %" PRIu64 ": %s is %g, not %g", trial->seed, what, actual, expected);
}

static void run_naively(struct trial *trial) {
    MUST(ptop_query_prepare(trial->source->profile, &trial->query, &test_error));
    trial->kept.len = 0;
    trial->scope_weight = 0;
    for (uint32_t i = 0; i < trial->source->samples.len; i++) {
        struct naive_sample sample = trial->source->samples.at[i];
        if (!sample.depth || !naive_in_scope(trial->profile, &trial->query, &sample))
            continue;
        trial->scope_weight += sample.weight;
        naive_filter(trial->profile, &trial->query, &sample);
        if (sample.depth)
            MUST(PTOP_PUSH(&trial->kept, &test_error, sample));
    }
}

static struct naive_sample as_shown(const struct trial *trial, uint32_t row) {
    struct naive_sample sample = trial->kept.at[row];
    if (trial->query.invert)
        naive_reverse(&sample);
    return sample;
}

static void check_node(const struct trial *trial, struct ptop_tree *tree, ptop_node_id id) {
    struct ptop_node node = ptop_tree_node(tree, id);
    ptop_function_id path[NAIVE_ROOM];
    assert_in_range(node.depth, 1, NAIVE_ROOM);
    ptop_tree_path(tree, id, path);
    double total = 0, self = 0;
    unsigned inlining = 0;
    const bool is_stand_in =
        trial->profile->functions.at[node.function.i].flags & PTOP_FUNCTION_STAND_IN;
    bool is_reached = false, has_children = false;
    for (uint32_t row = 0; row < trial->kept.len; row++) {
        struct naive_sample sample = as_shown(trial, row);
        if (sample.depth < node.depth ||
            memcmp(sample.functions, path, node.depth * sizeof *path) != 0)
            continue;
        is_reached = true;
        inlining |=
            sample.is_inlined[node.depth - 1] && !is_stand_in ? PTOP_INLINED : PTOP_NOT_INLINED;
        has_children |= sample.depth > node.depth;
        total += sample.weight;
        if (node.depth == (trial->query.invert ? 1 : sample.depth))
            self += sample.weight;
    }
    expect(trial, "a node's total", node.total, total);
    expect(trial, "a node's self weight", node.self, self);
    /* An inverted tree takes these from calls, which may have merged other stacks too. */
    if (!trial->query.invert)
        expect(trial, "a node's inlining", node.inlining, inlining);
    expect(trial, "whether a node exists", true, is_reached);
    expect(trial, "whether a node has children", node.has_children, has_children);
}

static void check_order(const struct trial *trial, struct ptop_tree *tree, ptop_node_id id) {
    struct ptop_children children;
    MUST(ptop_tree_open(tree, id, &children, &test_error));
    for (uint32_t i = 1; i < children.count; i++) {
        struct ptop_node above = ptop_tree_node(tree, (ptop_node_id){children.first.i + i - 1});
        struct ptop_node below = ptop_tree_node(tree, (ptop_node_id){children.first.i + i});
        expect(trial, "heaviest first", fabs(above.total) >= fabs(below.total), true);
    }
}

static void check_tree(const struct trial *trial) {
    struct ptop_tree *tree;
    MUST(ptop_analysis_tree(trial->analysis, &tree, &test_error));
    double weight = 0;
    for (uint32_t row = 0; row < trial->kept.len; row++) {
        struct naive_sample sample = as_shown(trial, row);
        ptop_node_id reached;
        MUST(ptop_tree_follow(tree, sample.functions, sample.depth, &reached, &test_error));
        expect(trial, "the depth of a stack", ptop_tree_node(tree, reached).depth, sample.depth);
        weight += sample.weight;
    }
    const struct ptop_result *result = ptop_analysis_result(trial->analysis);
    expect(trial, "the weight in scope", result->scope_weight, trial->scope_weight);
    expect(trial, "the weight kept", result->weight, weight);
    expect(trial, "the top node's total", ptop_tree_node(tree, PTOP_TOP_NODE).total, weight);

    for (ptop_node_id node = PTOP_TOP_NODE;;) {
        check_order(trial, tree, node);
        MUST(ptop_tree_next(tree, node, true, &node, &test_error));
        if (node.i == PTOP_TOP_NODE.i)
            break;
        check_node(trial, tree, node);
    }
}

static bool holds(const struct naive_sample *sample, ptop_function_id function) {
    for (uint32_t at = 0; at < sample->depth; at++)
        if (sample->functions[at].i == function.i)
            return true;
    return false;
}

static void check_function(const struct trial *trial, const struct ptop_function_list *list,
                           ptop_function_id function) {
    struct ptop_function_weight expected = {0}, listed = {0};
    bool occurs = false;
    for (uint32_t row = 0; row < trial->kept.len; row++) {
        const struct naive_sample *sample = &trial->kept.at[row];
        occurs |= holds(sample, function);
        expected.total += holds(sample, function) ? sample->weight : 0;
        expected.self += sample->functions[sample->depth - 1].i == function.i ? sample->weight : 0;
    }
    unsigned rows = 0;
    for (uint32_t i = 0; i < list->len; i++) {
        if (list->at[i].function.i == function.i) {
            listed = list->at[i];
            rows++;
        }
    }
    expect(trial, "the rows of a function", rows, occurs);
    expect(trial, "a function's total", listed.total, expected.total);
    expect(trial, "a function's self weight", listed.self, expected.self);
}

static void check_threads(const struct trial *trial) {
    struct ptop_thread_table table;
    MUST(ptop_thread_table_build(ptop_analysis_result(trial->analysis), &trial->query, UINT64_MAX,
                                 &table, &test_error));
    own(table.at, free);
    for (uint32_t i = 0; table.is_filtered && i < table.len; i++) {
        double kept = 0;
        for (uint32_t row = 0; row < trial->kept.len; row++)
            kept += trial->kept.at[row].thread.i == table.at[i].thread.i
                        ? trial->kept.at[row].weight
                        : 0;
        expect(trial, "what a thread keeps", table.at[i].kept, kept);
    }
}

static void check_labels(const struct trial *trial) {
    struct ptop_label_table table;
    MUST(ptop_label_table_build(ptop_analysis_result(trial->analysis), &table, &test_error));
    own(table.at, free);
    for (uint32_t i = 0; i < table.len; i++) {
        double kept = 0;
        for (uint32_t row = 0; row < trial->kept.len; row++) {
            const struct naive_sample *sample = &trial->kept.at[row];
            const char *value =
                strcmp(table.at[i].key, "tenant") == 0 ? sample->tenant : sample->state;
            kept += value && strcmp(value, table.at[i].value) == 0 ? sample->weight : 0;
        }
        expect(trial, "what a label keeps", table.at[i].kept, kept);
    }
}

/* The timeline and the locks keep events one by one. */
static void check_event_filter(const struct trial *trial) {
    const struct ptop_scope *scope = &ptop_analysis_result(trial->analysis)->scope;
    if (scope->measure.kind != PTOP_SAMPLES)
        return;
    struct ptop_event_filter filter;
    MUST(ptop_event_filter_build(trial->profile, &trial->query, &filter, &test_error));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scope->threads.len; i++) {
        const ptop_thread_id thread = scope->threads.at[i];
        const struct ptop_series *series =
            ptop_thread_series(&trial->profile->threads.at[thread.i], scope->measure_id);
        for (uint32_t row = 0; row < series->len; row++)
            kept += series->stack[row].i && series->time[row] >= scope->range.start &&
                    series->time[row] < scope->range.end &&
                    ptop_event_filter_keeps(&filter, thread, series, row);
    }
    ptop_event_filter_free(&filter);
    expect(trial, "the number of events kept", kept, trial->kept.len);
}

static void check(struct trial *trial) {
    run_naively(trial);
    MUST(ptop_analysis_run(trial->analysis, &trial->query, &test_error));
    check_tree(trial);
    check_threads(trial);
    check_labels(trial);
    check_event_filter(trial);
    const struct ptop_function_list *list;
    MUST(ptop_analysis_functions(trial->analysis, &list, &test_error));
    for (ptop_function_id id = {0}; id.i < trial->profile->functions.len; id.i++)
        check_function(trial, list, id);
}

static const char *random_name(struct trial *trial, ptop_function_id function) {
    static const char *const patterns[] = {"/^std|draw/", "/a/", "/^w|^t/", "/0x/"};
    const struct ptop_profile *profile = trial->profile;
    const char *name = ptop_function_name(profile, function),
               *library = ptop_function_library(profile, function);
    const enum ptop_grouping grouping = ptop_function_grouping(profile, function);
    if (grouping != PTOP_GROUP_BY_FUNCTION)
        return format_text("%s:%s", ptop_grouping_name(grouping), name);
    if (one_in(trial->random, 10))
        return RANDOM_ITEM(trial->random, patterns);
    const bool is_root = ptop_function_is_made(profile, function);
    const bool qualified = *library && one_in(trial->random, is_root ? 2 : 4);
    return format_text("%s%s%s%s", is_root ? "root:" : "", name, qualified ? "@" : "",
                       qualified ? library : "");
}

/* Takes names from a stack that is still there, as someone at the screen would. */
static const char *random_argument(struct trial *trial, enum ptop_transform_kind kind) {
    static const char *const libraries[] = {"libc", "libgl", "site"};
    static const char *const markers[] = {"paint", "RE", "flow", "none"};
    struct random *random = trial->random;
    enum ptop_argument argument = ptop_transform_table[kind].argument;
    if (argument == PTOP_ARGUMENT_RESOURCE)
        return RANDOM_ITEM(random, libraries);
    if (argument == PTOP_ARGUMENT_TEXT)
        return RANDOM_ITEM(random, markers);
    if (argument == PTOP_ARGUMENT_NONE)
        return "";
    if (!trial->kept.len || one_in(random, 20))
        return "absent";
    struct naive_sample sample = trial->kept.at[random_below(random, trial->kept.len)];
    uint32_t first = random_below(random, sample.depth), end = first + 1;
    if (argument == PTOP_ARGUMENT_CATEGORY)
        return sample.categories[first].i
                   ? ptop_category_name(trial->profile, sample.categories[first])
                   : "Other";
    if (kind == PTOP_FOCUS_SUBTREE_INVERTED)
        naive_reverse(&sample);
    if (argument == PTOP_ARGUMENT_FUNCTIONS) {
        first = 0;
        end = PTOP_MIN(end, 4);
    }
    const char *names = "";
    for (uint32_t at = first; at < end; at++) {
        if (at + 1 < end && one_in(random, 4))
            continue;
        names = format_text("%s%s%s", names, *names ? ";" : "",
                            random_name(trial, sample.functions[at]));
    }
    return names;
}

static uint64_t fingerprint(const struct trial *trial) {
    uint64_t sum = 0;
    for (uint32_t row = 0; row < trial->kept.len; row++)
        sum += ptop_hash_bytes(trial->kept.at[row].functions,
                               trial->kept.at[row].depth * sizeof(ptop_function_id));
    return sum;
}

static void push_transform(struct trial *trial) {
    enum ptop_transform_kind kind = random_below(trial->random, PTOP_TRANSFORM_COUNT);
    enum ptop_implementation implementation = random_below(trial->random, 3);
    run_naively(trial);
    uint64_t before = fingerprint(trial);
    MUST(ptop_query_push(&trial->query, kind, implementation,
                         ptop_text_of(random_argument(trial, kind)), &test_error));
    trial->query.transforms.at[trial->query.transforms.len - 1].own_code = one_in(trial->random, 6);
    run_naively(trial);
    changed_something[kind] += trial->kept.len && fingerprint(trial) != before;
}

static void set(struct trial *trial, enum ptop_option option, const char *value) {
    MUST(ptop_query_set(&trial->query, option, value, &test_error));
}

static void change_option(struct trial *trial) {
    static const char *const searches[] = {"DRAW", "libgl, main", " app.js ,",
                                           "0x,a", "site",        "/^Draw|0x2/, a"};
    static const char *const labels[] = {"tenant=a", "tenant=b",     "tenant!=c",
                                         "state=on", "tenant=/b|c/", "state!=/f/"};
    static const char *const splits[] = {"thread", "process", "label:tenant"};
    static const char *const groupings[] = {"file", "library", "package"};
    struct random *random = trial->random;
    enum ptop_option option = random_below(random, PTOP_OPTION_COUNT);
    int64_t length_ms = ptop_range_length(trial->profile->extent) / PTOP_NS_PER_MS;
    uint32_t start = random_below(random, (uint32_t)length_ms + 1);
    const char *const values[PTOP_OPTION_COUNT] = {
        [PTOP_OPTION_THREAD] = one_in(random, 2) ? "#0" : "#1",
        [PTOP_OPTION_MEASURE] = one_in(random, 2) ? "cpu" : "zones",
        [PTOP_OPTION_RANGE] = format_text("%u,%u", start, start + 1 + random_below(random, 30)),
        [PTOP_OPTION_IMPLEMENTATION] = one_in(random, 2) ? "js" : "native",
        [PTOP_OPTION_SEARCH] = RANDOM_ITEM(random, searches),
        [PTOP_OPTION_LABEL] = RANDOM_ITEM(random, labels),
        [PTOP_OPTION_SPLIT_BY] = RANDOM_ITEM(random, splits),
        [PTOP_OPTION_GROUP_BY] = RANDOM_ITEM(random, groupings),
        [PTOP_OPTION_OWN_CODE] = "",
        [PTOP_OPTION_INVERT] = "",
        [PTOP_OPTION_HIDE_IDLE] = "",
    };
    if (!values[option] || (option != PTOP_OPTION_MEASURE && one_in(random, 3))) {
        ptop_query_clear(&trial->query, option);
        return;
    }
    run_naively(trial);
    const uint64_t before = fingerprint(trial);
    set(trial, option, values[option]);
    run_naively(trial);
    option_changed_something[option] += trial->kept.len && fingerprint(trial) != before;
}

static void release_trial(void *pointer) {
    struct trial *trial = pointer;
    ptop_analysis_free(trial->analysis);
    ptop_query_free(&trial->query);
    free(trial->kept.at);
    free(trial);
}

static struct trial *start_trial(uint64_t seed, const char *measure, uint32_t ms) {
    struct random_profile *source = random_profile_new(seed);
    random_profile_extend(source, ms);
    struct trial *trial;
    MUST(PTOP_NEW(trial, 1, &test_error));
    *trial = (struct trial){seed, source, &source->random, source->profile};
    own(trial, release_trial);
    set(trial, PTOP_OPTION_MEASURE, measure);
    MUST(ptop_analysis_new(trial->profile, PTOP_MERGE_BY_FUNCTION, &trial->analysis, &test_error));
    return trial;
}

static void check_fresh_queries(void **state, const char *measure) {
    memset(changed_something, 0, sizeof changed_something);
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct trial *trial = start_trial(seed, measure, 30);
        for (uint32_t count = random_below(trial->random, 10); count; count--)
            change_option(trial);
        set(trial, PTOP_OPTION_MEASURE, measure);
        for (uint32_t count = random_below(trial->random, MOST_TRANSFORMS + 1); count; count--)
            push_transform(trial);
        check(trial);
        fixture_teardown(state);
    }
    for (int kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++)
        assert_in_range(changed_something[kind], 20, UINT32_MAX);
}

static void queries_on_samples_match_the_naive_version(void **state) {
    static const enum ptop_option options[] = {PTOP_OPTION_SPLIT_BY, PTOP_OPTION_LABEL,
                                               PTOP_OPTION_OWN_CODE, PTOP_OPTION_GROUP_BY};
    check_fresh_queries(state, "cpu");
    for (size_t i = 0; i < PTOP_COUNT(options); i++)
        assert_in_range(option_changed_something[options[i]], 100, UINT32_MAX);
}

static void queries_on_spans_match_the_naive_version(void **state) {
    check_fresh_queries(state, "zones");
}

static void change_something(struct trial *trial) {
    uint32_t count = trial->query.transforms.len;
    if (one_in(trial->random, 2))
        change_option(trial);
    else if (count == MOST_TRANSFORMS || (count && (!trial->kept.len || one_in(trial->random, 3))))
        ptop_query_remove_transform(&trial->query, random_below(trial->random, count));
    else
        push_transform(trial);
}

static void one_analysis_follows_changing_queries_and_a_growing_profile(void **state) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct trial *trial = start_trial(seed, seed % 2 ? "cpu" : "zones", 30);
        for (int step = 0; step < 60; step++) {
            if (one_in(trial->random, 20))
                random_profile_extend(trial->source, 6);
            for (uint32_t count = random_below(trial->random, 3); count; count--)
                change_something(trial);
            check(trial);
        }
        fixture_teardown(state);
    }
}

static void ranges_hold_across_blocks_of_rows(void **state) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct trial *trial = start_trial(seed, seed % 2 ? "cpu" : "zones", 3 * PTOP_BLOCK_ROWS);
        for (uint32_t start = 0; start < 3 * PTOP_BLOCK_ROWS; start += 61) {
            set(trial, PTOP_OPTION_RANGE, format_text("%u,%u", start, start + 64));
            check(trial);
        }
        fixture_teardown(state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(queries_on_samples_match_the_naive_version),
        TEST(queries_on_spans_match_the_naive_version),
        TEST(one_analysis_follows_changing_queries_and_a_growing_profile),
        TEST(ranges_hold_across_blocks_of_rows),
    };
    return cmocka_run_group_tests_name("core/property", tests, NULL, NULL);
}
