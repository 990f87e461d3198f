#include <inttypes.h>
#include <stdlib.h>

#include "tests/support/document.h"
#include "tests/support/native.h"
#include "tests/support/random.h"

/* One line a span, in nanoseconds: "outer;inner 1000+500". */
static const char *spans_of(const struct ptop_profile *profile) {
    const char *text = "";
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_series *series = profile->threads.at[t].series.at;
        for (uint32_t row = 0; series && row < series->len; row++) {
            const char *path = "";
            for (ptop_stack_id at = series->stack[row]; at.i; at = profile->stacks.parent[at.i])
                path = format_text("%s%s%s",
                                   ptop_function_name(profile, ptop_stack_function(profile, at)),
                                   *path ? ";" : "", path);
            text = format_text("%s%s %" PRId64 "+%" PRId64 "\n", text, path, series->time[row],
                               series->duration[row]);
        }
    }
    return text;
}

static const char *warnings_of(const struct ptop_profile *profile) {
    const char *text = "";
    for (uint32_t i = 0; i < profile->warnings.len; i++)
        text = format_text("%s%s\n", text, ptop_string(profile, profile->warnings.at[i]));
    return text;
}

/* The lines of the profile's text that begin with `start`, but for their indent. */
static const char *lines_of(const struct ptop_profile *profile, const char *start) {
    const char *text = "";
    struct ptop_text rest = ptop_text_of(profile_as_text(profile)), line;
    while (ptop_text_split(&rest, '\n', &line)) {
        line = ptop_text_trim(line);
        if (ptop_text_strip_prefix(&line, start))
            text = format_text("%s%.*s\n", text, (int)line.len, line.at);
    }
    return text;
}

static void events_nest_by_time(void **state) {
    static const char *const cases[][2] = {
        {"{'ph':'X','name':'in','ts':4,'dur':6},{'ph':'X','name':'out','ts':0,'dur':10}",
         "out 0+10000\nout;in 4000+6000\n"},
        {"{'ph':'X','name':'short','ts':0,'dur':1},{'ph':'X','name':'b','ts':0,'dur':2},"
         "{'ph':'X','name':'a','ts':0,'dur':2}",
         "b 0+2000\nb;a 0+2000\nb;a;short 0+1000\n"},
        {"{'ph':'X','name':'a','ts':0.1,'dur':0.7},{'ph':'X','name':'b','ts':0.3,'dur':0.5},"
         "{'ph':'X','name':'c','ts':0.8,'dur':2e-1}",
         "a 100+700\na;b 300+500\nc 800+200\n"},
        {"{'ph':'E','ts':9},{'ph':'B','name':'a','ts':0},{'ph':'E','name':'other','ts':5},"
         "{'ph':'B','name':'b','ts':5}",
         "a 0+5000\nb 5000+4000\n"},
        {"{'ph':'B','name':'a','ts':0},{'ph':'X','name':'b','ts':1,'dur':2},"
         "{'ph':'i','name':'last','ts':7},{'ph':'i','name':'elsewhere','ts':99,'tid':5}",
         "a 0+7000\na;b 1000+2000\n"},
        {"{'ph':'X','name':'a','ts':0},{'ph':'X','name':'b','ts':1,'dur':-1},"
         "{'ph':'X','ts':2,'tdur':3}",
         "a 0+5000\na;b 1000+4000\na;b;(unnamed) 2000+3000\n"},
        /* A double has no room for the last digits of these. */
        {"{'ph':'X','name':'a','ts':'1715000000000000.123','dur':'1.0005'},"
         "{'ph':'X','name':'b','ts':1.715000000000000124e+15,'dur':0.001}",
         "a 1715000000000000123+1001\na;b 1715000000000000124+1\n"},
        {"{'ph':'X','name':'a','ts':-2.5,'dur':1}", "a -2500+1000\n"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(spans_of(profile_from_json(format_text("[%s]", cases[i][0]))),
                            cases[i][1]);
}

static void spans_that_overlap_are_shortened_and_keep_a_marker(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        "[{'ph':'X','name':'a','ts':0,'dur':10},{'ph':'X','name':'late','ts':5,'dur':6},"
        "{'ph':'X','name':'b','ts':20,'dur':10},{'ph':'X','name':'early','ts':29,'dur':9}]");
    assert_string_equal(spans_of(profile),
                        "a 0+10000\na;late 5000+5000\nb 20000+9000\nearly 29000+9000\n");
    assert_string_equal(lines_of(profile, "marker "),
                        "late [Zones] kind 1 from 5000 to 11000 <> <>\n"
                        "b [Zones] kind 1 from 20000 to 30000 <> <>\n");
    assert_string_equal(warnings_of(profile), "spans that overlap in part, shortened to nest: 2\n");
}

static void any_heap_of_spans_gives_each_moment_to_one_stack(void **state) {
    enum { MOMENTS = 200 };
    struct random random = {7};
    for (int round = 0; round < 200; round++) {
        bool covered[2 * MOMENTS] = {false};
        const char *text = "[";
        for (uint32_t count = 1 + random_below(&random, 40); count--;) {
            const uint32_t start = random_below(&random, MOMENTS);
            const uint32_t length = random_below(&random, round % 2 ? MOMENTS : 20);
            memset(covered + start, true, length);
            text = format_text("%s{'ph':'X','name':'f%u','ts':%u,'dur':%u},", text, count, start,
                               length);
        }
        const struct ptop_profile *profile = profile_from_json(text);
        const struct ptop_series *series = profile->threads.at[0].series.at;
        assert_null(strstr(tree_as_text(profile, ""), "=-"));
        int64_t end = 0;
        for (uint32_t row = 0; row < series->len; row++) {
            const struct ptop_range time = ptop_span_range(series, row);
            assert_true(series->has_parent[row] ? time.end <= end : time.start >= end);
            end = series->has_parent[row] ? end : time.end;
            for (int64_t at = time.start; at < time.end; at += PTOP_NS_PER_US)
                assert_true(covered[at / PTOP_NS_PER_US]);
        }
    }
}

static const char *const everything =
    "{'schemaVersion':1,'otherData':{'version':'tool 2','nested':{}},'traceEvents':["
    "{'ph':'B','name':'load','cat':'io','pid':1,'tid':2,'ts':0,'args':{'path':'a \\' b'}},"
    "{'ph':'E','pid':'1','tid':'2','ts':8,'args':{'bytes':[1,2]}},"
    "{'ph':'I','name':'tick','pid':1,'ts':3,'args':{'data':{'n':1}}},"
    "{'ph':'X','name':'gemm','pid':'GPU','tid':'stream 7','ts':1,'dur':2,'args':{}},"
    "{'ph':'C','name':'heap','pid':1,'ts':5,'args':{'used':7}},"
    "{'ph':'C','name':'heap','pid':1,'ts':2,'args':{'used':'1.5','unit':'MB'}},"
    "{'ph':'C','name':'queue','id':4,'pid':1,'ts':2,'args':{'value':3}},"
    "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'loader'}},"
    "{'ph':'M','name':'thread_name','pid':1,'tid':9,'args':{'name':'unused'}},"
    "{'ph':'M','name':'process_name','pid':1,'args':{'name':'Renderer'}},"
    "{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'Home'}}]}";

static void names_markers_and_counters_are_kept(void **state) {
    const char *const spellings[] = {everything, rearranged(everything)};
    for (size_t i = 0; i < PTOP_COUNT(spellings); i++) {
        const struct ptop_profile *profile = profile_from_json(spellings[i]);
        assert_string_equal(lines_of(profile, "thread "), "1:2 loader of Renderer (Home)\n"
                                                          "1:1  of Renderer (Home)\n"
                                                          "GPU:stream 7 stream 7 of GPU\n");
        assert_string_equal(lines_of(profile, "marker "),
                            quoted("load [io] kind 1 from 0 to 8000 <{'path':'a \\' b'}> "
                                   "<{'bytes':[1,2]}>\n"
                                   "tick [Other] kind 0 from 3000 to 3000 <{'n':1}> <>\n"));
        assert_string_equal(lines_of(profile, "counter "),
                            "heap used <> of 1 in count\nqueue 4 <> of 1 in count\n");
        assert_non_null(strstr(profile_as_text(profile), "at 2000 is 1.5\n  at 5000 is 7\n"));
        assert_string_equal(lines_of(profile, "fact "), "version: tool 2\n");
        assert_string_equal(warnings_of(profile), "");
    }
}

static void args_can_be_searched(void **state) {
    const struct ptop_profile *profile =
        profile_from_json("[{'ph':'X','name':'parse','ts':0,'dur':1,'args':{'file':'a.h'}},"
                          "{'ph':'X','name':'parse','ts':1,'dur':2,'args':{'file':'b.h'}}]");
    assert_string_equal(tree_as_text(profile, "transform marker-search=file:b.h"),
                        "parse total=2000 self=2000\n");
}

static void async_events_pair_up(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        "[{'ph':'e','name':'get','cat':'c','id':1,'pid':1,'tid':2,'ts':9},"
        "{'ph':'b','name':'get','cat':'c','id':1,'pid':1,'ts':1},"
        "{'ph':'b','name':'get','cat':'c','id':1,'pid':1,'ts':2},"
        "{'ph':'e','name':'get','cat':'c','id':1,'pid':1,'ts':3,'args':{'ok':true}},"
        "{'ph':'S','name':'nameless end','cat':'c','id':'0x2','pid':1,'ts':4},"
        "{'ph':'F','name':'','cat':'c','id':'0x2','pid':1,'ts':5},"
        "{'ph':'b','name':'far','cat':'c','id':3,'pid':1,'ts':5},"
        "{'ph':'e','name':'far','cat':'c','id':3,'pid':2,'ts':6},"
        "{'ph':'b','name':'local','cat':'c','id2':{'local':4},'pid':1,'ts':7},"
        "{'ph':'e','name':'local','cat':'c','id2':{'local':4},'pid':2,'ts':8}]");
    assert_string_equal(lines_of(profile, "marker "),
                        quoted("get [c] kind 1 from 1000 to 9000 <> <>\n"
                               "get [c] kind 1 from 2000 to 3000 <> <{'ok':true}>\n"
                               "nameless end [c] kind 1 from 4000 to 5000 <> <>\n"
                               "far [c] kind 1 from 5000 to 6000 <> <>\n"
                               "local [c] kind 2 from 7000 to 9000 <> <>\n"
                               "local [c] kind 2 from 1000 to 8000 <> <>\n"));
}

static void skipped_events_are_counted(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        "[{'ph':'B','name':'a','ts':5},{'ph':'s','ts':1},{'ph':'f','ts':2},{'ph':'O','ts':1},"
        "{'ph':'v','ts':1},{'name':'a','ts':1},7,{'ph':'X','ts':null},{'ph':'X','ts':1e300},"
        "{'ph':'X','ts':1,'dur':-7},{'ph':'X','ts':1,'dur':'soon'},{'ph':'C','ts':1},"
        "{'ph':'P','ts':1,'sf':3},{'ph':'E','ts':0},{},]");
    assert_string_equal(warnings_of(profile),
                        "skipped 13 events: 2 flow, 1 object, 1 of another phase, 2 without a "
                        "phase, 4 without a valid time, 1 of a counter without a number, 1 of a "
                        "sample without a stack, 1 ending nothing\n"
                        "spans without an end, closed with their thread: 1\n");
}

static void a_cut_file_gives_its_whole_events(void **state) {
    static const char event[] = "{'ph':'X','name':'a\\n','ts':1.5,'dur':2,'args':{'k':[true]}}";
    const size_t len = strlen(event);
    for (int is_object = 0; is_object < 2; is_object++) {
        const char *start = is_object ? "{'traceEvents':[" : "[";
        const char *text =
            quoted(format_text("%s%s,%s]%s", start, event, event, is_object ? ",'x':1}" : ""));
        const size_t first_end = strlen(start) + len, second_end = first_end + 1 + len;
        for (size_t cut = 1; cut < strlen(text); cut++) {
            const struct ptop_profile *profile = try_profile_from_bytes(text, cut);
            if (cut < first_end) {
                assert_null(profile);
                assert_int_equal(test_error.code, PTOP_E_JSON);
                continue;
            }
            const bool is_between = cut <= first_end + 1 || cut == second_end;
            assert_non_null(profile);
            assert_int_equal(profile->threads.at[0].series.at->len, cut < second_end ? 1 : 2);
            assert_int_equal(profile->completeness.status,
                             is_between && !is_object ? PTOP_COMPLETE : PTOP_PARTIAL);
        }
    }
}

static void a_broken_trace_is_told_from_other_json(void **state) {
    static const char *const other_formats[] = {"[]", "[{'name':'Ann','ts':1},2]", "[{'ph':7.5}]",
                                                "{'metadata':{'a':1},'samples':[{'x':1},3]}"};
    for (size_t i = 0; i < PTOP_COUNT(other_formats); i++) {
        assert_null(try_profile_from_bytes(quoted(other_formats[i]), strlen(other_formats[i])));
        assert_int_equal(test_error.code, PTOP_E_UNKNOWN_FORMAT);
    }
    assert_refused("{'traceEvents':5}", PTOP_E_INVALID, "/traceEvents");
    assert_refused("[{'ph':'B','ts':1},{'ph':'E','ts':nan}]", PTOP_E_JSON, "/1/ts");
    assert_refused("[1,]", PTOP_E_JSON, "/1");
    assert_int_equal(profile_from_json("{'traceEvents':[]}")->threads.len, 0);
}

static const char *const recording =
    "[{'ph':'X','name':'Task','pid':1,'tid':2,'ts':100,'dur':50},"
    "{'ph':'P','name':'Profile','id':'0x1','pid':1,'tid':2,'ts':101,"
    "'args':{'data':{'startTime':100}}},"
    "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9,'ts':120,'args':{'data':{"
    "'cpuProfile':{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'}},"
    "{'id':2,'parent':1,'callFrame':{'functionName':'main'}}],'samples':[2,2]},"
    "'timeDeltas':[10]}}},"
    "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9,'ts':130},"
    "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9,'ts':140,'args':{'data':{"
    "'cpuProfile':{'nodes':[{'id':3,'parent':2,'callFrame':{'functionName':'draw'}}],"
    "'samples':[3,8,3]},'timeDeltas':[5,5,-1]}}},"
    "{'ph':'I','name':'CpuProfile','pid':3,'tid':4,'ts':900,'args':{'data':{'cpuProfile':{"
    "'nodes':[{'id':2,'callFrame':{'functionName':'old'}}],'startTime':7,'samples':[2],"
    "'timeDeltas':[1]}}}}]";

static void a_devtools_recording_has_samples_and_spans(void **state) {
    const struct ptop_profile *profile = profile_from_json(recording);
    assert_string_equal(tree_as_text(profile, "thread 1:2"),
                        "main total=4 self=2\n  draw total=2 self=2\n");
    assert_string_equal(tree_as_text(profile, "thread 3:4"), "old total=1 self=1\n");
    assert_string_equal(tree_as_text(profile, "measure zones"), "Task total=50000 self=50000\n");
    const struct ptop_series *series = &profile->threads.at[0].series.at[0];
    assert_memory_equal(series->time, ((int64_t[]){110000, 110000, 115000, 119000}),
                        4 * sizeof(int64_t));
    assert_string_equal(warnings_of(profile), "skipped 1 event: 1 of a sample without a stack\n");
    assert_refused(edited(recording, "'samples':[3,", "'samples':[true,"), PTOP_E_INVALID, "/4");
    assert_non_null(strstr(test_error.message, "args/data/cpuProfile/samples/0"));
}

static void samples_may_name_stack_frames(void **state) {
    const char *text = "{'samples':[{'ts':'1000','tid':'7','weight':'2','sf':2},"
                       "{'ts':'2000','tid':'7','sf':'1'}],'traceEvents':[],"
                       "'stackFrames':{'2':{'name':'work','parent':1},'1':{'name':'main'}}}";
    assert_string_equal(tree_as_text(profile_from_json(text), ""),
                        "main total=3 self=1\n  work total=2 self=2\n");
    assert_refused(edited(text, "'main'", "'main','parent':'2'"), PTOP_E_INVALID, "/stackFrames");
}

static void a_fault_among_like_events_has_its_place(void **state) {
    const char *event = "{\n'ph':'X',\n'ts':1,\n'dur':2},\n", *text = "[";
    for (int i = 0; i < 20; i++)
        text = format_text("%s%s", text, i == 9 ? edited(event, "1", "1.x") : event);
    assert_refused(text, PTOP_E_JSON, "/9/ts");
    assert_int_equal(test_error.line, 9 * 4 + 3);
}

static void spans_nest_to_any_depth(void **state) {
    enum { DEPTH = 100000 };
    struct ptop_buffer text = {0};
    for (int i = DEPTH - 1; i >= 0; i--)
        MUST(ptop_buffer_printf(&text, &test_error, "%c{'ph':'X','name':'f','ts':%d,'dur':%d}",
                                text.len ? ',' : '[', i, 2 * (DEPTH - i)));
    const struct ptop_profile *profile = profile_from_json(own(text.at, free));
    assert_int_equal(profile->stacks.len, DEPTH + 1);
    assert_int_equal(profile->stacks.parent[DEPTH].i, DEPTH - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(events_nest_by_time),
        TEST(spans_that_overlap_are_shortened_and_keep_a_marker),
        TEST(any_heap_of_spans_gives_each_moment_to_one_stack),
        TEST(names_markers_and_counters_are_kept),
        TEST(args_can_be_searched),
        TEST(async_events_pair_up),
        TEST(skipped_events_are_counted),
        TEST(a_cut_file_gives_its_whole_events),
        TEST(a_broken_trace_is_told_from_other_json),
        TEST(a_devtools_recording_has_samples_and_spans),
        TEST(samples_may_name_stack_frames),
        TEST(a_fault_among_like_events_has_its_place),
        TEST(spans_nest_to_any_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
