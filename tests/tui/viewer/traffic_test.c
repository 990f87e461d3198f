/* What a step of the cursor sends to a terminal of 160x45, which a slow link has to carry. */
#include "tests/support/lock_profile.h"
#include "tests/support/random.h"
#include "tests/support/screen.h"

enum { MOST_BYTES = 1000, STEPS = 60, THREADS = 70, SYSTEMS = 70, FRAMES = 80, FRAME_MS = 400 };

static void add_frame(struct ptop_profile *profile, struct random *random, int64_t start) {
    int64_t time = start;
    for (uint32_t system = 0; system < SYSTEMS; system++) {
        const char *stack = format_text("main engine::system%u::update job::run_%u", system,
                                        system * 3 + random_below(random, 3));
        const int64_t end = time + 1 + random_below(random, 4);
        add_lock_span(profile, "zones", 0, stack, time, end);
        time = end;
    }
    add_marker(profile, (ptop_thread_id){0}, "Tick", start, time);
}

/* Every list is longer than the screen. */
static struct ptop_profile *game(uint64_t seed) {
    struct random random = {seed};
    struct ptop_profile *profile = bank_profile();
    for (int64_t frame = 0; frame < FRAMES; frame++)
        add_frame(profile, &random, frame * FRAME_MS);
    for (uint32_t i = 0; i < THREADS; i++) {
        const ptop_thread_id thread = add_thread(profile, format_text("worker %u", i));
        const int64_t start = random_below(&random, FRAMES * FRAME_MS);
        add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, thread.i,
                      format_text("work take_%u pthread_mutex_lock queue_%u", i, i), start,
                      start + 1 + random_below(&random, 900));
    }
    ptop_profile_publish(profile);
    return profile;
}

static void check_steps(const char *keys) {
    screen_press(keys);
    const char *first = screen_text();
    for (int step = 0; step < 2 * STEPS; step++) {
        screen_output();
        screen_press(step < STEPS ? "Down" : "Up");
        const size_t bytes = strlen(screen_output());
        if (bytes >= MOST_BYTES)
            fail_msg("step %d after \"%s\" sent %zu bytes", step, keys, bytes);
        if (step == STEPS - 1 && strcmp(keys, "3") != 0 && strcmp(keys, "7") != 0)
            assert_string_not_equal(screen_text(), first);
    }
}

static void open_game(struct ptop_profile *baseline) {
    screen_open(game(1), (struct screen_options){.width = 160,
                                                 .height = 45,
                                                 .query = "measure zones\nframe-marker Tick",
                                                 .baseline = baseline});
}

static void a_step_sends_under_a_kilobyte_in_every_view(void **state) {
    static const char *const views[] = {"1", "2 Home *", "3", "2 i", "i 4",  "5",
                                        "6", "7",        "8", "t",   "Esc ?"};
    (void)state;
    open_game(NULL);
    for (size_t i = 0; i < PTOP_COUNT(views); i++)
        check_steps(views[i]);
}

static void so_it_does_with_two_captures(void **state) {
    static const char *const views[] = {"1", "2 Home *", "3", "4"};
    (void)state;
    open_game(game(2));
    for (size_t i = 0; i < PTOP_COUNT(views); i++)
        check_steps(views[i]);
}

/* Each caller has a little weight of its own, so that no two rows are equally wide. */
static void the_flame_graph_scrolls_without_a_new_scale(void **state) {
    enum { DEPTH = 80, LEAVES = 12 };
    (void)state;
    struct ptop_profile *profile = bank_profile();
    const char *stack = "main";
    int64_t time = 0;
    for (int depth = 0; depth < DEPTH; depth++, time += 3) {
        stack = format_text("%s layer_%d", stack, depth);
        add_lock_span(profile, "zones", 0, format_text("%s log_%d", stack, depth), time, time + 3);
    }
    for (int leaf = 0; leaf < LEAVES; leaf++, time += 100)
        add_lock_span(profile, "zones", 0, format_text("%s leaf_%d", stack, leaf), time,
                      time + 100);
    screen_open(profile,
                (struct screen_options){.width = 160, .height = 45, .query = "measure zones"});
    check_steps("3 Home");
}

/* Each caller keeps a twentieth of its weight, so the path narrows without end. */
static void the_flame_graph_takes_a_new_scale_to_keep_the_cursor_readable(void **state) {
    enum { DEPTH = 90 };
    (void)state;
    struct ptop_profile *profile = bank_profile();
    const char *stack = "main";
    int64_t time = 0, own = 100000;
    for (int depth = 1; depth <= DEPTH; depth++, time += own, own -= own / 20) {
        stack = format_text("%s layer_%d", stack, depth);
        add_lock_span(profile, "zones", 0, stack, time, time + own * (depth < DEPTH ? 1 : 20));
    }
    screen_open(profile, (struct screen_options){.query = "measure zones"});
    screen_press("3 Home");
    for (int depth = 1; depth <= DEPTH; depth++) {
        screen_press("Down");
        assert_holds(screen_text(), format_text("▸layer_%d", depth));
    }
    for (int depth = DEPTH; depth > 0; depth--)
        screen_press("Up");
    assert_lacks(screen_text(), "Zoomed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_step_sends_under_a_kilobyte_in_every_view),
        TEST(so_it_does_with_two_captures),
        TEST(the_flame_graph_scrolls_without_a_new_scale),
        TEST(the_flame_graph_takes_a_new_scale_to_keep_the_cursor_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
