/* The stack chart: which stack stands for a column, and where boxes begin and end. */
#include <stdlib.h>

#include "core/timeline/details.h"
#include "tests/support/build.h"

enum { STEP = 10, MOST_COLUMNS = 16 };

struct charted {
    struct ptop_timeline timeline;
    struct ptop_details details;
    struct ptop_timeline_rows rows;
};

static void release(void *pointer) {
    struct charted *charted = pointer;
    ptop_details_free(&charted->details);
    ptop_timeline_free(&charted->timeline);
    free(charted->rows.at);
    free(charted);
}

/* `stacks` is like "AB AC", a letter for each function. The samples are STEP apart. */
static struct ptop_profile *sampled(const char *stacks) {
    struct ptop_profile *profile = empty_profile();
    const ptop_thread_id thread = add_thread(profile, "main");
    struct ptop_series *series =
        series_of(profile, thread, add_measure(profile, "cpu", PTOP_SAMPLES));
    ptop_function_id functions[26];
    for (int i = 0; i < 26; i++)
        functions[i] = add_function(profile, (struct function_sketch){format_text("%c", 'A' + i)});
    for (int64_t time = 0; *stacks; time += STEP, stacks += *stacks == ' ') {
        ptop_stack_id stack = {0};
        for (; *stacks && *stacks != ' '; stacks++)
            stack = add_call(profile, stack, functions[*stacks - 'A'], NULL);
        MUST(ptop_series_add_sample(series, &(struct ptop_sample){time, stack, 1}, &test_error));
    }
    ptop_profile_publish(profile);
    return profile;
}

/* A line for each depth: a letter where a box starts, "-" where it goes on, "." where there is
 * none. */
static char *chart_of(const char *stacks, const char *options, uint32_t samples_a_column,
                      uint32_t columns) {
    struct ptop_profile *profile = sampled(stacks);
    struct charted *charted = own(calloc(1, sizeof *charted), release);
    struct ptop_timeline *timeline = &charted->timeline;
    const struct ptop_query *query = query_from_text(options);
    const struct ptop_scope *scope = &ptop_analysis_result(analyse(profile, options))->scope;
    const struct ptop_window window = {0, (int64_t)samples_a_column * columns * STEP, columns};
    MUST(ptop_timeline_update(timeline, profile, &test_error) &&
         ptop_timeline_follow(timeline, query, scope, &test_error) &&
         ptop_timeline_list(timeline, scope->measure_id,
                            &(enum ptop_thread_display){PTOP_THREAD_OPEN}, &charted->rows,
                            &test_error) &&
         ptop_details_list(&charted->details, timeline, query, scope->measure_id,
                           &(struct ptop_detail_request){.stacks = true}, window, &charted->rows,
                           &test_error));
    char *text = format_text("%s", "");
    for (uint32_t row = 1; row < charted->rows.len; row++) {
        struct ptop_cell cells[MOST_COLUMNS];
        ptop_track_read(timeline, charted->rows.at[row].track, window, cells);
        for (uint32_t i = 0; i < columns; i++)
            text = format_text("%s%s", text,
                               cells[i].row == PTOP_NO_ROW ? "."
                               : i && cells[i].row == cells[i - 1].row
                                   ? "-"
                                   : ptop_function_name(profile, cells[i].function));
        text = format_text("%s\n", text);
    }
    return text;
}

static void a_box_ends_where_any_caller_changes(void **state) {
    assert_string_equal(chart_of("ABD ABD ACD A E", "", 1, 6), "A---E.\nB-C...\nD-D...\n");
}

static void transforms_join_and_drop_boxes(void **state) {
    const char *stacks = "ABD ACD AD AE";
    assert_string_equal(chart_of(stacks, "transform merge-function=C", 1, 4), "A---\nBD-E\nD...\n");
    assert_string_equal(chart_of(stacks, "transform focus-function=D", 1, 4), "D--.\n");
    assert_string_equal(chart_of(stacks, "search C", 1, 4), ".A..\n.C..\n.D..\n");
    assert_string_equal(chart_of("A B", "split-by thread", 1, 2), "main-\nAB\n");
}

static void a_crowded_column_follows_its_heaviest_calls(void **state) {
    assert_string_equal(chart_of("ABC ABD E E E ABD AF", "", 7, 1), "A\nB\nD\n");
}

static void the_only_sample_that_a_filter_keeps_is_found(void **state) {
    enum { SAMPLES = 600 };
    for (size_t rare = 0; rare < SAMPLES; rare += 37) {
        char stacks[2 * SAMPLES + 1] = "";
        for (size_t i = 0; i < SAMPLES; i++) {
            stacks[2 * i] = i == rare ? 'Z' : 'A';
            stacks[2 * i + 1] = ' ';
        }
        assert_string_equal(chart_of(stacks, "search Z", SAMPLES / 2, 2),
                            rare < SAMPLES / 2 ? "Z.\n" : ".Z\n");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_box_ends_where_any_caller_changes),
        TEST(transforms_join_and_drop_boxes),
        TEST(a_crowded_column_follows_its_heaviest_calls),
        TEST(the_only_sample_that_a_filter_keeps_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
