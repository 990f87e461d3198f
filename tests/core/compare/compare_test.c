#include "core/compare/compare.h"

#include <math.h>

#include "core/compare/compare_query.h"
#include "core/compare/regression_check.h"
#include "tests/support/build.h"
#include "tests/support/process.h"
#include "tests/support/random_profile.h"

static void release_comparison(void *comparison) {
    ptop_comparison_free(comparison);
}

static struct ptop_comparison *new_comparison(void) {
    struct ptop_comparison *comparison;
    MUST(ptop_comparison_new(&comparison, &test_error));
    return own(comparison, release_comparison);
}

static const struct ptop_result *result_of(const struct ptop_profile *profile, const char *query) {
    return ptop_analysis_result(analyse(profile, query));
}

static struct ptop_comparison *compare(const struct ptop_profile *left,
                                       const struct ptop_profile *right, const char *query,
                                       enum ptop_compare_mode mode) {
    struct ptop_comparison *comparison = new_comparison();
    MUST(ptop_comparison_run(comparison, result_of(left, query), result_of(right, query),
                             (struct ptop_compare_options){.mode = mode}, &test_error));
    return comparison;
}

static const char *name_of(const struct ptop_comparison *comparison, struct ptop_compared row) {
    return ptop_function_name(ptop_comparison_result(comparison)->profile, row.function);
}

static const char *side_text(struct ptop_compared row, uint32_t side) {
    return row.is_present[side] ? format_text("%g/%g", row.total.value[side], row.self.value[side])
                                : "absent";
}

/* "name TOTAL/SELF TOTAL/SELF", with a "~" if the total is within noise. */
static const char *row_text(const struct ptop_comparison *comparison, struct ptop_compared row) {
    return format_text("%s %s %s%s\n", name_of(comparison, row), side_text(row, PTOP_LEFT),
                       side_text(row, PTOP_RIGHT), row.total.is_within_noise ? " ~" : "");
}

static const char *tree_text(struct ptop_comparison *comparison) {
    struct ptop_tree *tree;
    MUST(ptop_comparison_tree(comparison, &tree, &test_error));
    const char *text = "";
    for (ptop_node_id node = PTOP_TOP_NODE;;) {
        MUST(ptop_tree_next(tree, node, true, &node, &test_error));
        if (!node.i)
            return text;
        text = format_text("%s%*s%s", text, 2 * ((int)ptop_tree_node(tree, node).depth - 1), "",
                           row_text(comparison, ptop_comparison_node(comparison, node)));
    }
}

static const char *functions_text(struct ptop_comparison *comparison) {
    const struct ptop_compared_list *list;
    MUST(ptop_comparison_functions(comparison, &list, &test_error));
    const char *text = "";
    for (uint32_t i = 0; i < list->len; i++)
        text = format_text("%s%s", text, row_text(comparison, list->at[i]));
    return text;
}

/* Samples under "main", 1 ms apart: so many in "work", and so many in "rest". */
static struct ptop_profile *sampled(uint32_t work, uint32_t rest, int64_t interval) {
    struct ptop_profile *profile = empty_profile();
    const ptop_measure_id cpu = add_measure(profile, "cpu", PTOP_SAMPLES);
    profile->measures.at[cpu.i].interval = interval;
    const char *const names[] = {"main", "work", "rest"};
    ptop_stack_id stacks[3] = {0};
    for (size_t i = 0; i < PTOP_COUNT(stacks); i++)
        stacks[i] =
            add_call(profile, stacks[0],
                     add_function(profile, (struct function_sketch){.name = names[i]}), NULL);
    struct ptop_series *series = series_of(profile, add_thread(profile, "main"), cpu);
    for (uint32_t i = 0; i < work + rest; i++) {
        const struct ptop_sample sample = {
            .time = i * PTOP_NS_PER_MS, .stack = stacks[i < work ? 1 : 2], .weight = 1};
        MUST(ptop_series_add_sample(series, &sample, &test_error));
    }
    ptop_profile_publish(profile);
    return profile;
}

static void rows_align_by_name_and_may_be_absent(void **state) {
    struct ptop_profile *left = profile_from_text("main         main         main\n"
                                                  "walk[lib:a]  walk[lib:b]  old\n"
                                                  "walk[lib:a]\n");
    struct ptop_profile *right = profile_from_text("main         main  main  main\n"
                                                   "walk[lib:c]  new   new   new\n"
                                                   "old\n");
    left->measures.at[0].interval = right->measures.at[0].interval = 0;
    struct ptop_comparison *upright = compare(left, right, "", PTOP_COMPARE_ABSOLUTE);
    assert_string_equal(tree_text(upright), "main 3/0 4/0 ~\n"
                                            "  new absent 3/3 ~\n"
                                            "  walk 2/1 1/0 ~\n"
                                            "    old absent 1/1 ~\n"
                                            "    walk 1/1 absent ~\n"
                                            "  old 1/1 absent ~\n");
    assert_string_equal(functions_text(upright), "new absent 3/3 ~\n"
                                                 "walk 2/2 1/0 ~\n"
                                                 "main 3/0 4/0 ~\n"
                                                 "old 1/1 1/1 ~\n");
    assert_holds(tree_text(compare(left, right, "invert", PTOP_COMPARE_ABSOLUTE)),
                 "old 1/1 1/1 ~\n"
                 "  main 1/0 absent ~\n"
                 "  walk absent 1/0 ~\n"
                 "    main absent 1/0 ~\n");

    const struct ptop_compared_list *list;
    ptop_function_id origin;
    MUST(ptop_comparison_functions(upright, &list, &test_error));
    assert_false(ptop_comparison_origin(upright, list->at[0].function, PTOP_LEFT, &origin));
    assert_true(ptop_comparison_origin(upright, list->at[1].function, PTOP_RIGHT, &origin));
    assert_string_equal(ptop_function_library(right, origin), "c");
}

static void a_real_change_comes_before_a_larger_one_within_noise(void **state) {
    const struct ptop_profile *left = sampled(10, 5000, 0), *right = sampled(110, 5200, 0);
    struct ptop_comparison *comparison = compare(left, right, "", PTOP_COMPARE_ABSOLUTE);
    assert_holds(tree_text(comparison), "  work 10/10 110/110\n  rest 5000/5000 5200/5200 ~\n");
    assert_holds(functions_text(comparison), "work 10/10 110/110\nrest 5000/5000 5200/5200 ~\n");

    const uint64_t serial = ptop_comparison_result(comparison)->serial;
    const struct ptop_compare_options by_weight = {.order = PTOP_ORDER_BY_WEIGHT};
    const struct ptop_result *results[] = {result_of(left, ""), result_of(right, "")};
    for (int run = 0; run < 2; run++) {
        MUST(ptop_comparison_run(comparison, results[0], results[1], by_weight, &test_error));
        assert_int_equal(ptop_comparison_result(comparison)->serial, serial + 1);
    }
    assert_holds(tree_text(comparison), "  rest 5000/5000 5200/5200 ~\n  work 10/10 110/110\n");
    assert_holds(functions_text(comparison), "rest 5000/5000 5200/5200 ~\nwork 10/10 110/110\n");
}

static void counting_error_follows_the_stated_method(void **state) {
    const struct ptop_profile *left = sampled(600, 400, 10), *right = sampled(400, 100, 20);
    struct ptop_comparison *comparison = compare(left, right, "", PTOP_COMPARE_ABSOLUTE);
    const struct ptop_compared_list *list;
    MUST(ptop_comparison_functions(comparison, &list, &test_error));
    assert_int_equal(ptop_comparison_basis(comparison)->unit[PTOP_RIGHT], PTOP_UNIT_NANOSECONDS);
    assert_string_equal(functions_text(comparison), "rest 4000/4000 2000/2000\n"
                                                    "work 6000/6000 8000/8000\n"
                                                    "main 10000/0 10000/0 ~\n");
    const double variance = (600 * 0.4 + 1) * 10 * 10 + (400 * 0.2 + 1) * 20 * 20;
    assert_true(fabs(list->at[1].self.noise - (3 * sqrt(variance) + 0.05 * 7000)) < 1e-6);
}

static void units_that_differ_give_shares(void **state) {
    struct ptop_comparison *comparison =
        compare(sampled(300, 100, 0), sampled(400, 400, 10), "", PTOP_COMPARE_ABSOLUTE);
    assert_false(ptop_comparison_basis(comparison)->is_comparable);
    assert_int_equal(ptop_comparison_basis(comparison)->mode, PTOP_COMPARE_SHARE);
    assert_holds(tree_text(comparison), "  work 0.75/0.75 0.5/0.5\n");
}

/* Whatever the query, each side of the roots adds up to that side's own result. */
static void each_side_keeps_its_weight(void **state) {
    static const char *const queries[] = {"measure cpu", "measure cpu\ninvert", "measure zones",
                                          "measure zones\ninvert\nrange 5,30"};
    for (uint64_t seed = 0; seed < 40; seed++) {
        const char *query = queries[seed % PTOP_COUNT(queries)];
        struct random_profile *made[] = {random_profile_new(seed), random_profile_new(seed + 100)};
        random_profile_extend(made[PTOP_LEFT], 40);
        random_profile_extend(made[PTOP_RIGHT], 60);
        struct ptop_comparison *comparison = compare(
            made[PTOP_LEFT]->profile, made[PTOP_RIGHT]->profile, query, PTOP_COMPARE_ABSOLUTE);
        struct ptop_tree *tree;
        MUST(ptop_comparison_tree(comparison, &tree, &test_error));
        for (uint32_t side = 0; side < PTOP_SIDES; side++) {
            double sum = 0;
            ptop_node_id node = PTOP_TOP_NODE;
            do {
                MUST(ptop_tree_next(tree, node, true, &node, &test_error));
                const struct ptop_compared row = ptop_comparison_node(comparison, node);
                sum += row.self.value[side];
                assert_true(isfinite(row.total.noise));
            } while (node.i);
            assert_true(fabs(sum - result_of(made[side]->profile, query)->weight) < 1e-3);
        }
    }
}

static bool judge(const struct ptop_profile *left, const struct ptop_profile *right,
                  struct ptop_regression_check *out) {
    return ptop_regression_check_run(new_comparison(), result_of(left, ""), result_of(right, ""),
                                     NULL, 10, out, &test_error);
}

/* A run of about so many samples, whose speed is off by up to 6% either way. */
static const struct ptop_profile *noisy_run(struct random *random, uint32_t samples) {
    const uint32_t count = samples * (940 + random_below(random, 121)) / 1000;
    uint32_t work = 0;
    for (uint32_t i = 0; i < count; i++)
        work += random_below(random, 10) < 6;
    return sampled(work, count - work, PTOP_NS_PER_MS);
}

static void the_gate_passes_noise_and_fails_more_work(void **state) {
    struct random random = {1};
    struct ptop_regression_check gate;
    for (int attempt = 0; attempt < 20; attempt++) {
        const struct ptop_profile *base = noisy_run(&random, 1000);
        MUST(judge(base, noisy_run(&random, 1000), &gate));
        assert_false(gate.is_slower);
        MUST(judge(base, noisy_run(&random, 1300), &gate));
        assert_true(gate.is_slower);
    }
    MUST(judge(sampled(1000, 0, 1), sampled(1140, 0, 1), &gate));
    assert_true(gate.change > gate.limit && !gate.is_slower);
    MUST(judge(sampled(1000, 0, 1), sampled(500, 0, 1), &gate));
    assert_false(gate.is_slower);
}

static void the_gate_refuses_what_it_cannot_judge(void **state) {
    struct ptop_regression_check gate;
    struct ptop_profile *whole = sampled(100, 0, 1), *cut = sampled(50, 0, 1);
    cut->completeness.status = PTOP_PARTIAL;
    assert_false(judge(whole, cut, &gate));
    assert_holds(test_error.message, "the right capture is incomplete");
    assert_false(judge(sampled(0, 0, 1), whole, &gate));
    assert_holds(test_error.message, "the left side has no weight");
    assert_false(judge(whole, sampled(100, 0, 0), &gate));
    assert_holds(test_error.message, "cpu in nanoseconds, the right cpu in samples");
}

static void assert_fitted(const struct ptop_profile *mine, const struct ptop_profile *other,
                          const char *query, const char *wanted) {
    struct ptop_query fitted;
    MUST(ptop_compare_query(mine, other, query_from_text(query), &fitted, &test_error));
    const bool agree = ptop_query_agree(&fitted, query_from_text(wanted), PTOP_OPTION_THREAD) &&
                       ptop_query_agree(&fitted, query_from_text(wanted), PTOP_OPTION_MEASURE);
    ptop_query_free(&fitted);
    assert_true(agree);
}

static void a_query_is_fitted_to_each_side(void **state) {
    struct ptop_profile *both = sampled(1, 1, 1), *zones = empty_profile();
    add_measure(both, "zones", PTOP_SPANS);
    add_measure(zones, "zones", PTOP_SPANS);
    add_thread(zones, "audio");
    add_thread(zones, "main");
    assert_fitted(both, zones, "thread 1:2", "thread 1:1\nmeasure zones");
    assert_fitted(zones, both, "thread 1:2", "thread 1:2");
    assert_fitted(both, zones, "thread audio\nmeasure cpu", "thread audio\nmeasure cpu");
    assert_fitted(zones, both, "measure cpu", "");
    assert_fitted(zones, both, "measure typo", "measure typo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rows_align_by_name_and_may_be_absent),
        TEST(a_real_change_comes_before_a_larger_one_within_noise),
        TEST(counting_error_follows_the_stated_method),
        TEST(units_that_differ_give_shares),
        TEST(each_side_keeps_its_weight),
        TEST(the_gate_passes_noise_and_fails_more_work),
        TEST(the_gate_refuses_what_it_cannot_judge),
        TEST(a_query_is_fitted_to_each_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
