#include "importers/encoding/json/payload.h"
#include "tests/support/build.h"
#include "tests/support/screen.h"

#define ODD_NAME "a,b:\"c\""

static int payloads_parsed;

static bool count_and_parse(struct ptop_text payload, ptop_member_visitor *visit, void *context,
                            struct ptop_error *err) {
    payloads_parsed++;
    return ptop_payload_parse(payload, visit, context, err);
}

static void add_load(struct ptop_profile *profile, int64_t start, int64_t end, const char *url) {
    const char *json = format_text("{\"type\":\"Net\",\"extra\":true,\"size\":1536,\"wait\":2.5,"
                                   "\"url\":\"%s\"}",
                                   url);
    struct ptop_marker *marker = add_marker(profile, (ptop_thread_id){0}, "Load", start, end);
    MUST(ptop_add_payload(profile, ptop_text_of(json), &marker->payload, &test_error));
}

/* The samples A to H are at 0 to 7 ms. */
static struct ptop_profile *browser(void) {
    static const struct {
        const char *key, *label;
        enum ptop_field_format format;
    } schema[] = {{"url", "Address", PTOP_FIELD_PLAIN},
                  {"wait", "Waited", PTOP_FIELD_MILLISECONDS},
                  {"size", "Size", PTOP_FIELD_BYTES}};
    struct ptop_profile *profile = profile_from_text("A  B  C  D  E  F  G  H\n");
    const ptop_thread_id thread = {0};
    profile->parse_payload = count_and_parse;
    for (size_t i = 0; i < PTOP_COUNT(schema); i++) {
        const struct ptop_field_schema field = {
            add_string(profile, "Net"), add_string(profile, schema[i].key),
            add_string(profile, schema[i].label), schema[i].format};
        MUST(PTOP_PUSH(&profile->field_schemas, &test_error, field));
    }
    add_load(profile, 2, 5, "two.css");
    add_load(profile, 0, 1, "one.js");
    add_marker(profile, thread, "Loaded", 5, 6);
    add_marker(profile, thread, ODD_NAME, 6, 7);
    add_marker(profile, thread, "Click", 7, 7);
    ptop_profile_publish(profile);
    return profile;
}

static struct ptop_profile *open_browser(const char *keys) {
    struct ptop_profile *profile = browser();
    screen_open(profile, (struct screen_options){0});
    screen_press(keys);
    return profile;
}

static const char *samples_kept(const struct ptop_profile *profile) {
    const char *names = "";
    struct ptop_text lines = ptop_text_of(tree_as_text(profile, screen_query())), line;
    while (ptop_text_split(&lines, '\n', &line) && line.len)
        names = format_text("%s%c", names, line.at[0]);
    return names;
}

static void markers_come_in_time_order_with_their_payload(void **state) {
    open_browser("6");
    assert_string_equal(screen_cursor(),
                        "0.000 1.00 ms Load one.js, Waited 2.50 ms, Size 1.50 KiB");
    assert_string_equal(screen_row_with("Click"), "7.000 - Click");
    assert_holds(screen_text(), "   Address     one.js\n"
                                "   Waited      2.50 ms\n"
                                "   Size        1.50 KiB\n"
                                "   extra       true\n");
    screen_press("o");
    assert_holds(screen_cursor(), "3.00 ms Load two.css");
    assert_string_equal(screen_row_with("Address"), "Address two.css");
    screen_press("Space");
    assert_lacks(screen_text(), "Click");
    screen_press("Esc");
    assert_holds(screen_text(), "Click");
}

static void totals_lead_to_their_markers_and_back(void **state) {
    open_browser("6 a");
    assert_holds(screen_cursor(), "2 4.00 ms 2.00 ms 3.00 ms");
    assert_string_equal(screen_row_with("Click"), "1 - - - Click");
    screen_press("Enter");
    assert_holds(screen_text(), "1 of 2 markers");
    screen_press("Esc End Enter");
    assert_string_equal(screen_cursor(), "7.000 - Click");
    screen_press("Esc");
    assert_holds(screen_cursor(), "Click");
    assert_holds(screen_text(), "4 names in 5 markers");
}

static void keys_keep_the_samples_in_or_out_of_one_name(void **state) {
    const struct ptop_profile *profile = open_browser("6 f");
    assert_string_equal(samples_kept(profile), "ACDE");
    assert_holds(screen_row(1), "[2 Tree]");
    screen_press("u 6 d");
    assert_string_equal(samples_kept(profile), "BFGH");
    screen_press("u 6 End f");
    assert_holds(screen_text(), "Click is an instant");
    screen_press("Up f");
    assert_string_equal(screen_query(), "transform marker-search=\"a,b:\"\"c\"\"\"");
    assert_string_equal(samples_kept(profile), "G");
}

static void a_search_narrows_the_list_and_can_filter_samples(void **state) {
    const struct ptop_profile *profile = open_browser("6 F");
    assert_holds(screen_text(), "search the markers first");
    screen_enter("/url:css, \"Loaded\"");
    assert_holds(screen_text(), "1 of 2 markers");
    screen_press("F");
    assert_string_equal(samples_kept(profile), "CDEF");
    screen_press("u 6 D");
    assert_string_equal(samples_kept(profile), "ABGH");
    screen_press("6");
    screen_enter("/load,-\"Load\"");
    assert_string_equal(screen_cursor(), "5.000 1.00 ms Loaded");
    screen_enter("/\"Load");
    assert_holds(screen_text(), "No marker here matches");
    screen_press("f Enter a Enter o Space Esc a");
    assert_holds(screen_text(), "1 of 5 markers");
}

static void a_marker_becomes_the_range(void **state) {
    const struct ptop_profile *profile = open_browser("6");
    screen_click_on("two.css");
    screen_click_on("two.css");
    assert_string_equal(screen_query(), "range 2,5");
    assert_string_equal(samples_kept(profile), "CDE");
    screen_press("6");
    assert_holds(screen_text(), "1 of 1 marker ");
    screen_press("u");
    assert_holds(screen_cursor(), "two.css");
    screen_press("End Enter");
    assert_holds(screen_text(), "makes no range");
}

static void an_unbounded_marker_adds_no_time_to_its_total(void **state) {
    struct ptop_profile *profile = browser();
    add_marker(profile, (ptop_thread_id){0}, "Load", 1, 8)->kind = PTOP_MARKER_UNBOUNDED;
    ptop_profile_publish(profile);
    screen_open(profile, (struct screen_options){0});
    screen_press("6 o");
    assert_string_equal(screen_cursor(), "1.000 >7.00 ms Load");
    screen_press("a");
    assert_holds(screen_cursor(), "3 4.00 ms 2.00 ms 3.00 ms");
}

static void only_the_payloads_on_screen_are_parsed(void **state) {
    struct ptop_profile *profile = browser();
    for (int i = 0; i < 2000; i++)
        add_load(profile, 8 + i, 9 + i, "more");
    ptop_profile_publish(profile);
    screen_open(profile, (struct screen_options){0});
    payloads_parsed = 0;
    screen_press("6 End a Enter f");
    assert_in_range(payloads_parsed, 1, 4 * 24);
}

static void an_empty_list_says_why(void **state) {
    struct ptop_profile *profile = profile_from_text("A\n");
    screen_open(profile, (struct screen_options){0});
    screen_press("6 f a Enter o Space");
    assert_holds(screen_text(), "This capture has no markers.");
}

static void any_size_is_survived_in_ascii(void **state) {
    static const int sizes[][2] = {{1, 1}, {7, 3}, {20, 6}, {40, 16}, {200, 2}, {160, 45}};
    screen_open(browser(), (struct screen_options){.locale = "C", .no_color = true});
    for (size_t i = 0; i < PTOP_COUNT(sizes); i++) {
        screen_resize(sizes[i][0], sizes[i][1]);
        screen_press("6 End Space PgDn Space a o a Home y PgDn Esc e Esc : t h Tab Tab Esc");
    }
    assert_holds(screen_row_with("Address"), "| Address one.js");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(markers_come_in_time_order_with_their_payload),
        TEST(totals_lead_to_their_markers_and_back),
        TEST(keys_keep_the_samples_in_or_out_of_one_name),
        TEST(a_search_narrows_the_list_and_can_filter_samples),
        TEST(a_marker_becomes_the_range),
        TEST(an_unbounded_marker_adds_no_time_to_its_total),
        TEST(only_the_payloads_on_screen_are_parsed),
        TEST(an_empty_list_says_why),
        TEST(any_size_is_survived_in_ascii),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
