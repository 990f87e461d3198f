#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/exercise.h"
#include "tui/viewer/viewer.h"

enum { KEYS_AN_INPUT = 12 };

/* The descriptor to type into. The screen lasts as long as the process. */
static int keyboard(void) {
    static int ends[2];
    if (!ends[1]) {
        REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
        REQUIRE(newterm("xterm-256color", fopen("/dev/null", "w"), fdopen(ends[0], "r")));
        set_escdelay(0);
    }
    return ends[1];
}

/* None of these leads to a prompt, an editor or a file. */
static void press_keys(struct viewer *viewer, struct random *random) {
    static const char keys[] = "123456789123456789123456789jjjllhkG*\r\r\t ifFmcusxoa[]|b%+-0";
    for (int i = 0; i < KEYS_AN_INPUT; i++) {
        REQUIRE(viewer_draw(viewer, &fuzz_error));
        REQUIRE(write(keyboard(), &keys[random_below(random, sizeof keys - 1)], 1) == 1);
        REQUIRE(viewer_read_input(viewer, &fuzz_error));
    }
}

void exercise_viewer(struct ptop_profile *profile, const struct ptop_query *query,
                     struct random *random) {
    static char name[] = "input";
    const struct ptop_capture capture = {.profile = profile, .name = name};
    const struct explore_options options = {.query = query,
                                            .frame_budget = DEFAULT_FRAME_BUDGET,
                                            .baseline = one_in(random, 4) ? &capture : NULL};
    struct viewer *viewer;
    if (!viewer_new(&capture, &options, &viewer, &fuzz_error)) {
        require_explanation();
        return;
    }
    keyboard();
    viewer_attach(viewer);
    resize_term(24, one_in(random, 4) ? 40 : 100);
    press_keys(viewer, random);
    viewer_free(viewer);
}
