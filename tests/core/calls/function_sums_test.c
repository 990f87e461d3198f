/* The sums that take one pass, against slow ways to the same figures on random profiles. */
#include <math.h>
#include <stdlib.h>

#include "core/calls/call_graph.h"
#include "core/calls/function_table.h"
#include "core/calls/lines.h"
#include "tests/support/fixture.h"
#include "tests/support/random_profile.h"

static void on_random_profiles(void (*check)(struct ptop_analysis *,
                                             struct ptop_function_table *)) {
    static const char *const queries[] = {"measure cpu", "measure zones",
                                          "measure zones\nrange 9,31",
                                          "measure cpu\nimplementation js\nhide-idle"};
    uint32_t rows = 0;
    for (uint64_t seed = 1; seed <= 25; seed++) {
        struct random_profile *random = random_profile_new(seed);
        random_profile_extend(random, 60);
        for (size_t i = 0; i < PTOP_COUNT(queries); i++) {
            struct ptop_analysis *analysis = analyse(random->profile, queries[i]);
            struct ptop_function_table table;
            MUST(ptop_function_table_build(analysis, &table, &test_error));
            check(analysis, &table);
            rows += table.rows.len;
            ptop_function_table_free(&table);
        }
    }
    assert_true(rows > 100);
}

static double weight_of_call(const struct ptop_calls *calls, ptop_function_id caller,
                             ptop_function_id callee) {
    double weight = 0;
    for (uint32_t leaf = 1; leaf < calls->len; leaf++) {
        bool holds = false;
        for (uint32_t call = leaf; calls->parent[call].i; call = calls->parent[call].i)
            holds |= calls->function[call].i == callee.i &&
                     calls->function[calls->parent[call].i].i == caller.i;
        weight += holds ? calls->self[leaf] : 0;
    }
    return weight;
}

static double total_of_edge(const struct ptop_call_graph *graph, ptop_function_id function,
                            enum ptop_relation relation, ptop_function_id other) {
    const struct ptop_edges edges = ptop_call_graph_edges(graph, function, relation);
    double total = 0;
    for (uint32_t i = 0; i < edges.len; i++) {
        assert_true(i == 0 || fabs(edges.at[i].total) <= fabs(edges.at[i - 1].total));
        total += edges.at[i].other.i == other.i ? edges.at[i].total : 0;
    }
    return total;
}

static void check_edges(struct ptop_analysis *analysis, struct ptop_function_table *table) {
    const struct ptop_result *result = ptop_analysis_result(analysis);
    struct ptop_call_graph graph;
    MUST(ptop_call_graph_build(result->profile, &result->calls, &graph, &test_error));
    for (uint32_t i = 0; i < table->rows.len; i++) {
        for (uint32_t j = 0; j < table->rows.len; j++) {
            const ptop_function_id caller = table->rows.at[i].weight.function,
                                   callee = table->rows.at[j].weight.function;
            const double weight = weight_of_call(&result->calls, caller, callee);
            assert_true(fabs(total_of_edge(&graph, callee, PTOP_CALLERS, caller) - weight) < 1e-6);
            assert_true(fabs(total_of_edge(&graph, caller, PTOP_CALLEES, callee) - weight) < 1e-6);
        }
    }
    ptop_call_graph_free(&graph);
}

static struct ptop_distribution naive_spans(const struct ptop_result *result,
                                            ptop_function_id function) {
    const struct ptop_scope *scope = &result->scope;
    PTOP_ARRAY(int64_t) durations = {0};
    for (uint32_t i = 0; i < scope->threads.len; i++) {
        const struct ptop_series *series = ptop_thread_series(
            &result->profile->threads.at[scope->threads.at[i].i], scope->measure_id);
        struct ptop_range clipped;
        for (uint32_t row = 0; series && series->duration && row < series->len; row++)
            if (ptop_stack_function(result->profile, series->stack[row]).i == function.i &&
                ptop_scope_clip_span(scope, series, row, &clipped))
                MUST(PTOP_PUSH(&durations, &test_error, series->duration[row]));
    }
    const struct ptop_distribution spans = ptop_distribution_of(durations.at, durations.len);
    free(durations.at);
    return spans;
}

static void check_spans(struct ptop_analysis *analysis, struct ptop_function_table *table) {
    const struct ptop_result *result = ptop_analysis_result(analysis);
    ptop_function_table_sort(table, PTOP_BY_P95);
    for (uint32_t i = 0; i < table->rows.len; i++) {
        const struct ptop_function_row *row = &table->rows.at[i];
        const struct ptop_distribution alone = naive_spans(result, row->weight.function);
        assert_memory_equal(&row->spans, &alone, sizeof alone);
        assert_int_equal(table->row_plus_one[row->weight.function.i], i + 1);
        assert_true(i == 0 || row->spans.p95 <= row[-1].spans.p95);
    }
}

static void check_lines(struct ptop_analysis *analysis, struct ptop_function_table *table) {
    for (uint32_t i = 0; i < table->rows.len; i++) {
        const struct ptop_function_weight *weight = &table->rows.at[i].weight;
        struct ptop_lines lines;
        MUST(ptop_lines_weigh(analysis, weight->function, PTOP_LINES_OF_FUNCTION, &lines,
                              &test_error));
        free(lines.known.at);
        assert_true(fabs(lines.total - weight->total) < 1e-6 &&
                    fabs(lines.self - weight->self) < 1e-6);
    }
}

static void a_call_weighs_what_the_stacks_that_hold_it_do(void **state) {
    on_random_profiles(check_edges);
}

static void the_spans_of_all_functions_are_those_of_each(void **state) {
    on_random_profiles(check_spans);
}

static void the_lines_of_a_function_weigh_what_it_does(void **state) {
    on_random_profiles(check_lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_call_weighs_what_the_stacks_that_hold_it_do),
        TEST(the_spans_of_all_functions_are_those_of_each),
        TEST(the_lines_of_a_function_weigh_what_it_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
