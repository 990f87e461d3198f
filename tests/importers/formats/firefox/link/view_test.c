#include "importers/formats/firefox/link/view.h"

#include "importers/formats/firefox/link/transforms.h"
#include "tests/support/build.h"

struct linked {
    struct ptop_profile *profile;
    struct ptop_numbering numbering;
};

static void number(struct linked *linked, struct ptop_table_numbering *tables,
                   struct function_sketch sketch) {
    ptop_function_id id = add_function(linked->profile, sketch);
    ptop_resource_id resource = linked->profile->functions.at[id.i].resource;
    MUST(PTOP_PUSH(&tables->functions, &test_error, id));
    MUST(!resource.i || PTOP_PUSH(&tables->resources, &test_error, resource));
}

static void release(void *linked) {
    ptop_numbering_free(&((struct linked *)linked)->numbering);
}

/* Twelve threads. Shared functions: A, B, C and 0x1f; resources: xul and nss. Thread 1 has only
 * C and A, in that order. */
static struct linked *linked_profile(void) {
    static struct linked linked;
    linked = (struct linked){profile_from_text("A\n")};
    own(&linked, release);
    struct ptop_numbering *numbering = &linked.numbering;
    const struct function_sketch sketches[] = {{"A"}, {"B"}, {"C", "xul"}, {"0x1f", "nss"}};
    for (size_t i = 0; i < PTOP_COUNT(sketches); i++)
        number(&linked, &numbering->shared, sketches[i]);
    for (int i = 0; i < 12; i++) {
        MUST(PTOP_PUSH(&numbering->threads, &test_error, (struct ptop_table_numbering){0}));
        if (i)
            add_thread(linked.profile, "worker");
    }
    number(&linked, &numbering->threads.at[1], sketches[2]);
    number(&linked, &numbering->threads.at[1], sketches[0]);
    MUST(PTOP_PUSH(&numbering->categories, &test_error, add_category(linked.profile, "Layout")));
    ptop_profile_publish(linked.profile);
    return &linked;
}

static void assert_view_of(struct linked *linked, const char *settings, const char *options,
                           const char *warning) {
    struct ptop_query *query = query_from_text("");
    MUST(ptop_link_read_view(ptop_text_of(settings), &linked->numbering, linked->profile, query,
                             &test_error));
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        if (!ptop_query_agree(query, query_from_text(options), option))
            fail_msg("%s gives the wrong --%s", settings, ptop_option_table[option].name);
    const struct ptop_string_list *warnings = &linked->profile->warnings;
    const char *given = warnings->len ? ptop_string(linked->profile, warnings->at[0]) : "";
    if (warnings->len != (warning != NULL) || (warning && !strstr(given, warning)))
        fail_msg("%s gives %u warnings: %s", settings, warnings->len, given);
}

static void assert_view(const char *settings, const char *options, const char *warning) {
    assert_view_of(linked_profile(), settings, options, warning);
    fixture_teardown(NULL);
}

static void plain_settings_become_options(void **state) {
    assert_view("", "", NULL);
    assert_view("search=a%2Cb+c%2B%zz&invertCallstack&hideIdleSamples&implementation=cpp&v=17",
                "search a,b c+%zz\ninvert\nhide-idle\nimplementation native", NULL);
    assert_view("markerSort=x&searchy=x&threadOrder=1&search=&ctSummary=timing", "", NULL);
    assert_view("thread=0w2b&v=17", "thread 1:1\nthread 1:2\nthread 1:3\nthread 1:12", NULL);
}

static void a_summary_of_allocations_is_a_measure(void **state) {
    struct linked *linked = linked_profile();
    add_measure(linked->profile, "alloc-bytes", PTOP_SAMPLES);
    assert_view_of(linked, "ctSummary=native-allocations", "measure alloc-bytes", NULL);
    assert_view_of(linked, "ctSummary=js-allocations", "", "--measure");
}

static void the_last_range_counts_in_its_unit(void **state) {
    assert_view("range=1m2~1200m50", "range 1200,1250", NULL);
    assert_view("range=m50", "range 0,50", NULL);
    assert_view("range=-1500u2000", "range -1.5,0.5", NULL);
    assert_view("range=7n0", "range 0.000007,0.000008", NULL);
}

static void a_range_counts_from_the_start_of_profiling(void **state) {
    struct linked *linked = linked_profile();
    linked->numbering.has_time_zero = true;
    linked->numbering.time_zero = linked->profile->extent.start - 10 * PTOP_NS_PER_MS;
    assert_view_of(linked, "range=12m5", "range 2,7", NULL);
}

static void every_spelling_becomes_its_transform(void **state) {
    static const char *const cases[][2] = {
        {"f-combined-0w2", "focus-subtree=A;B;C"},
        {"f-combined-01-", "focus-subtree=A;B"},
        {"f-js-10-i", "focus-subtree-inverted@js=B;A"},
        {"mcn-cpp-01", "merge-call-node@native=A;B"},
        {"ff-1", "focus-function=B"},
        {"ffs-js-1", "focus-self@js=B"},
        {"mf-2", "merge-function=C"},
        {"df-0", "drop-function=A"},
        {"cfs-1", "collapse-function-subtree=B"},
        {"rec-1", "collapse-recursion=B"},
        {"drec-cpp-1", "collapse-direct-recursion@native=B"},
        {"fg-0", "focus-category=Layout"},
        {"cr-cpp-1-5", "collapse-resource@native=nss"},
        {"ff-4", "focus-function=xul"},
        {"fs-m-a-b%20c", "marker-search=a-b c"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_view_of(linked_profile(), format_text("transforms=%s&v=17", cases[i][0]),
                       format_text("transform %s", cases[i][1]), NULL);
        fixture_teardown(state);
    }
}

static void old_links_keep_their_meaning(void **state) {
    assert_view("thread=1,10&v=5", "thread 1:2\nthread 1:11", NULL);
    assert_view("range=1.2345_2.5&v=4", "range 1234.5,2500", NULL);
    assert_view("jsOnly", "implementation js", NULL);
    assert_view("thread=1&transforms=mf-0~ff-2&v=14",
                "thread 1:2\ntransform merge-function=C\ntransform focus-function=xul", NULL);
    assert_view("thread=1&transforms=mf-0&v=15", "thread 1:2\ntransform merge-function=A", NULL);
    assert_view("thread=1&transforms=rec-js-0~irec-js-1&v=8",
                "thread 1:2\ntransform collapse-direct-recursion@js=C\n"
                "transform collapse-recursion=A",
                NULL);
    assert_view("thread=1&transforms=cr-combined-0-9~mf-9&v=9",
                "thread 1:2\ntransform collapse-resource=xul\ntransform merge-function=xul", NULL);
}

static void what_cannot_be_applied_is_a_warning(void **state) {
    static const char *const cases[][2] = {
        {"thread=0c", "no thread 12"},
        {"thread=0wz_____v", "more than 10000"},
        {"range=soon", "not a range"},
        {"range=99999999999999999m1", "not a range"},
        {"range=2_1", "empty"},
        {"implementation=rust", "\"rust\" is not applied"},
        {"ctSummary=unheard-of", "--measure"},
        {"networkSearch=png", "search the markers"},
        {"symbolServer=http%3A%2F%2Fhost", "--symbol-dir"},
        {"tabID=7", "--thread"},
        {"hiddenGlobalTracks=1", "--thread"},
        {"hiddenLocalTracksByPid=1-0", "--thread"},
        {"hiddenThreads=1", "--thread"},
        {"callTreeFilters=prefix-0", "browser"},
        {"transforms=zz-1", "does not know"},
        {"transforms=f-rust-1", "does not know"},
        {"transforms=f-js-", "broken"},
        {"transforms=ff-6", "no function 6"},
        {"transforms=ff-4294967296", "no function 4294967296"},
        {"transforms=ff--1", "not an index"},
        {"transforms=mcn-js-09", "no function 9"},
        {"transforms=cr-js-2-6", "no resource 2"},
        {"transforms=fg-1", "no category 1"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_view_of(linked_profile(), format_text("%s&invertCallstack&v=17", cases[i][0]),
                       "invert", cases[i][1]);
        fixture_teardown(state);
    }
    assert_view("transforms=mf-0~ff-99~mf-1&v=17",
                "transform merge-function=A\ntransform merge-function=B", "\"ff-99\"");
    assert_view("thread=01&transforms=mf-0&v=10", "thread 1:1\nthread 1:2", "one selected thread");
    assert_view("invertFlameGraph", "", "--invert");
    assert_view("thread=0&tabID=7&hiddenGlobalTracks=1&v=17", "thread 1:1", NULL);
    assert_view("transforms=mf-0;mf-1&v=5", "", "for each thread");
}

static void what_is_doubtful_is_applied_with_a_warning(void **state) {
    assert_view("transforms=mf-0&v=18", "transform merge-function=A", "version 18");
    assert_view("transforms=mf-3&v=17", "transform merge-function=0x1f", "no symbols");
    assert_view("thread=1&transforms=f-js-1&v=3", "thread 1:2\ntransform focus-subtree@js=A",
                "labels");
}

static void the_number_of_transforms_is_bounded(void **state) {
    const char *settings = "v=17&transforms=mf-0", *options = "";
    for (int i = 0; i < PTOP_MAX_LINK_TRANSFORMS; i++) {
        settings = format_text("%s~mf-0", settings);
        options = format_text("%stransform merge-function=A\n", options);
    }
    assert_view(settings, options, "first 256");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(plain_settings_become_options),
        TEST(a_summary_of_allocations_is_a_measure),
        TEST(the_last_range_counts_in_its_unit),
        TEST(a_range_counts_from_the_start_of_profiling),
        TEST(every_spelling_becomes_its_transform),
        TEST(old_links_keep_their_meaning),
        TEST(what_cannot_be_applied_is_a_warning),
        TEST(what_is_doubtful_is_applied_with_a_warning),
        TEST(the_number_of_transforms_is_bounded),
    };
    return cmocka_run_group_tests_name("link/view", tests, NULL, NULL);
}
