/* An extract, asked for everything, must give what the query gave on its source. */
#include "core/extract/extract.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/loss_line.h"
#include "core/model/timeless.h"
#include "core/query/prepare.h"
#include "core/query/weighted_stacks.h"
#include "tests/support/build.h"
#include "tests/support/native.h"
#include "tests/support/process.h"
#include "tests/support/random_profile.h"

static void release(void *extract) {
    ptop_extract_free(extract);
    free(extract);
}

static struct ptop_extract *add(struct ptop_extract *extract, struct ptop_profile *source,
                                const char *options) {
    extract = extract ? extract : own(calloc(1, sizeof *extract), release);
    const struct ptop_query *query = query_from_text(options);
    MUST(ptop_query_prepare(source, query, &test_error) &&
         ptop_extract_add(extract, source, "source", query, &test_error));
    return extract;
}

static struct ptop_profile *extract_of(struct ptop_profile *source, const char *options) {
    return add(NULL, source, options)->profile;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_root(const struct ptop_profile *profile, ptop_function_id function) {
    const char *name = ptop_function_name(profile, function);
    return !strcmp(name, "worker") || !strcmp(name, "[no tenant]") || strlen(name) == 1;
}

/* Each path of names and categories that has weight, with that weight. */
static char *stacks_as_text(const struct ptop_profile *profile, const char *options) {
    const struct ptop_weighted_stacks *weighted;
    struct ptop_stage stage;
    MUST(ptop_analysis_stacks(analyse(profile, options), &weighted, &stage, &test_error));
    const bool inverted = query_from_text(options)->invert;
    char **rows = own(calloc(weighted->leaves.len + 1, sizeof *rows), free);
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        char *path = "";
        for (ptop_stack_node n = stage.node_of_leaf[leaf]; n; n = stage.parent[n]) {
            char *step = format_text(
                "%s@%s/%s;", ptop_function_name(profile, stage.function[n]),
                ptop_function_library(profile, stage.function[n]),
                /* The root of a split has no category until it is written. */
                is_root(profile, stage.function[n])
                    ? ""
                    : ptop_category_name(profile, ptop_weighted_stacks_category(weighted, n)));
            path = format_text("%s%s", inverted ? path : step, inverted ? step : path);
        }
        rows[leaf] = format_text("%s=%.2f", path, *path ? weighted->leaves.at[leaf].weight : 0);
    }
    ptop_stage_free(&stage);
    qsort(rows, weighted->leaves.len, sizeof *rows, by_text);
    char *text = "";
    double sum = 0;
    for (uint32_t i = 0; i < weighted->leaves.len; i++) {
        const int len = (int)strcspn(rows[i], "=");
        sum += atof(rows[i] + len + 1);
        if (i + 1 < weighted->leaves.len && strncmp(rows[i], rows[i + 1], len + 1) == 0)
            continue;
        text = sum ? format_text("%s%.*s %.2f\n", text, len, rows[i], sum) : text;
        sum = 0;
    }
    return text;
}

static const char *random_argument(struct random_profile *source, enum ptop_transform_kind kind) {
    static const char *const others[][3] = {[PTOP_ARGUMENT_CATEGORY] = {"Other", "Layout", "Idle"},
                                            [PTOP_ARGUMENT_RESOURCE] = {"libc", "libgl", "site"},
                                            [PTOP_ARGUMENT_TEXT] = {"paint", "RE", "flow"},
                                            [PTOP_ARGUMENT_NONE] = {"", "", ""}};
    const enum ptop_argument argument = ptop_transform_table[kind].argument;
    if (argument >= PTOP_ARGUMENT_CATEGORY)
        return RANDOM_ITEM(&source->random, others[argument]);
    return ptop_function_name(
        source->profile,
        source->functions.at[random_below(&source->random, source->functions.len)]);
}

static const char *random_query(struct random_profile *source, const char *measure) {
    static const char *const options[] = {"thread #1",         "range 3,21.5",
                                          "implementation js", "search a",
                                          "hide-idle",         "invert",
                                          "own-code",          "group-by library",
                                          "split-by thread",   "split-by label:tenant",
                                          "label tenant!=b"};
    struct random *random = &source->random;
    const char *text = format_text("measure %s", measure);
    for (size_t i = 0; i < PTOP_COUNT(options); i++)
        text = one_in(random, 6) ? format_text("%s\n%s", text, options[i]) : text;
    for (uint32_t count = random_below(random, 3); count; count--) {
        const enum ptop_transform_kind kind = random_below(random, PTOP_TRANSFORM_COUNT);
        text = format_text("%s\ntransform %s=%s", text, ptop_transform_table[kind].name,
                           random_argument(source, kind));
    }
    return text;
}

static void check_random_queries(void **state, const char *measure) {
    unsigned changed = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct random_profile *source = random_profile_new(seed);
        random_profile_extend(source, 30);
        const char *query = random_query(source, measure);
        const char *expected = stacks_as_text(source->profile, query);
        const char *actual = stacks_as_text(extract_of(source->profile, query), "");
        if (strcmp(actual, expected) != 0)
            fail_msg("seed %" PRIu64 ", %s:\n%s\nis not\n%s", seed, query, actual, expected);
        changed += *expected &&
                   strcmp(expected,
                          stacks_as_text(source->profile, format_text("measure %s", measure))) != 0;
        fixture_teardown(state);
    }
    assert_in_range(changed, 500, UINT32_MAX);
}

static void samples_keep_what_the_query_gives(void **state) {
    check_random_queries(state, "cpu");
}

static void spans_keep_what_the_query_gives(void **state) {
    check_random_queries(state, "zones");
}

static void no_query_loses_nothing(void **state) {
    struct ptop_profile *source =
        profile_from_bytes(bytes_of_file("tests/end_to_end/data/game.json").at);
    const struct ptop_profile *copy = extract_of(source, "");
    assert_string_equal(strstr(profile_as_text(copy), "thread"),
                        strstr(profile_as_text(source), "thread"));
    assert_int_equal(copy->phase_log.records.len, 7);
}

/* From "a;b 1 4": a path, a start and an end in milliseconds, a line each. */
static struct ptop_profile *profile_of_spans(const char *lines) {
    struct ptop_profile *profile = empty_profile();
    const ptop_measure_id zones = add_measure(profile, "zones", PTOP_SPANS);
    const ptop_thread_id thread = add_thread(profile, "main");
    char path[64];
    for (int start, end, used; sscanf(lines, "%63s %d %d%n", path, &start, &end, &used) == 3;
         lines += used) {
        struct ptop_span span = {start * PTOP_NS_PER_MS, (end - start) * PTOP_NS_PER_MS,
                                 .has_parent = strchr(path, ';') != NULL};
        for (char *name = strtok(path, ";"); name; name = strtok(NULL, ";"))
            span.stack = add_call(profile, span.stack,
                                  add_function(profile, (struct function_sketch){name}), NULL);
        MUST(ptop_series_add_span(series_of(profile, thread, zones), &span, &test_error));
    }
    ptop_profile_publish(profile);
    return profile;
}

static char *spans_after(const char *lines, const char *options) {
    const struct ptop_profile *profile = extract_of(profile_of_spans(lines), options);
    const struct ptop_series *series = profile->threads.at[0].series.at;
    char *text = "";
    for (uint32_t row = 0; row < series->len; row++) {
        const struct ptop_range time = ptop_span_range(series, row);
        text = format_text(
            "%s%s %d-%d ", text,
            ptop_function_name(profile, ptop_stack_function(profile, series->stack[row])),
            (int)(time.start / PTOP_NS_PER_MS), (int)(time.end / PTOP_NS_PER_MS));
    }
    return text;
}

static void spans_stay_whole_unless_they_lose_time(void **state) {
    const char *spans = "a;b;c 2 3  a;b 1 4  a;b 4 6  a;d 6 8  a;e 6 6  a 0 9  a 9 10";
    assert_string_equal(spans_after(spans, "transform merge-function=none"),
                        "a 0-9 b 1-4 c 2-3 b 4-6 e 6-6 d 6-8 a 9-10 ");
    assert_string_equal(spans_after(spans, "transform merge-function=b"),
                        "a 0-9 c 2-3 e 6-6 d 6-8 a 9-10 ");
    assert_string_equal(spans_after(spans, "transform focus-function=b"), "b 1-4 c 2-3 b 4-6 ");
    assert_string_equal(spans_after(spans, "transform drop-function=b"),
                        "a 0-1 a 6-9 e 6-6 d 6-8 a 9-10 ");
    assert_string_equal(spans_after(spans, "range 3,5"), "b 3-4 b 4-5 a 3-5 ");
}

static void children_that_overlap_keep_their_weights(void **state) {
    struct ptop_profile *source = profile_of_spans("a 0 10  a;b 1 6  a;c 4 9  a;c;d 5 7");
    static const char *const queries[] = {"transform merge-function=d", "transform drop-function=c",
                                          "transform merge-function=b",
                                          "transform focus-function=c"};
    for (size_t i = 0; i < PTOP_COUNT(queries); i++)
        assert_string_equal(stacks_as_text(extract_of(source, queries[i]), ""),
                            stacks_as_text(source, queries[i]));
}

static void what_is_dropped_leaves_no_name_behind(void **state) {
    const struct ptop_profile *copy = extract_of(profile_from_text("main    main\nsecret  open\n"),
                                                 "transform drop-function=secret");
    assert_true(ptop_strings_find(&copy->strings, ptop_text_of("open"), &(ptop_string_id){0}));
    assert_false(ptop_strings_find(&copy->strings, ptop_text_of("secret"), &(ptop_string_id){0}));
}

static void sources_follow_each_other_in_processes_of_their_own(void **state) {
    struct ptop_profile *first = profile_from_text("main  main\nwalk\n");
    const struct ptop_profile *both =
        add(add(NULL, first, ""), profile_from_text("main\nwalk\n"), "")->profile;
    assert_string_equal(tree_as_text(both, ""), "main total=3 self=1\n  walk total=2 self=2\n");
    assert_string_equal(ptop_string(both, both->threads.at[1].pid), "1.2");
    assert_true(both->threads.at[1].series.at[0].time[0] >= first->extent.end);
}

static void sources_without_times_get_none(void **state) {
    struct ptop_profile *source = profile_from_bytes("main;walk 3\n");
    source->measures.at[0].interval = PTOP_NS_PER_MS;
    assert_true(ptop_is_timeless(add(add(NULL, source, ""), source, "")->profile));
}

static struct ptop_profile *profile_weighing(const char *name, enum ptop_unit unit) {
    struct ptop_profile *profile = profile_from_text("main\n");
    profile->measures.at[0].name = add_string(profile, name);
    profile->measures.at[0].unit = unit;
    return profile;
}

static void measures_add_up_only_in_one_unit(void **state) {
    struct ptop_extract *extract = add(NULL, profile_weighing("cpu", PTOP_UNIT_BYTES), "");
    add(extract, profile_weighing("cpu", PTOP_UNIT_SAMPLES), "");
    add(extract, profile_weighing("cycles", PTOP_UNIT_SAMPLES), "");
    const struct ptop_profile *all = extract->profile;
    assert_string_equal(tree_as_text(all, "measure cpu"), "main total=1 self=1\n");
    assert_string_equal(tree_as_text(all, "measure cpu-samples"), "main total=2 self=2\n");
    assert_string_equal(tree_as_text(all, ""), "main total=2 self=2\n");
    assert_string_equal(ptop_string(all, all->warnings.at[0]),
                        "the measure cycles of source is added to cpu-samples");
}

static void samples_of_different_rates_add_up_by_their_time(void **state) {
    struct ptop_profile *slow = profile_from_text("slow\n"),
                        *fast = profile_from_text("fast  fast\n");
    slow->measures.at[0].interval = 10 * PTOP_NS_PER_MS;
    fast->measures.at[0].interval = PTOP_NS_PER_MS;
    const struct ptop_profile *orders[] = {add(add(NULL, slow, ""), fast, "")->profile,
                                           add(add(NULL, fast, ""), slow, "")->profile};
    for (uint32_t i = 0; i < PTOP_COUNT(orders); i++) {
        assert_string_equal(tree_as_text(orders[i], ""),
                            "slow total=10 self=10\nfast total=2 self=2\n");
        assert_int_equal(orders[i]->measures.at[0].interval, PTOP_NS_PER_MS);
        /* It is still one sample, and as uncertain. */
        assert_int_equal(ptop_stated_variance(&orders[i]->threads.at[i].series.at[0], 0), 100);
    }
}

static void losses_follow_their_frames(void **state) {
    struct ptop_extract *extract =
        add(NULL, profile_from_bytes(bytes_of_file("tests/end_to_end/data/game.json").at), "");
    add(extract, profile_from_bytes(bytes_of_file("tests/end_to_end/data/overflow.json").at), "");
    const struct ptop_profile *both = extract->profile;
    assert_int_equal(both->frames.len, 5);
    assert_int_equal(both->frames.at[3].id, 5);
    assert_string_equal(tree_as_text(both, "frame-id 6"),
                        "loop total=2000000 self=0\n  update total=2000000 self=2000000\n");
    struct ptop_buffer *line = new_buffer();
    MUST(ptop_loss_line_spell(both, line, &test_error));
    assert_string_equal(line->at, "Incomplete capture: overflow; events lost: 5; frames: 6-7.");
}

static void only_a_whole_line_tells_of_losses(void **state) {
    static const char *const others[] = {"Incomplete capture: partial", "Incomplete capture: no.",
                                         "Incomplete capture: partial; frames: 3.", "partial."};
    struct ptop_profile *profile = empty_profile();
    bool was_one;
    for (size_t i = 0; i < PTOP_COUNT(others); i++) {
        MUST(ptop_loss_line_read(profile, ptop_text_of(others[i]), &was_one, &test_error));
        assert_int_equal(profile->completeness.status, PTOP_COMPLETE);
    }
    MUST(ptop_loss_line_read(profile, BYTES(" Incomplete capture: partial; reason: a; b 1."),
                             &was_one, &test_error));
    assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
    assert_string_equal(ptop_string(profile, profile->completeness.reason), "a; b 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(samples_keep_what_the_query_gives),
        TEST(spans_keep_what_the_query_gives),
        TEST(no_query_loses_nothing),
        TEST(spans_stay_whole_unless_they_lose_time),
        TEST(children_that_overlap_keep_their_weights),
        TEST(what_is_dropped_leaves_no_name_behind),
        TEST(sources_follow_each_other_in_processes_of_their_own),
        TEST(sources_without_times_get_none),
        TEST(measures_add_up_only_in_one_unit),
        TEST(samples_of_different_rates_add_up_by_their_time),
        TEST(losses_follow_their_frames),
        TEST(only_a_whole_line_tells_of_losses),
    };
    return cmocka_run_group_tests_name("core/extract", tests, NULL, NULL);
}
