/* The Tree and Flame views, and the keys that change the query. */
#include "core/model/builder.h"
#include "tests/support/screen.h"

static struct viewer *open_game(const char *query) {
    return screen_open(
        profile_from_text("main        main        main        main   main    main\n"
                          "draw        draw        draw        draw   update  update\n"
                          "sort        sort        sort        blit   sort    ai.js\n"
                          "cmp[lib:c]  cmp[lib:c]  cmp[lib:c]\n"),
        (struct screen_options){.query = query});
}

/* One stack of `depth` functions, f1 at its root; with `names` below that, they repeat. */
static struct ptop_profile *chain(uint32_t depth, uint32_t names) {
    struct ptop_profile *profile = profile_from_text("other\n");
    struct ptop_sample sample = {.weight = 5};
    for (uint32_t i = 0; i < depth; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", i % names + 1);
        struct ptop_function function = {0};
        struct ptop_location location = {0};
        ptop_location_id id;
        MUST(ptop_intern_string(profile, ptop_text_of(name), &function.name, &test_error));
        MUST(ptop_intern_function(profile, &function, &location.function, &test_error));
        MUST(ptop_intern_location(profile, &location, &id, &test_error));
        MUST(ptop_add_stack(profile, sample.stack, id, &sample.stack, &test_error));
    }
    MUST(ptop_series_add_sample(&profile->threads.at[0].series.at[0], &sample, &test_error));
    ptop_profile_publish(profile);
    return profile;
}

static void opens_with_the_heaviest_path_open(void **state) {
    open_game(NULL);
    assert_holds(screen_text(), "[2 Tree]");
    assert_string_equal(screen_cursor(), "3 50.0 3 cmp c");
    assert_holds(screen_row_with("draw"), "▾ draw");
    assert_holds(screen_row_with("update"), "▸ update");
}

static void the_heaviest_path_avoids_idle_time(void **state) {
    screen_open(profile_from_text("main            main            main\n"
                                  "wait[cat:Idle]  wait[cat:Idle]  work\n"),
                (struct screen_options){0});
    assert_holds(screen_cursor(), "work");
    screen_press("I");
    assert_lacks(screen_text(), "wait");
    assert_holds(screen_row_with("idle hidden"), "33% kept");
}

static void arrows_open_close_and_climb(void **state) {
    open_game(NULL);
    screen_press("Left Left");
    assert_holds(screen_cursor(), "▸ sort");
    screen_press("End Right Right");
    assert_holds(screen_cursor(), "ai.js");
    screen_press("Home Enter");
    assert_lacks(screen_text(), "draw");
    screen_press("*");
    assert_holds(screen_text(), "cmp");
}

static void each_key_adds_its_transform(void **state) {
    static const char *const cases[][2] = {
        {"f", "focus-function=sort"},     {"F", "focus-subtree=main;draw;sort"},
        {"S", "focus-self=sort"},         {"g", "focus-category=Other"},
        {"m", "merge-function=sort"},     {"M", "merge-call-node=main;draw;sort"},
        {"d", "drop-function=sort"},      {"c", "collapse-function-subtree=sort"},
        {"r", "collapse-recursion=sort"}, {"R", "collapse-direct-recursion=sort"},
    };
    open_game(NULL);
    screen_press("Up");
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        screen_press(cases[i][0]);
        assert_string_equal(screen_query(), format_text("transform %s", cases[i][1]));
        screen_press("u");
        assert_string_equal(screen_cursor(), "3 50.0 0 ▾ sort");
    }
    screen_press("C");
    assert_holds(screen_text(), "sort belongs to no library");
    screen_press("Down C");
    assert_string_equal(screen_query(), "transform collapse-resource=c");
    assert_string_equal(screen_cursor(), "3 50.0 3 c");
}

static void a_key_tells_namesakes_apart(void **state) {
    screen_open(profile_from_text("run[lib:a]  run[lib:a]  run[lib:b]\n"),
                (struct screen_options){0});
    screen_press("Down d");
    assert_string_equal(screen_query(), "transform drop-function=run@b");
    assert_string_equal(screen_cursor(), "2 100.0 2 run a");
}

static void a_path_carries_the_implementation(void **state) {
    open_game(NULL);
    screen_press("J F");
    assert_holds(screen_query(), "transform focus-subtree@js=ai.js");
    screen_press("J");
    assert_holds(screen_query(), "implementation native");
    screen_press("J");
    assert_lacks(screen_query(), "implementation");
}

static void an_inverted_tree_focuses_callers_and_refuses_to_merge_a_node(void **state) {
    open_game(NULL);
    screen_press("i Right Down M");
    assert_holds(screen_text(), "invert back first");
    assert_string_equal(screen_query(), "invert");
    screen_press("F");
    assert_holds(screen_query(), "focus-subtree-inverted=cmp;sort");
    assert_holds(screen_cursor(), "sort");
}

static void the_cursor_and_what_is_open_survive(void **state) {
    open_game(NULL);
    screen_press("End Right End");
    assert_string_equal(screen_cursor(), "1 16.7 1 sort");
    screen_enter(":merge-function main");
    assert_string_equal(screen_cursor(), "1 16.7 1 sort");
    assert_holds(screen_text(), "cmp");
    screen_press("3");
    assert_holds(screen_cursor(), "sort");
    screen_press("Up 2");
    assert_holds(screen_cursor(), "update");
    screen_press("i");
    assert_holds(screen_cursor(), "update");
    screen_press("i");
    assert_string_equal(screen_cursor(), "2 33.3 0 ▾ update");
}

static void inverting_back_finds_the_callers_place(void **state) {
    open_game("invert");
    screen_press("Right Down i");
    assert_string_equal(screen_cursor(), "3 50.0 0 ▸ sort");
}

static void any_step_can_be_removed_and_that_undone(void **state) {
    open_game(NULL);
    screen_press("Up m f");
    assert_string_equal(screen_row_with("kept"),
                        "all › merge sort › focus draw 4 samples · 67% kept");
    screen_press("T Up d Esc");
    assert_string_equal(screen_query(), "transform focus-function=draw");
    screen_press("u u");
    assert_string_equal(screen_query(), "transform merge-function=sort");
    screen_press("Ctrl-R Ctrl-R Ctrl-R");
    assert_string_equal(screen_query(), "transform focus-function=draw");
    assert_holds(screen_text(), "nothing to redo");
}

static void an_empty_result_says_so_and_takes_every_key(void **state) {
    open_game(NULL);
    screen_press("Home d");
    assert_holds(screen_text(), "Nothing is left");
    screen_press("Down Right * H f 3 Down Left + - 2 u");
    assert_holds(screen_cursor(), "main");
}

static void find_goes_through_the_matches_heaviest_first(void **state) {
    open_game(NULL);
    screen_enter("/SOR");
    assert_string_equal(screen_cursor(), "3 50.0 0 ▾ sort");
    screen_press("n");
    assert_string_equal(screen_cursor(), "1 16.7 1 sort");
    assert_holds(screen_text(), "/SOR 2 of 2");
    screen_press("n N");
    assert_string_equal(screen_cursor(), "1 16.7 1 sort");
    screen_press("i");
    screen_enter("/main");
    assert_holds(screen_cursor(), "main");
    screen_enter("/absent");
    assert_holds(screen_text(), "no function here matches \"absent\"");
}

static void a_filter_is_edited_in_place(void **state) {
    open_game(NULL);
    screen_enter("&update");
    assert_lacks(screen_text(), "draw");
    screen_press("&");
    assert_string_equal(screen_row(23), " &update");
    screen_press("Ctrl-U Enter");
    assert_string_equal(screen_query(), "");
}

static void a_wrong_command_stays_to_be_corrected(void **state) {
    open_game(NULL);
    screen_enter(":stack-suffix blot");
    assert_holds(screen_text(), "blit");
    assert_true(screen_look_of("blot") & A_BOLD);
    assert_string_equal(screen_row(23), " :stack-suffix blot");
    screen_press("Left Backspace i Enter");
    assert_string_equal(screen_query(), "transform stack-suffix=blit");
    screen_enter(":thread absent");
    screen_press("Esc");
    assert_string_equal(screen_cursor(), "1 100.0 0 ▾ draw");
}

static void commands_complete_recall_set_and_clear(void **state) {
    const struct viewer *viewer = open_game(NULL);
    screen_press(": r a Tab");
    screen_enter("0,2");
    assert_holds(screen_row_with("range 0-2 ms"), "2 samples");
    screen_enter(":range");
    assert_string_equal(screen_query(), "");
    screen_press(": Up Up Enter");
    assert_string_equal(screen_query(), "range 0,2");
    screen_enter(":--invert");
    assert_holds(screen_query(), "invert");
    screen_enter(":q");
    assert_true(viewer->is_done);
}

static void flame_boxes_follow_weight_and_zoom(void **state) {
    open_game(NULL);
    screen_resize(26, 14);
    screen_press("3");
    assert_holds(screen_text(), " ▏main\n"
                                " ▏draw           ▏update\n"
                                " ▏sort       ▏bl…▏ai…▏so…\n"
                                " ▸cmp\n");
    screen_press("Up Up Right +");
    assert_holds(screen_text(), " ▏main\n"
                                " ▸update\n"
                                " ▏ai.js      ▏sort\n");
    screen_press("Left");
    assert_holds(screen_text(), " ▸draw\n");
    screen_press("Esc");
    assert_holds(screen_text(), " ▸draw           ▏update\n");
}

static void the_mouse_selects_opens_and_zooms(void **state) {
    open_game(NULL);
    screen_click_on("update");
    assert_holds(screen_cursor(), "▸ update");
    screen_click_on("update");
    assert_holds(screen_cursor(), "▾ update");
    screen_wheel(false);
    assert_holds(screen_cursor(), "sort");
    screen_click_on("Flame");
    screen_click_on("update");
    screen_click_on("update");
    assert_holds(screen_text(), "Zoomed to 33.3%: update");
    screen_click_on("invert");
    assert_string_equal(screen_query(), "invert");
}

static void the_first_screen_keeps_a_large_branch_in_view(void **state) {
    struct ptop_profile *profile = chain(150, 150);
    profile->threads.at[0].series.at[0].weight[0] = 4;
    screen_open(profile, (struct screen_options){0});
    assert_holds(screen_row_with("other"), "44.4");
    assert_holds(screen_cursor(), "▸ f15");
    screen_press("H");
    assert_holds(screen_cursor(), " f150");
}

static void the_first_screen_stops_at_a_few_percent(void **state) {
    const char *folded = "main;work 980\nmain;work;log;format;pad 20\n";
    screen_open(profile_from_bytes(folded), (struct screen_options){0});
    assert_holds(screen_cursor(), "▾ work");
    assert_holds(screen_row_with("log"), "▸ log");
}

static void a_library_is_named_where_it_changes(void **state) {
    screen_open(profile_from_text(
                    "main[lib:app]\nrun[lib:app]\nsort[lib:libc]\nswap[lib:libc]\ncmp[lib:app]\n"),
                (struct screen_options){0});
    assert_holds(screen_row_with("sort"), "sort libc");
    assert_holds(screen_row_with("cmp"), "cmp app");
    assert_lacks(screen_row_with("run"), "app");
    assert_lacks(screen_row_with("swap"), "libc");
}

static void the_help_opens_on_the_view_in_front(void **state) {
    open_game(NULL);
    screen_press("?");
    assert_holds(screen_text(), "In Tree");
    assert_holds(screen_row_with("Self"), "not in a callee");
    assert_holds(screen_text(), "Open or close this node");
    screen_press("End Esc 3 ?");
    assert_holds(screen_text(), "In Flame");
    assert_lacks(screen_text(), "Open or close this node");
}

static void a_deep_tree_scrolls_its_indentation(void **state) {
    screen_open(chain(150, 150), (struct screen_options){0});
    assert_holds(screen_text(), "from depth");
    for (int depth = 150; depth > 1; depth--) {
        assert_holds(screen_cursor(), format_text(" f%d", depth));
        screen_press("Up");
    }
    assert_lacks(screen_text(), "from depth");
}

static void a_deep_flame_graph_fits_what_is_in_the_window(void **state) {
    screen_open(chain(150, 150), (struct screen_options){0});
    screen_press("3");
    assert_holds(screen_row_with("other"), "f1 ");
    screen_press("End");
    assert_holds(screen_cursor(), "f150");
    assert_holds(screen_text(), "Zoomed to 83.3%");
    screen_press("Home");
    assert_holds(screen_row_with("other"), "▸f1 ");
}

static void a_hundred_thousand_levels_take_every_key(void **state) {
    screen_open(chain(100000, 3), (struct screen_options){0});
    assert_holds(screen_text(), "from depth 999");
    screen_press("Up i * End i 3 End + PgUp - Home End 2 F u m u M u Home *");
    screen_enter("/f2");
    screen_press("N");
    assert_holds(screen_text(), "33333 of 33333");
}

static void moving_the_cursor_sends_little(void **state) {
    open_game(NULL);
    screen_resize(160, 45);
    screen_output();
    screen_press("Up");
    assert_in_range(strlen(screen_output()), 1, 600);
    screen_press("Z");
    assert_in_range(strlen(screen_output()), 0, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(opens_with_the_heaviest_path_open),
        TEST(the_heaviest_path_avoids_idle_time),
        TEST(arrows_open_close_and_climb),
        TEST(each_key_adds_its_transform),
        TEST(a_key_tells_namesakes_apart),
        TEST(a_path_carries_the_implementation),
        TEST(an_inverted_tree_focuses_callers_and_refuses_to_merge_a_node),
        TEST(the_cursor_and_what_is_open_survive),
        TEST(inverting_back_finds_the_callers_place),
        TEST(any_step_can_be_removed_and_that_undone),
        TEST(an_empty_result_says_so_and_takes_every_key),
        TEST(find_goes_through_the_matches_heaviest_first),
        TEST(a_filter_is_edited_in_place),
        TEST(a_wrong_command_stays_to_be_corrected),
        TEST(commands_complete_recall_set_and_clear),
        TEST(flame_boxes_follow_weight_and_zoom),
        TEST(the_mouse_selects_opens_and_zooms),
        TEST(the_first_screen_keeps_a_large_branch_in_view),
        TEST(the_first_screen_stops_at_a_few_percent),
        TEST(a_library_is_named_where_it_changes),
        TEST(the_help_opens_on_the_view_in_front),
        TEST(a_deep_tree_scrolls_its_indentation),
        TEST(a_deep_flame_graph_fits_what_is_in_the_window),
        TEST(a_hundred_thousand_levels_take_every_key),
        TEST(moving_the_cursor_sends_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
