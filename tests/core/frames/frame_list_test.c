#include "core/frames/frame_list.h"

#include "tests/support/fixture.h"

/* Frames 3 and 4 were lost, and frame 5 lost some of its events. */
static struct ptop_frame frames[] = {{1, {0, 10}, .duration = 10},
                                     {2, {10, 40}, .duration = 30},
                                     {5, {50, 51}, .duration = 1},
                                     {6, {60, 90}, .duration = 30}};
static const struct ptop_completeness losses = {
    .status = PTOP_OVERFLOW, .first_affected_frame = 3, .last_affected_frame = 5};

static struct ptop_scope scope_with(uint32_t chosen_row) {
    return (struct ptop_scope){.frames = {frames, PTOP_COUNT(frames), PTOP_COUNT(frames)},
                               .frame = {chosen_row},
                               .query_range = PTOP_ALL_TIME};
}

static void frames_that_lost_events_are_left_out_of_the_figures(void **state) {
    const struct ptop_scope scope = scope_with(PTOP_NO_ROW);
    struct ptop_frame_list list;
    MUST(ptop_frame_list_build_chosen(&scope, &losses, &list, &test_error));
    assert_int_equal(list.entries.len, 5);
    assert_int_equal(list.kept, 4);
    assert_int_equal(ptop_frame_list_count_affected(&list), 1);
    assert_int_equal(ptop_frame_list_count_over(&list, 10), 2);
    assert_int_equal(list.whole.count, 3);
    assert_int_equal(list.whole.min, 10);
    static const uint32_t worst_first[] = {1, 4, 0, 3, 2};
    assert_memory_equal(list.worst_first, worst_first, sizeof worst_first);

    uint32_t worst[PTOP_MOST_BINS], counted = 0;
    const struct ptop_histogram histogram = ptop_frame_list_histogram(&list, 4, worst);
    for (uint32_t bin = 0; bin < histogram.len; bin++)
        counted += histogram.counts[bin];
    assert_int_equal(counted, 3);
    assert_int_equal(worst[ptop_histogram_bin_of(&histogram, 30)], 1);
    ptop_frame_list_free(&list);
}

static void a_chosen_frame_is_listed_alone_only_on_request(void **state) {
    const struct ptop_scope scope = scope_with(2);
    struct ptop_frame_list list;
    MUST(ptop_frame_list_build(&scope, &losses, &list, &test_error));
    assert_int_equal(list.kept, 4);
    ptop_frame_list_free(&list);

    MUST(ptop_frame_list_build_chosen(&scope, &losses, &list, &test_error));
    assert_int_equal(list.entries.len, 1);
    assert_int_equal(list.entries.at[0].id, 5);
    assert_int_equal(list.entries.at[0].row.i, 2);
    assert_int_equal(ptop_frame_list_count_affected(&list), 1);
    ptop_frame_list_free(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(frames_that_lost_events_are_left_out_of_the_figures),
        TEST(a_chosen_frame_is_listed_alone_only_on_request),
    };
    return cmocka_run_group_tests_name("core/frames/frame_list", tests, NULL, NULL);
}
