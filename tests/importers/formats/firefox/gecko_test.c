#include "tests/support/document.h"

#define META                                                                                       \
    "'meta':{'version':34,'startTime':1000,'interval':1,'sampleUnits':{'threadCPUDelta':'"         \
    "\\u00b5s'},"                                                                                  \
    "'categories':[{'name':'Idle','color':'transparent'},{'name':'Other','color':'grey'},{'name':" \
    "'DOM','color':'blue'}],"                                                                      \
    "'markerSchema':[{'name':'Note','data':[{'key':'what','format':'unique-string'}]}],"           \
    "'extensions':{'schema':{'id':0,'name':1,'baseURL':2},'data':[['x@y','Blocker','moz-"          \
    "extension://abc/']]}}"

/* Samples at 10, 11, 12 and 13 ms: main, main > LEAF, main > LEAF, and none. */
static const char *thread_of(const char *leaf, const char *markers) {
    return format_text("{'name':'GeckoMain','pid':7,'tid':8,"
                       "'samples':{'schema':{'stack':0,'time':1,'threadCPUDelta':2},'data':[[0,10],"
                       "[1,11,5],[1,12,7],[null,13]]},"
                       "'markers':{'schema':{'name':0,'startTime':1,'endTime':2,'phase':3,'"
                       "category':4,'data':5},'data':[%s]},"
                       "'stackTable':{'schema':{'prefix':0,'frame':1},'data':[[null,0],[0,1]]},"
                       "'frameTable':{'schema':{'location':0,'relevantForJS':1,'category':2},'data'"
                       ":[[0,false,2],[1]]},"
                       "'stringTable':['main','%s','Paint','secret']}",
                       markers, leaf);
}

static const char *file_of(const char *leaf, const char *markers) {
    return format_text(
        "{" META
        ",'libs':[{'name':'libz.so','path':'/lib/libz.so','start':4096,'end':8192,'offset':16}],"
        "'sources':{'schema':{'id':0,'filename':1},'data':[['id0','mapped.js']]},"
        "'threads':[%s],'processes':[]}",
        thread_of(leaf, markers));
}

static const char *leaf_of(const char *text) {
    const struct ptop_profile *profile = profile_from_json(text);
    const ptop_function_id id = ptop_stack_function(profile, (ptop_stack_id){2});
    const struct ptop_function *function = &profile->functions.at[id.i];
    return format_text("%s|%s|%s:%u:%u|%u", ptop_function_name(profile, id),
                       ptop_function_library(profile, id), ptop_string(profile, function->file),
                       function->line, function->column, function->flags);
}

static void location_strings_name_functions(void **state) {
    static const char *const cases[][2] = {
        {"0x1010", "0x1010|libz.so|:0:0|0"},
        {"0x2000", "0x2000||:0:0|0"},
        {"f(int) (in libc.so) + 12", "f(int)|libc.so|:0:0|0"},
        {"non-virtual thunk to g (in xul) (a.cpp:3)", "g|xul|:0:0|0"},
        {"run (https://u:p@host:443/a (1).js:3:9)",
         "run (https://u:p@host:443/a|1).js|1).js:3:9|1"},
        {"run (https://u:p@host:443/a.js:3:9)", "run|https://host|https://u:p@host:443/a.js:3:9|1"},
        {"run (loader.js -> self-hosted:3)[0]", "run|self-hosted|mapped.js:3:0|1"},
        {"run (moz-extension://abc/b.js:1:2)[5]",
         "run|Extension \"Blocker\" (ID: x@y)|moz-extension://abc/b.js:1:2|1"},
        {"http://host:81/a.js:4",
         "(root scope) http://host:81/a.js|http://host:81|http://host:81/a.js:4:0|1"},
        {"a.js[12]", "a.js[12]||:0:0|0"},
        {"caf\xe9", "caf\xe9||:0:0|0"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(leaf_of(file_of(cases[i][0], "")), cases[i][1]);
}

static void old_versions_keep_flags_in_names_and_bits(void **state) {
    const char *old = edited(file_of("AutoEntryScript timer", ""), "'version':34", "'version':9");
    assert_string_equal(leaf_of(old), "timer||:0:0|2");
    assert_string_equal(leaf_of(edited(old, "AutoEntryScript timer", "get Node.parent")),
                        "get Node.parent||:0:0|2");
    old = edited(edited(old, "'categories'", "'unused'"), "[0,false,2]", "[0,false,256]");
    assert_string_equal(tree_as_text(profile_from_json(old), "transform focus-category=GC / CC"),
                        "main total=3 self=1\n  timer total=2 self=2\n");
}

static void samples_keep_time_cpu_address_and_inherited_category(void **state) {
    const char *text = file_of("0x1010", "");
    const char *const forms[] = {quoted(text), rearranged(text),
                                 quoted(format_text("{'label':'','profile':%s}", text))};
    for (size_t i = 0; i < PTOP_COUNT(forms); i++) {
        const struct ptop_profile *profile = profile_from_bytes(forms[i]);
        assert_string_equal(
            tree_as_text(profile, "thread 7:8\nrange 1,2\ntransform focus-category=DOM"),
            "main total=1 self=0\n  0x1010 total=1 self=1\n");
        assert_true(profile->threads.at[0].series.at[0].cpu[2] == 7000);
        assert_int_equal(profile->locations.at[profile->stacks.location[2].i].address, 0x20);
    }
}

static void a_child_process_runs_on_the_parents_clock(void **state) {
    const char *child =
        format_text("'processes':[{'meta':{'startTime':1100},'threads':[%s],"
                    "'counters':[{'name':'malloc','category':'Memory','sample_groups':{'samples':{'"
                    "schema':{'time':0,'count':1},'data':[[1,8],[2,-3]]}}}]}]",
                    thread_of("child", "[2,10,11,1]"));
    const struct ptop_profile *profile =
        profile_from_bytes(rearranged(edited(file_of("parent", ""), "'processes':[]", child)));
    assert_string_equal(tree_as_text(profile, "thread #1\nrange 101,102"),
                        "main total=1 self=0\n  child total=1 self=1\n");
    assert_int_equal(profile->threads.at[1].markers.at[0].time.start, 110 * PTOP_NS_PER_MS);
    assert_int_equal(profile->counters.at[0].time[1], 102 * PTOP_NS_PER_MS);
    assert_true(profile->counters.at[0].value[1] == 5);
}

static const char *intervals_of(const char *text) {
    const struct ptop_thread *thread = profile_from_json(text)->threads.at;
    const char *list = "";
    for (uint32_t i = 0; i < thread->markers.len; i++)
        list = format_text("%s[%g %g]", list, (double)thread->markers.at[i].time.start / 1e6,
                           (double)thread->markers.at[i].time.end / 1e6);
    return list;
}

static void marker_rows_pair_up(void **state) {
    static const char *const cases[][2] = {
        {"[2,0,9,3],[2,1,0,2],[2,2,0,2],[2,null,3,3]", "[1 9][2 3]"},
        {"[2,0,12,3]", "[10 12]"},
        {"[2,0,5,3]", "[5 5]"},
        {"[2,12,0,2]", "[12 14]"},
        {"[2,20,0,2]", "[20 20]"},
        {"[2,4,99,0]", "[4 4]"},
        {"[2,1,2,1,0,{'type':'Network','id':4,'status':'STATUS_START'}],[2,2,6,1,0,{'type':'"
         "Network','id':4,'status':'STATUS_STOP'}]",
         "[1 6]"},
        {"[2,1,0,0,0,{'type':'CompositorScreenshot','windowID':'a'}],[2,3,0,0,0,{'type':'"
         "CompositorScreenshot','windowID':'a'}]",
         "[1 3][3 14]"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(intervals_of(file_of("f", cases[i][0])), cases[i][1]);

    const char *old =
        file_of("f", "[2,1,{'type':'tracing','interval':'start'}],[2,2,{'type':'tracing','interval'"
                     ":'end'}],[2,5,{'startTime':3,'endTime':5}],[2,6]");
    old = edited(old, "'startTime':1,'endTime':2,'phase':3,'category':4,'data':5",
                 "'time':1,'data':2");
    assert_string_equal(intervals_of(old), "[1 2][3 5][6 6]");
}

static void a_payloads_string_index_is_searched_as_text(void **state) {
    const struct ptop_profile *profile = profile_from_json(
        file_of("f", "[2,9,0,2,1,{'type':'Note','what':0}],[2,0,11,3,1,{'what':3}]"));
    assert_string_equal(tree_as_text(profile, "transform marker-search=SECRET"),
                        "main total=1 self=1\n");
    assert_string_equal(tree_as_text(profile, "transform marker-search=main"), "");
}

static const char *allocation(const char *kind, int time, int size, int address, int stack) {
    return format_text("[2,%d,0,0,0,{'type':'%s allocation','size':%d,'memoryAddress':%d,"
                       "'stack':{'samples':{'schema':{'stack':0},'data':[[%d]]}}}]",
                       time, kind, size, address, stack);
}

static void allocation_markers_become_measures(void **state) {
    const struct ptop_profile *profile = profile_from_json(file_of(
        "f",
        format_text("%s,%s,%s,%s", allocation("JS", 1, 5, 0, 0), allocation("Native", 2, 30, 64, 0),
                    allocation("Native", 3, 40, 128, 1), allocation("Native", 4, -30, 64, 1))));
    assert_int_equal(profile->threads.at[0].markers.len, 0);
    assert_string_equal(tree_as_text(profile, "measure js-alloc-bytes"), "main total=5 self=5\n");
    assert_string_equal(tree_as_text(profile, "measure alloc-bytes"),
                        "main total=70 self=30\n  f total=40 self=40\n");
    assert_string_equal(tree_as_text(profile, "measure leaked-bytes"),
                        "main total=40 self=0\n  f total=40 self=40\n");
}

static void each_fault_has_its_place(void **state) {
    static const char *const faults[][3] = {
        {"[1,11,5]", "[2,11,5]", "/threads/0/samples/data/1/0"},
        {"[1,11,5]", "[0.5,11,5]", "/threads/0/samples/data/1/0"},
        {"[1,11,5]", "[1,'soon',5]", "/threads/0/samples/data/1/1"},
        {"[1,11,5]", "[1,1e300,5]", "/threads/0/samples/data/1/1"},
        {"[1,11,5]", "7", "/threads/0/samples/data/1"},
        {"[[null,0],[0,1]]", "[[1,0],[0,1]]", "/threads/0/stackTable/data/0/0"},
        {"[[null,0],[0,1]]", "[[null,0],[1,1]]", "/threads/0/stackTable/data/1/0"},
        {"[[null,0],[0,1]]", "[[null,0],[0,2]]", "/threads/0/stackTable/data/1/1"},
        {"[0,false,2]", "[4,false,2]", "/threads/0/frameTable/data/0/0"},
        {"[0,false,2]", "[0,false,3]", "/threads/0/frameTable/data/0/2"},
        {"'schema':{'prefix':0,'frame':1},", "", "/threads/0/stackTable"},
        {"'prefix':0,'frame':1", "'prefix':0", "/threads/0/stackTable"},
        {"'prefix':0", "'prefix':99", "/threads/0/stackTable/schema/prefix"},
        {"'main'", "7", "/threads/0/stringTable/0"},
        {"[2,1,2,1]", "[2,1,2,4]", "/threads/0/markers/data/0/3"},
        {"[2,1,2,1]", "[9,1,2,1]", "/threads/0/markers/data/0/0"},
        {"'threads':[", "'threads':['{',", "/threads"},
        {"'threads'", "'other'", ""},
    };
    for (size_t i = 0; i < PTOP_COUNT(faults); i++)
        assert_refused(edited(file_of("f", "[2,1,2,1]"), faults[i][0], faults[i][1]),
                       PTOP_E_INVALID, faults[i][2]);
    const char *text = quoted(file_of("f", allocation("JS", 1, 5, 0, 0)));
    assert_every_cut_is_refused(text, strlen(text));
}

/* Tables of this size are checked on a second thread, while the next are parsed. */
static const char *file_of_long_threads(int count, int faulty) {
    struct ptop_buffer rows = {0};
    for (int row = 0; row < 3000; row++)
        MUST(ptop_buffer_printf(&rows, &test_error, "[0,%d.25],", 20 + row));
    const char *sound = edited(thread_of("f", ""), "[0,10],", format_text("[0,10],%s", rows.at));
    ptop_buffer_free(&rows);
    const char *threads = "";
    for (int i = 0; i < count; i++)
        threads = format_text("%s%s%s", threads, i ? "," : "",
                              i == faulty ? edited(sound, "[1,11,5]", "[1,'x',5]") : sound);
    return format_text("{" META ",'threads':[%s],'processes':[]}", threads);
}

static void long_tables_are_whole_and_their_first_fault_is_told(void **state) {
    const struct ptop_profile *profile = profile_from_json(file_of_long_threads(12, -1));
    assert_int_equal(profile->threads.len, 12);
    for (uint32_t i = 0; i < 12; i++) {
        const struct ptop_series *series = &profile->threads.at[i].series.at[0];
        assert_int_equal(series->len, 3004);
        assert_int_equal(series->time[3000] - series->time[0], 3009250000);
    }
    for (int faulty = 0; faulty < 12; faulty += 11) {
        const char *place = format_text("/threads/%d/samples/data/3001/1", faulty);
        const char *text = file_of_long_threads(12, faulty);
        assert_refused(text, PTOP_E_INVALID, place);
        assert_refused(edited(text, "}],'processes'", "},?],'processes'"), PTOP_E_INVALID, place);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(location_strings_name_functions),
        TEST(old_versions_keep_flags_in_names_and_bits),
        TEST(samples_keep_time_cpu_address_and_inherited_category),
        TEST(a_child_process_runs_on_the_parents_clock),
        TEST(marker_rows_pair_up),
        TEST(a_payloads_string_index_is_searched_as_text),
        TEST(allocation_markers_become_measures),
        TEST(each_fault_has_its_place),
        TEST(long_tables_are_whole_and_their_first_fault_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
