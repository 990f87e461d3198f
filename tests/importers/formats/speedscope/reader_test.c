#include <stdlib.h>

#include "tests/support/document.h"
#include "tests/support/random.h"

#define SAMPLED                                                                      \
    "{'type':'sampled','name':'first','unit':'seconds','startValue':0,'endValue':1," \
    "'samples':[[0,1],[0,2],[],[0,1,1],[0]],'weights':[0.1,0.2,0.3,4e-10,1.6e-9]}"
#define EVENTED                                                                            \
    "{'type':'evented','name':'second','unit':'microseconds','startValue':0,'endValue':9," \
    "'events':[{'type':'O','frame':0,'at':1},{'type':'O','frame':1,'at':2},"               \
    "{'type':'C','frame':1,'at':4.5},{'type':'C','frame':0,'at':5}]}"

static const char *file_of(const char *profiles) {
    return format_text("{'shared':{'frames':[{'name':'run'},{'name':'get','file':'a.py','line':3},"
                       "{'name':'get','file':'a.py','line':8}]},'profiles':[%s],"
                       "'$schema':'https://www.speedscope.app/file-format-schema.json'}",
                       profiles);
}

static void assert_tree(const char *text, const char *options, const char *tree) {
    assert_string_equal(tree_as_text(profile_from_json(text), options), tree);
    assert_string_equal(tree_as_text(profile_from_json(rearranged(text)), options), tree);
}

static void weights_become_whole_nanoseconds(void **state) {
    assert_tree(file_of(SAMPLED), "measure time",
                "run total=300000002 self=2\n  get total=300000000 self=300000000\n"
                "    get total=0 self=0\n");
    const struct ptop_profile *profile = profile_from_json(file_of(SAMPLED));
    const ptop_stack_id second = profile->threads.at[0].series.at->stack[1];
    assert_int_equal(profile->locations.at[profile->stacks.location[second.i].i].line, 8);
    assert_string_equal(ptop_string(profile, profile->threads.at[0].name), "first");
}

static void events_weigh_their_self_time(void **state) {
    assert_tree(file_of(EVENTED), "measure zones",
                "run total=4000 self=1500\n  get total=2500 self=2500\n");
    assert_tree(edited(file_of(EVENTED), "microseconds", "none"), "",
                "run total=4 self=1.5\n  get total=2.5 self=2.5\n");

    const char *left_open = edited(file_of(EVENTED), ",{'type':'C','frame':0,'at':5}", "");
    assert_tree(left_open, "", "run total=8000 self=5500\n  get total=2500 self=2500\n");
    assert_int_equal(profile_from_json(left_open)->warnings.len, 1);
}

static void profiles_merge_where_their_units_allow(void **state) {
    const char *both = file_of(EVENTED "," SAMPLED);
    assert_tree(both, "",
                "run total=300004002 self=1502\n  get total=300002500 self=300002500\n"
                "    get total=0 self=0\n");
    const char *apart = edited(both, "microseconds", "bytes");
    assert_tree(apart, "", "run total=4 self=1.5\n  get total=2.5 self=2.5\n");
    assert_int_equal(profile_from_json(apart)->measures.len, 2);
}

static void faults_have_a_place(void **state) {
    static const char *const cases[][3] = {
        {"'at':4.5", "'at':1.5", "/profiles/1/events/2"},
        {"'C','frame':1", "'C','frame':0", "/profiles/1/events/2"},
        {"'O','frame':0", "'C','frame':0", "/profiles/1/events/0"},
        {"'O','frame':1,", "'O',", "/profiles/1/events/1"},
        {"'at':5", "'at':1e999", "/profiles/1/events/3/at"},
        {"[0,2]", "[0,3]", "/profiles/0/samples/1/1"},
        {"[0,2]", "[0,-1]", "/profiles/0/samples/1/1"},
        {"[0.1,", "[", "/profiles/0"},
        {"'seconds'", "'hours'", "/profiles/0/unit"},
        {"'evented'", "'evented','weights':[1]", "/profiles/1/events"},
        {"'shared'", "'other'", ""},
    };
    const char *text = file_of(SAMPLED "," EVENTED);
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_refused(edited(text, cases[i][0], cases[i][1]), PTOP_E_INVALID, cases[i][2]);
    assert_refused(rearranged(edited(text, "[0,2]", "[0,3]")), PTOP_E_INVALID,
                   "/profiles/0/samples/1/1");
    assert_every_cut_is_refused(quoted(text), strlen(text));
}

static void other_json_with_these_keys_is_no_profile(void **state) {
    static const char *const other_formats[] = {
        "{'name':'app','version':'1.0','$schema':'https://a.test'}", "{'profiles':{'dev':{}}}",
        "{'profiles':[{'name':'bash'}]}", "{'profiles':[{'type':'admin'}]}"};
    for (size_t i = 0; i < PTOP_COUNT(other_formats); i++) {
        assert_null(try_profile_from_bytes(quoted(other_formats[i]), strlen(other_formats[i])));
        assert_int_equal(test_error.code, PTOP_E_UNKNOWN_FORMAT);
    }
}

static void stacks_that_begin_alike_read_as_they_do_apart(void **state) {
    struct random random = {3};
    const char *frames = "{}", *stacks = "[]", *weights = "1";
    uint32_t stack[12] = {0};
    for (int i = 1; i < 12; i++)
        frames = format_text("%s,{'name':'f%d'}", frames, i);
    for (int i = 0; i < 300; i++) {
        const char *items = "";
        stack[random_below(&random, 12)] = (uint32_t[]){1, 10, 11}[random_below(&random, 3)];
        for (uint32_t depth = one_in(&random, 2) ? 8 : random_below(&random, 13), at = 0;
             at < depth; at++)
            items = format_text("%s%s%u", items, at ? "," : "", stack[at]);
        stacks = format_text("%s,[%s]", stacks, items);
        weights = format_text("%s,%d", weights, i);
    }
    const char *text =
        format_text("{'shared':{'frames':[%s]},'profiles':[{'samples':[%s],'weights':[%s]}]}",
                    frames, stacks, weights);
    /* With a line for each item, nothing is taken as a repeat. */
    assert_string_equal(tree_as_text(profile_from_json(text), ""),
                        tree_as_text(profile_from_json(rearranged(text)), ""));
}

static void stacks_go_to_any_depth(void **state) {
    enum { DEPTH = 100000 };
    struct ptop_buffer events = {0};
    for (int i = 0; i < DEPTH; i++)
        MUST(ptop_buffer_printf(&events, &test_error, "%s{'type':'O','frame':0,'at':%d}",
                                i ? "," : "", i));
    const struct ptop_profile *profile = profile_from_json(
        file_of(format_text("{'unit':'seconds','events':[%s]}", (char *)own(events.at, free))));
    assert_int_equal(profile->stacks.len, DEPTH + 1);
    assert_int_equal(profile->threads.at[0].series.at->len, DEPTH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(weights_become_whole_nanoseconds),
        TEST(events_weigh_their_self_time),
        TEST(profiles_merge_where_their_units_allow),
        TEST(faults_have_a_place),
        TEST(other_json_with_these_keys_is_no_profile),
        TEST(stacks_that_begin_alike_read_as_they_do_apart),
        TEST(stacks_go_to_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
