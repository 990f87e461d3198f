/* Records that repeat an earlier one are read by its pattern, and must be held to every rule. */
#include "tests/support/document.h"
#include "tests/support/native.h"

enum { FRAMES = 40 };

static const char *capture(void) {
    const char *records = "";
    for (int id = 1; id <= FRAMES; id++)
        records = format_text(
            "%s%s{'kind':'phase','source':'app','frameId':%d,'phase':'step','parentPhase':'all',"
            "'startMicros':%d,'endMicros':%d,'durationMicros':%d},\n"
            "{'kind':'skip','source':'app','frameId':%d,'phase':'step','reason':'%s'},\n"
            "{'durationMicros':90,'kind':'phase','source':'app','phase':'all','startMicros':%d,"
            "'endMicros':%d,'frameId':%d}",
            records, id > 1 ? ",\n" : "", id, id * 100, id * 101, id, id, id % 3 ? "idle" : "busy",
            id * 100, id * 100 + 90, id);
    return format_text(
        "{'schemaVersion':'1.0','captureId':'capture-0001','timeUnit':'microseconds',"
        "'frameLimit':99,'eventLimit':999,'phaseCatalog':{'app':['all','step'],'render':[]},"
        "'records':[%s],'completeness':{'status':'complete','retainedEventCount':%d,"
        "'droppedEventCount':0}}",
        records, 3 * FRAMES);
}

static void repeats_keep_their_own_values(void **state) {
    const struct ptop_profile *profile = profile_from_json(capture());
    assert_string_equal(tree_as_text(profile, ""),
                        "all total=3600000 self=2780000\n  step total=820000 self=820000\n");
    for (size_t id = 1; id <= FRAMES; id++)
        assert_string_equal(
            ptop_string(profile, profile->phase_log.records.at[3 * id - 2].skip_reason),
            id % 3 ? "idle" : "busy");
    const char *const spellings[] = {
        rearranged(capture()), edited(capture(), "'frameId':20,", "'frameId':2e1,"),
        edited(capture(), "'frameId':1,", "'frameId':7,'phase':3,'frameId':1,")};
    for (size_t i = 0; i < PTOP_COUNT(spellings); i++)
        assert_string_equal(profile_as_text(profile_from_json(spellings[i])),
                            profile_as_text(profile));
}

static void a_fault_in_a_repeat_is_found(void **state) {
    static const char *const cases[][3] = {
        {"'frameId':20,", "'frameId':0,", "/records/57/frameId"},
        {"'frameId':20,", "'frameId':18,", "/records/57/frameId"},
        {"'frameId':20,", "'frameId':20.5,", "/records/57/frameId"},
        {"'endMicros':2020", "'endMicros':9007199254740992", "/records/57/endMicros"},
        {"'endMicros':2020", "'endMicros':1999", "/records/57/endMicros"},
        {"'endMicros':2020", "'endMicros':2021", "/records/57/durationMicros"},
        {"'frameId':20,'phase':'step'", "'frameId':20,'phase':'stop'", "/records/57/phase"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_refused(edited(capture(), cases[i][0], cases[i][1]), PTOP_E_INVALID, cases[i][2]);
    assert_refused(edited(capture(), "'frameId':20,", "'frameId':020,"), PTOP_E_JSON,
                   "/records/57/frameId");
    assert_int_equal(test_error.line, 58);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(repeats_keep_their_own_values),
                                       TEST(a_fault_in_a_repeat_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
