#include "tests/support/document.h"

#include <stdlib.h>

#include "core/compare/phase_comparison.h"

static const char *phase(int frame, const char *name, const char *parent, int start, int end) {
    return format_text("{'kind':'phase','source':'app','frameId':%d,'phase':'%s',%s"
                       "'startMicros':%d,'endMicros':%d,'durationMicros':%d}",
                       frame, name, parent ? format_text("'parentPhase':'%s',", parent) : "", start,
                       end, end - start);
}

static const char *capture_of(const char *const *records, size_t count, const char *completeness) {
    const char *list = "";
    for (size_t i = 0; i < count; i++)
        list = format_text("%s%s%s", list, i ? "," : "", records[i]);
    return format_text(
        "{'schemaVersion':'1.0','captureId':'capture-0007','timeUnit':'microseconds',"
        "'frameLimit':9,'eventLimit':99,"
        "'phaseCatalog':{'app':['loop','draw','sort','ui'],'render':['sort']},"
        "'records':[%s],'completeness':{'retainedEventCount':%zu,%s}}",
        list, count, completeness);
}

#define COMPLETE "'status':'complete','droppedEventCount':0"
#define OVERFLOW \
    "'status':'overflow','droppedEventCount':2,'firstAffectedFrameId':2,'lastAffectedFrameId':3"
#define CAPTURE(completeness, ...)                                                         \
    capture_of((const char *[]){__VA_ARGS__}, PTOP_COUNT(((const char *[]){__VA_ARGS__})), \
               completeness)

static const char *sound(void) {
    return CAPTURE(
        COMPLETE, phase(1, "sort", "draw", 12, 15), phase(1, "draw", "loop", 11, 18),
        "{'kind':'skip','source':'render','frameId':1,'phase':'sort','reason':'no \\'x\\''}",
        phase(1, "loop", NULL, 10, 20), phase(4, "loop", NULL, 30, 35));
}

static const char sound_tree[] = "loop total=15000 self=8000\n"
                                 "  draw total=7000 self=4000\n"
                                 "    sort total=3000 self=3000\n";

static void records_nest_under_their_parents(void **state) {
    assert_string_equal(tree_as_text(profile_from_json(sound()), ""), sound_tree);
    assert_string_equal(tree_as_text(profile_from_bytes(rearranged(sound())), ""), sound_tree);
    assert_string_equal(tree_as_text(profile_from_json(edited(sound(), ":12,", ":1.20e1,")), ""),
                        sound_tree);
}

static void a_skip_is_a_marker_with_its_reason(void **state) {
    const struct ptop_profile *profile = profile_from_json(sound());
    const struct ptop_thread *thread = profile->threads.at;
    struct ptop_fields fields = {0};
    assert_int_equal(thread->markers.len, 1);
    assert_int_equal(thread->markers.at[0].time.start, 18000);
    MUST(ptop_marker_read_fields(profile, thread, thread->markers.at, &fields, &test_error));
    assert_true(ptop_text_is(fields.list.at[0].text, "no \"x\""));
    ptop_fields_free(&fields);
}

static void a_lost_parent_goes_under_its_usual_one(void **state) {
    const char *text = CAPTURE(OVERFLOW, phase(1, "draw", "loop", 1, 3),
                               phase(1, "loop", NULL, 0, 4), phase(2, "sort", "draw", 10, 15));
    const struct ptop_profile *profile = profile_from_json(text);
    assert_string_equal(tree_as_text(profile, "frame-id 2"), "loop total=5000 self=0\n"
                                                             "  draw total=5000 self=0\n"
                                                             "    sort total=5000 self=5000\n");
    assert_int_equal(profile->frames.at[1].duration, 0);
    assert_int_equal(ptop_analysis_result(analyse(profile, "frame-id 1"))->completeness.status,
                     PTOP_OVERFLOW);
}

static void a_lost_parent_with_several_parents_goes_to_the_root(void **state) {
    const char *text = CAPTURE(OVERFLOW, phase(1, "draw", "loop", 1, 2),
                               phase(1, "draw", "ui", 3, 4), phase(2, "sort", "draw", 10, 15));
    assert_string_equal(tree_as_text(profile_from_json(text), "frame-id 2"),
                        "draw total=5000 self=0\n  sort total=5000 self=5000\n");
}

static void the_parent_is_the_run_that_encloses(void **state) {
    const char *text =
        CAPTURE(COMPLETE, phase(1, "ui", NULL, 20, 30), phase(1, "draw", "ui", 20, 30),
                phase(1, "sort", "draw", 20, 30), phase(1, "draw", NULL, 0, 10));
    assert_string_equal(tree_as_text(profile_from_json(text), ""),
                        "draw total=10000 self=10000\n"
                        "ui total=10000 self=0\n"
                        "  draw total=10000 self=0\n"
                        "    sort total=10000 self=10000\n");
}

static void phases_that_name_each_other_are_counted_once(void **state) {
    const char *text =
        CAPTURE(COMPLETE, phase(1, "draw", "ui", 0, 5), phase(1, "ui", "draw", 0, 5));
    assert_true(ptop_analysis_result(analyse(profile_from_json(text), ""))->weight == 5000);
}

static void frames_that_overlap_in_time_stay_apart(void **state) {
    const char *text = CAPTURE(COMPLETE, phase(1, "draw", NULL, 0, 5), phase(2, "ui", NULL, 0, 7));
    assert_string_equal(tree_as_text(profile_from_json(text), "frame-id 1"),
                        "draw total=5000 self=5000\n");
}

static void projections_keep_a_skip_apart_from_its_phase(void **state) {
    const struct ptop_profile *left = profile_from_json(sound());
    const struct ptop_profile *right =
        profile_from_json(CAPTURE(COMPLETE, phase(1, "loop", NULL, 0, 1)));
    struct ptop_phase_summary summary;
    MUST(ptop_phases_summarize(left, &summary, &test_error));
    assert_int_equal(summary.phase_count, 4);
    assert_int_equal(summary.roots.p95_us, 10);
    assert_int_equal(summary.phases[2].count, 0);
    assert_int_equal(summary.phases[2].skip_count, 1);
    ptop_phase_summary_free(&summary);

    struct ptop_phase_pairs pairs;
    MUST(ptop_phases_align(left, right, &pairs, &test_error));
    own(pairs.at, free);
    const uint32_t expected[][2] = {{0, PTOP_NO_ROW}, {1, PTOP_NO_ROW}, {3, 0}, {2, PTOP_NO_ROW}};
    assert_int_equal(pairs.len, 4);
    assert_memory_equal(pairs.at, expected, sizeof expected);
}

static void each_fault_has_its_place_in_any_key_order(void **state) {
    static const char *const faults[][3] = {
        {"capture-0007", "capture-007", "/captureId"},
        {"microseconds", "ms", "/timeUnit"},
        {"'frameLimit':9", "'frameLimit':0", "/frameLimit"},
        {":99", ":9007199254740992", "/eventLimit"},
        {"'eventLimit':99,", "", ""},
        {"'frameLimit'", "'meta':{},'frameLimit'", "/meta"},
        {"'ui']", "'loop']", "/phaseCatalog/app"},
        {"'ui']", "'']", "/phaseCatalog/app/3"},
        {",'render':['sort']", "", "/phaseCatalog"},
        {"'records':[", "'records':[7,", "/records/0"},
        {":12,", ":12.5,", "/records/0/startMicros"},
        {":12,", ":'12',", "/records/0/startMicros"},
        {"'startMicros':12,", "", "/records/0"},
        {"'kind':'phase',", "'kind':'phase','x':1,", "/records/0/x"},
        {"'kind':'phase',", "'kind':'zone',", "/records/0/kind"},
        {"'kind':'skip',", "'kind':'skip','endMicros':1,", "/records/2/endMicros"},
        {"'frameId':1", "'frameId':2", "/records/1/frameId"},
        {"'phase':'draw'", "'phase':'other'", "/records/1/phase"},
        {"'parentPhase':'draw'", "'parentSource':'render','parentPhase':'draw'",
         "/records/0/parentPhase"},
        {"'parentPhase':'draw'", "'parentPhase':'sort'", "/records/0/parentPhase"},
        {"'parentPhase':'draw'", "'parentSource':'app'", "/records/0/parentSource"},
        {":15,", ":11,", "/records/0/endMicros"},
        {":15,", ":16,", "/records/0/durationMicros"},
        {"Count':5", "Count':6", "/completeness/retainedEventCount"},
        {"Count':0", "Count':1", "/completeness"},
        {"'complete'", "'partial'", "/completeness/incompleteReason"},
        {"'complete'", "'overflow'", "/completeness/droppedEventCount"},
        {COMPLETE, "'status':'overflow','droppedEventCount':1", "/completeness"},
    };
    for (size_t i = 0; i < PTOP_COUNT(faults); i++) {
        const char *text = edited(sound(), faults[i][0], faults[i][1]);
        assert_refused(text, PTOP_E_INVALID, faults[i][2]);
        assert_refused(rearranged(text), PTOP_E_INVALID, faults[i][2]);
    }
}

static void the_version_outranks_shape_and_shape_outranks_rules(void **state) {
    const char *bad_rule = edited(sound(), ":15,", ":16,");
    const char *bad_shape = edited(bad_rule, ":35,", ":-1,");
    assert_refused(bad_shape, PTOP_E_INVALID, "/records/4/endMicros");
    assert_refused(rearranged(edited(bad_shape, "'1.0'", "'2.0'")), PTOP_E_INCOMPATIBLE,
                   "/schemaVersion");
    assert_refused(edited(bad_shape, "'schemaVersion':'1.0',", ""), PTOP_E_INCOMPATIBLE,
                   "/schemaVersion");
}

static void a_cut_file_is_refused(void **state) {
    assert_every_cut_is_refused(quoted(sound()), strlen(sound()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(records_nest_under_their_parents),
        TEST(a_skip_is_a_marker_with_its_reason),
        TEST(a_lost_parent_goes_under_its_usual_one),
        TEST(a_lost_parent_with_several_parents_goes_to_the_root),
        TEST(the_parent_is_the_run_that_encloses),
        TEST(phases_that_name_each_other_are_counted_once),
        TEST(frames_that_overlap_in_time_stay_apart),
        TEST(projections_keep_a_skip_apart_from_its_phase),
        TEST(each_fault_has_its_place_in_any_key_order),
        TEST(the_version_outranks_shape_and_shape_outranks_rules),
        TEST(a_cut_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
