#include "tests/support/build.h"
#include "tests/support/bytes.h"

/* Stands in for the JSON parser: a payload is {"key":"text",...} with nothing escaped. */
static bool parse_strings(struct ptop_text payload, ptop_member_visitor *visit, void *context,
                          struct ptop_error *err) {
    struct ptop_text between, key, text;
    while (ptop_text_split(&payload, '"', &between) && ptop_text_split(&payload, '"', &key) &&
           ptop_text_split(&payload, '"', &between) && ptop_text_split(&payload, '"', &text))
        TRY(visit(context, key, text, NULL, err));
    return true;
}

static void describe(struct ptop_profile *profile, struct ptop_marker *marker, const char *category,
                     const char *payload) {
    marker->category = add_category(profile, category);
    MUST(ptop_add_payload(profile, ptop_text_of(payload), &marker->payload, &test_error));
    profile->parse_payload = parse_strings;
}

/* The samples A to E are at 0 to 4 ms. */
static struct ptop_profile *marked_profile(void) {
    struct ptop_profile *profile = profile_from_text("A  B  C  D  E\n");
    ptop_thread_id thread = {0};
    describe(profile, add_marker(profile, thread, "DOMEvent", 0, 1), "Input",
             "{\"type\":\"Event\",\"target\":\"button\",\"unlisted\":\"hidden\"}");
    describe(profile, add_marker(profile, thread, "DOMEvent", 1, 2), "Input",
             "{\"type\":\"Event\",\"target\":\"window\"}");
    describe(profile, add_marker(profile, thread, "Reflow", 2, 4), "Layout",
             "{\"type\":\"tracing\"}");
    add_marker(profile, thread, "Reflow", 4, 4);
    struct ptop_field_schema schema = {add_string(profile, "Event"), add_string(profile, "target")};
    MUST(PTOP_PUSH(&profile->field_schemas, &test_error, schema));
    ptop_profile_publish(profile);
    return profile;
}

static const char *samples_kept(const struct ptop_profile *profile, const char *options) {
    const char *names = "";
    struct ptop_text lines = ptop_text_of(tree_as_text(profile, options)), line;
    while (ptop_text_split(&lines, '\n', &line) && line.len)
        names = format_text("%s%c", names, line.at[0]);
    return names;
}

static void a_search_selects_the_time_of_matching_intervals(void **state) {
    static const char *const cases[][2] = {
        {"reflow", "CD"},     {"LAYOUT", "CD"},       {"tracing", "CD"},
        {"butt", "A"},        {"hidden", ""},         {"window , reflow,", "BCD"},
        {"name:event", "AB"}, {"name:input", ""},     {"cat:input", "AB"},
        {"type:trac", "CD"},  {"target:window", "B"}, {"dom,-target:window", "A"},
        {"-name:dom", "CD"},
    };
    const struct ptop_profile *profile = marked_profile();
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const char *options = format_text("transform marker-search=%s", cases[i][0]);
        const char *kept = samples_kept(profile, options);
        if (strcmp(kept, cases[i][1]) != 0)
            fail_msg("\"%s\" kept \"%s\", not \"%s\"", cases[i][0], kept, cases[i][1]);
    }
    assert_string_equal(samples_kept(profile, "transform outside-marker=reflow,button"), "BE");
}

static void the_closing_payload_wins(void **state) {
    struct ptop_profile *profile = marked_profile();
    MUST(ptop_add_payload(profile, BYTES("{\"type\":\"Event\",\"target\":\"link\"}"),
                          &profile->threads.at[0].markers.at[0].closing_payload, &test_error));
    ptop_profile_publish(profile);
    assert_string_equal(samples_kept(profile, "transform marker-search=link"), "A");
    assert_string_equal(samples_kept(profile, "transform marker-search=button"), "");
}

static const char *frames_of(const struct ptop_profile *profile, const char *options) {
    const struct ptop_frames *frames =
        &ptop_analysis_result(analyse(profile, options))->scope.frames;
    const char *text = "";
    for (const struct ptop_frame *it = frames->at; it != frames->at + frames->len; it++)
        text = format_text("%s%d:%d+%d ", text, (int)it->id, (int)(it->time.start / PTOP_NS_PER_MS),
                           (int)(it->duration / PTOP_NS_PER_MS));
    return text;
}

static void intervals_become_frames_in_time_order(void **state) {
    struct ptop_profile *profile = marked_profile();
    add_marker(profile, (ptop_thread_id){0}, "Tick", 2, 5);
    add_marker(profile, (ptop_thread_id){0}, "Tick", 0, 1);
    add_marker(profile, (ptop_thread_id){0}, "Ticker", 1, 2);
    ptop_profile_publish(profile);
    assert_string_equal(frames_of(profile, "frame-marker Tick"), "1:0+1 2:2+3 ");
    assert_string_equal(samples_kept(profile, "frame-marker Tick\nframe-id 2"), "CDE");
    assert_string_equal(samples_kept(profile, "frame-marker Tick\nframe-id 2\nrange 0,4"), "CD");
}

static void default_frames_come_from_the_selected_thread_that_has_most(void **state) {
    struct ptop_profile *profile = marked_profile();
    assert_int_equal(ptop_analysis_result(analyse(profile, ""))->scope.frames.len, 0);
    ptop_thread_id other = add_thread(profile, "other");
    add_marker(profile, (ptop_thread_id){0}, "Paint tick", 0, 3);
    add_marker(profile, other, "Paint tick", 1, 2);
    add_marker(profile, other, "Paint tick", 3, 4);
    ptop_profile_publish(profile);
    assert_int_equal(ptop_analysis_result(analyse(profile, ""))->scope.frames.len, 0);
    profile->default_frame_marker = "Paint tick";
    assert_string_equal(frames_of(profile, ""), "1:1+1 2:3+1 ");
    assert_string_equal(frames_of(profile, "thread #0"), "1:0+3 ");
}

static void a_missing_marker_or_frame_is_refused(void **state) {
    struct ptop_analysis *analysis = analyse(marked_profile(), "");
    assert_false(ptop_analysis_run(analysis, query_from_text("frame-marker Absent"), &test_error));
    assert_error(PTOP_E_QUERY, "Absent");
    assert_false(ptop_analysis_run(analysis, query_from_text("frame-marker DOMEvent\nframe-id 3"),
                                   &test_error));
    assert_error(PTOP_E_QUERY, "3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_search_selects_the_time_of_matching_intervals),
        TEST(the_closing_payload_wins),
        TEST(intervals_become_frames_in_time_order),
        TEST(default_frames_come_from_the_selected_thread_that_has_most),
        TEST(a_missing_marker_or_frame_is_refused),
    };
    return cmocka_run_group_tests_name("core/model/markers", tests, NULL, NULL);
}
