/* Fails each allocation of the viewer in turn. */
#include "tests/support/screen.h"
#include "tests/survival/denial.h"

#define GAME "tests/end_to_end/data/game.json"

/* Curses loses a string of its own when it cannot cache it. */
const char *__lsan_default_suppressions(void) {
    return "leak:libtinfo";
}

static bool press(struct viewer *viewer, const char *keys, struct ptop_error *err) {
    viewer_attach(viewer);
    for (; *keys; keys++) {
        ungetch(*keys);
        TRY(viewer_read_input(viewer, err) && viewer_draw(viewer, err));
    }
    return true;
}

/* The viewer may also show the error and go on. */
static void deny_each_in_viewer(const char *source, bool compares, const char *keys) {
    struct ptop_capture capture;
    MUST(ptop_load(source, &(struct ptop_load_options){0}, &capture, &test_error));
    const struct explore_options options = {.query = &capture.query,
                                            .frame_budget = DEFAULT_FRAME_BUDGET,
                                            .baseline = compares ? &capture : NULL};
    for (long allowed = 0, goes_on = true; goes_on; allowed++) {
        struct viewer *viewer;
        allocations_left = allowed;
        const bool is_done = viewer_new(&capture, &options, &viewer, &test_error) &&
                             press(viewer, keys, &test_error);
        viewer_free(viewer);
        goes_on = stop_denying();
        if (!is_done && (!goes_on || test_error.code != PTOP_E_NOMEM))
            fail_msg("%s, after %ld allocations: %s", keys, allowed, test_error.message);
    }
    ptop_capture_free(&capture);
}

static void every_view(void **state) {
    screen_open(profile_from_text("main\n"), (struct screen_options){0});
    /* So that curses has set itself up before anything is denied. */
    screen_press("1 2 3 4 5 6 7 ?");
    deny_each_in_viewer(GAME, false, "1x\r2*jmu3i");
    deny_each_in_viewer(GAME, true, "12|34");
    deny_each_in_viewer(GAME, false, "2OBVX");
    deny_each_in_viewer("tests/end_to_end/data/browser.json", false, "4ls5j+6 a79oj\r");
    deny_each_in_viewer("tests/importers/formats/ptop/version-1.ptop", false,
                        "t\re\r/a\r:invert\r?");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_view)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
