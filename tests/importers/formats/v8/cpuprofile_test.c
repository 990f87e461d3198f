#include <stdlib.h>

#include "tests/support/document.h"

static const char *const flat =
    "{'nodes':[{'id':9,'hitCount':50,'callFrame':{'functionName':'','url':'https://a.test/x.js',"
    "'lineNumber':0,'columnNumber':4}},"
    "{'id':1,'callFrame':{'functionName':'(root)','lineNumber':-1},'children':[2,0,4]},"
    "{'id':2,'callFrame':{'functionName':'forEach','url':'','lineNumber':-1},'children':[9]},"
    "{'id':0,'callFrame':{'functionName':'(idle)','url':'','lineNumber':-1}},"
    "{'id':4,'callFrame':{'functionName':'(garbage collector)'},'children':null}],"
    "'startTime':5000,'endTime':9000,'samples':[9,9,2,0,4,1],"
    "'timeDeltas':[1000,0,-400,1400,500.5,499.5]}";

static const char *const nested =
    "{'head':{'functionName':'(root)','id':1,'children':["
    "{'children':[{'functionName':'b','id':3,'hitCount':5,'children':[]}],"
    "'functionName':'a','id':2,'hitCount':1}]},"
    "'startTime':10,'endTime':13,'samples':[3,2,3],'timestamps':[10000001,10000002,10000004]}";

static void assert_times(const struct ptop_profile *profile, const int64_t *times, uint32_t count) {
    const struct ptop_series *series = profile->threads.at[0].series.at;
    assert_int_equal(series->len, count);
    assert_memory_equal(series->time, times, count * sizeof *times);
}

static void each_sample_counts_once(void **state) {
    const char *const spellings[] = {flat, rearranged(flat), format_text("{'profile':%s}", flat),
                                     edited(flat, "'id':9", "'id':'9'")};
    for (size_t i = 0; i < PTOP_COUNT(spellings); i++) {
        const struct ptop_profile *profile = profile_from_json(spellings[i]);
        assert_string_equal(tree_as_text(profile, "hide-idle"),
                            "forEach total=3 self=1\n  (anonymous) total=2 self=2\n"
                            "(garbage collector) total=1 self=1\n");
        assert_times(profile, (int64_t[]){6000000, 6000000, 5600000, 7000000, 7500500, 8000000}, 6);
        assert_int_equal(profile->warnings.len, 0);
    }
}

static void a_script_has_its_place_and_its_host(void **state) {
    const struct ptop_profile *profile = profile_from_json(flat);
    const ptop_stack_id stack = profile->threads.at[0].series.at->stack[0];
    const ptop_function_id id = ptop_stack_function(profile, stack);
    const struct ptop_function *function = &profile->functions.at[id.i];
    assert_string_equal(ptop_function_library(profile, id), "https://a.test");
    assert_string_equal(ptop_string(profile, function->file), "https://a.test/x.js");
    assert_int_equal(function->line, 1);
    assert_int_equal(function->column, 5);
    assert_int_equal(function->flags, PTOP_FUNCTION_JS);
    assert_string_equal(ptop_category_name(profile, profile->stacks.category[stack.i]),
                        "JavaScript");
}

static void the_nested_layout_reads_alike(void **state) {
    const char *tree = "a total=3 self=1\n  b total=2 self=2\n";
    assert_string_equal(tree_as_text(profile_from_json(nested), ""), tree);
    assert_string_equal(tree_as_text(profile_from_json(rearranged(nested)), ""), tree);
    assert_times(profile_from_json(nested), (int64_t[]){10000001000, 10000002000, 10000004000}, 3);
    assert_times(profile_from_json(edited(nested, "timestamps", "other")),
                 (int64_t[]){11000000000, 12000000000, 13000000000}, 3);
    assert_string_equal(tree_as_text(profile_from_json(edited(nested, "samples", "other")), ""),
                        "a total=6 self=1\n  b total=5 self=5\n");
}

static void a_heap_profile_weighs_bytes(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        "{'samples':[{'size':64,'nodeId':2,'ordinal':1}],"
        "'head':{'callFrame':{'functionName':'(root)'},'selfSize':0,'id':1,'children':["
        "{'callFrame':{'functionName':'grow'},'selfSize':4096,'id':2,'children':[]}]}}");
    assert_string_equal(tree_as_text(profile, "measure bytes"), "grow total=4096 self=4096\n");
}

static void nested_nodes_go_to_any_depth(void **state) {
    enum { DEPTH = 100000 };
    struct ptop_buffer text = {0};
    MUST(ptop_buffer_printf(&text, &test_error, "{'samples':[%d],'head':", DEPTH));
    for (int i = 1; i <= DEPTH; i++)
        MUST(ptop_buffer_printf(&text, &test_error,
                                "{'id':%d,'callFrame':{'functionName':'f'},'x':[],'children':[",
                                i));
    for (int i = 0; i < DEPTH; i++)
        MUST(ptop_buffer_printf(&text, &test_error, "]}"));
    MUST(ptop_buffer_printf(&text, &test_error, "}"));
    const struct ptop_profile *profile = profile_from_json(own(text.at, free));
    assert_int_equal(profile->threads.at[0].series.at->stack[0].i, DEPTH);
}

static void faults_have_a_place(void **state) {
    assert_refused(edited(flat, "[9,9,2", "[9,77,2"), PTOP_E_INVALID, "/samples/1");
    assert_refused(edited(flat, "[9,9,2", "[9,null,2"), PTOP_E_INVALID, "/samples/1");
    assert_refused(edited(flat, "[1000,0", "[1000,'n/a'"), PTOP_E_INVALID, "/timeDeltas/1");
    assert_refused(edited(flat, "'children':[9]", "'children':[9,1]"), PTOP_E_INVALID, "/nodes");
    assert_refused(edited(flat, "'id':2,'callFrame'", "'id':2,'x'"), PTOP_E_INVALID, "/nodes/2");
    assert_every_cut_is_refused(quoted(flat), strlen(flat));
    assert_every_cut_is_refused(quoted(nested), strlen(nested));

    const struct ptop_profile *profile = profile_from_json(edited(flat, "[1000,0,", "["));
    assert_string_equal(ptop_string(profile, profile->warnings.at[0]),
                        "the file has 6 samples, but 4 times");
}

static void other_json_with_these_keys_is_no_profile(void **state) {
    static const char *const other_formats[] = {"{'nodes':[{'id':'a'}],'links':[]}",
                                                "{'nodes':[{'id':1}]}", "{'head':{'vars':['s']}}",
                                                "{'samples':[1,2],'startTime':3}", "{'nodes':4}"};
    for (size_t i = 0; i < PTOP_COUNT(other_formats); i++) {
        assert_null(try_profile_from_bytes(quoted(other_formats[i]), strlen(other_formats[i])));
        assert_int_equal(test_error.code, PTOP_E_UNKNOWN_FORMAT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_sample_counts_once),
        TEST(a_script_has_its_place_and_its_host),
        TEST(the_nested_layout_reads_alike),
        TEST(a_heap_profile_weighs_bytes),
        TEST(nested_nodes_go_to_any_depth),
        TEST(faults_have_a_place),
        TEST(other_json_with_these_keys_is_no_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
