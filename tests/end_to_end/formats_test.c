/* Other profilers' files give the answers that those profilers give. */
#include "tests/support/document.h"
#include "tests/support/imported.h"
#include "tests/support/process.h"

static void assert_advice(const char *options, const char *text, const char *advice) {
    const struct outcome outcome = shell("ptop summary %s %s", options, file_of(text));
    assert_int_equal(outcome.status, 1);
    assert_holds(outcome.err, advice);
}

static void text_that_only_ends_in_numbers_is_refused(void **state) {
    assert_advice("", "Error 404\n", "--format folded");
    assert_advice("", "nr_free_pages 12\nnr_dirty 3\n", "--format folded");
    assert_advice("", "version: 1\nevents: Ir\nfn=a;b 1\n", "callgrind_annotate");
    assert_advice("", "v 10400 3\nX ./a;b 10\n", "heaptrack_print");
    assert_advice("", "desc: (none)\ncmd: a;b 1\ntime_unit: i\n", "ms_print");
    assert_advice("--format folded", "heap_v2/524288\n", "jeprof --collapsed");
}

static void a_format_can_be_named(void **state) {
    const char *path = file_of("main 404\n");
    assert_holds(output_of("ptop tree --format folded %s", path), "404");
    assert_holds(
        output_of("ptop convert --format folded %s --to folded -o - 2>/dev/null | ptop tree -",
                  path),
        "404");
    static const char *const others[] = {"ptop", "firefox", "trace-event", "perf", "differential"};
    for (size_t i = 0; i < PTOP_COUNT(others); i++)
        assert_advice(format_text("--format %s", others[i]), "main 404\n", "not in the format");
    assert_int_equal(shell("ptop tree --format other %s", path).status, 2);
}

static void a_function_is_one_row(void **state) {
    static const char *const files[] = {"f (a.py:1) 1\nf (a.py:9) 2\nf (a.py) 3\n",
                                        "f_[0] 1\nf_[1] 1\nf_[j] 1\nf_[i] 2\nf;g 0\nf 1\n"};
    for (size_t i = 0; i < PTOP_COUNT(files); i++)
        assert_string_equal(tree_as_text(profile_from_bytes(files[i]), ""), "f total=6 self=6\n");
}

static void demangling_is_finished(void **state) {
    assert_string_equal(
        samples_as_text(profile_from_bytes("_ZN3foo3barEv;a::main::hc2aaa9b4591a10c7;"
                                           "_$LT$a..B$u20$as$u20$c..D$GT$::drop 1\n"),
                        NULL),
        "foo::bar();a::main;<a::B as c::D>::drop 1\n");
}

static void clang_totals_weigh_nothing(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        "[{'pid':1,'tid':1,'ph':'X','ts':0,'dur':5,'name':'Parse'},"
        "{'pid':1,'tid':2,'ph':'X','ts':0,'dur':5,'name':'Total Parse','args':{'avg ms':0}}]");
    assert_string_equal(tree_as_text(profile, ""), "Parse total=5000 self=5000\n");
    assert_int_equal(profile->threads.len, 1);
    assert_int_equal(profile->threads.at[0].markers.len, 1);
}

static double weight_of_line(const struct ptop_profile *profile, uint32_t line) {
    const struct ptop_series *series = profile->threads.at[0].series.at;
    double weight = 0;
    for (uint32_t i = 0; i < series->len; i++)
        if (profile->locations.at[profile->stacks.location[series->stack[i].i].i].line == line)
            weight += ptop_sample_weight(series, i);
    return weight;
}

#define NODES                                                                      \
    "'nodes':[{'id':1,'hitCount':4,'callFrame':{'functionName':'f','url':'a.js'}," \
    "'positionTicks':[{'line':4,'ticks':2},{'line':7,'ticks':1}]}]"
#define CHUNK "{'ph':'P','name':'ProfileChunk','id':1,'pid':1,'ts':1,'args':{'data':"

static void v8_samples_have_lines(void **state) {
    static const char *const files[] = {"{" NODES ",'samples':[1,1,1,1]}", "{" NODES "}",
                                        "[" CHUNK "{'cpuProfile':{" NODES
                                        ",'samples':[1]}}}}," CHUNK
                                        "{'cpuProfile':{'samples':[1,1,1]},'lines':[4,7,4]}}}]"};
    for (size_t i = 0; i < PTOP_COUNT(files); i++) {
        const struct ptop_profile *profile = profile_from_json(files[i]);
        assert_true(weight_of_line(profile, 4) == 2 && weight_of_line(profile, 7) == 1 &&
                    weight_of_line(profile, 0) == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(text_that_only_ends_in_numbers_is_refused),
        TEST(a_format_can_be_named),
        TEST(a_function_is_one_row),
        TEST(demangling_is_finished),
        TEST(clang_totals_weigh_nothing),
        TEST(v8_samples_have_lines),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}
