#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/native.h"
#include "tests/support/screen.h"

static void remove_file(void *path) {
    unlink(path);
}

static char *open_and_name(const char *extension) {
    screen_open(profile_from_text("main  main  main\nwalk  walk  draw\n"),
                (struct screen_options){.width = 160});
    return own(format_text("%s%s", scratch_path(), extension), remove_file);
}

static void w_writes_what_the_query_keeps(void **state) {
    const char *path = open_and_name(".folded");
    screen_enter(":drop-function draw");
    screen_send(format_text("w%s", path));
    assert_string_equal(screen_row_with("> ."), "> .folded folded stacks");
    screen_press("Enter");
    assert_string_equal(bytes_of_file(path).at, "main;walk 2\n");
    assert_holds(screen_text(), "folded stacks, 12 B; folded stacks cannot hold: times");
}

static void a_file_is_replaced_only_when_asked_twice_running(void **state) {
    const char *path = open_and_name(".folded");
    output_of("echo precious >%s", path);
    screen_enter(format_text("w%s", path));
    assert_holds(screen_text(), "already exists");
    screen_press("Left Enter Esc w Up Enter");
    assert_string_equal(bytes_of_file(path).at, "precious\n");
    screen_press("Enter");
    assert_string_equal(bytes_of_file(path).at, "main;walk 2\nmain;draw 1\n");
}

static void a_line_that_fails_stays_to_be_corrected(void **state) {
    const char *path = open_and_name(".svg");
    screen_enter(format_text("w%.*s", (int)strlen(path) - 1, path));
    assert_holds(screen_text(), "end the name in .ptop, .json");
    screen_enter("g");
    assert_holds(bytes_of_file(path).at, "<title>walk (2 samples, 66.67%)</title>");
}

static void a_pipe_does_not_freeze_the_screen(void **state) {
    const char *path = open_and_name(".ptop");
    assert_int_equal(mkfifo(path, 0600), 0);
    screen_enter(format_text("w%s", path));
    assert_holds(screen_text(), "is not a file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(w_writes_what_the_query_keeps),
        TEST(a_file_is_replaced_only_when_asked_twice_running),
        TEST(a_line_that_fails_stays_to_be_corrected),
        TEST(a_pipe_does_not_freeze_the_screen),
    };
    return cmocka_run_group_tests_name("tui/viewer/write", tests, NULL, NULL);
}
