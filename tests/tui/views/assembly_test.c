#include <elf.h>
#include <stdlib.h>

#include "tests/support/native.h"
#include "tests/support/screen.h"

/* The function "work". Its first instruction is line 2, and the rest line 3.
 *   1000 inc %eax    1002 call helper    1007 dec %ecx    1009 jne 1000    100b ret */
static const char code[] = "\xff\xc0\xe8\xf9\x0f\x00\x00\xff\xc9\x75\xf5\xc3";
enum { INC = 0x1000, IN_CALL = 0x1006, DEC = 0x1007, HELPER = 0x2000 };

static struct {
    struct ptop_profile *profile;
    ptop_library_id library;
    struct ptop_series *series;
    const char *file;
    uint16_t flags;
} made;

static void start_profile(const char *file, uint16_t flags) {
#ifndef __x86_64__
    skip(); /* this machine's objdump may not know the code */
#endif
    struct ptop_profile *profile = made.profile = empty_profile();
    const ptop_measure_id measure = add_measure(profile, "cpu", PTOP_SAMPLES);
    made.series = series_of(profile, add_thread(profile, "main"), measure);
    made.file = file;
    made.flags = PTOP_LOCATION_HAS_ADDRESS | flags;
    const struct ptop_library library = {.name = add_string(profile, "app")};
    MUST(ptop_intern_library(profile, &library, &made.library, &test_error));
    const ptop_string_id name = add_string(profile, "work");
    MUST(ptop_add_code_block(
        &profile->code, (struct ptop_code_block){made.library, name, INC, .machine = EM_X86_64},
        (struct ptop_text){code, sizeof code - 1}, &test_error));
    struct ptop_code_block *block = profile->code.blocks.at;
    MUST(PTOP_PUSH(&block->targets, &test_error,
                   (struct ptop_code_target){HELPER, add_string(profile, "helper\x1b[2J")}));
    for (uint32_t i = 0; file && i < 2; i++) {
        struct ptop_code_line line = {2 * i};
        MUST(ptop_intern_position(
                 &profile->code,
                 (struct ptop_position){{0}, name, add_string(profile, file), 2 + i},
                 &line.position, &test_error) &&
             PTOP_PUSH(&block->lines, &test_error, line));
    }
}

/* Root first, and ended by 0. */
static void add_samples(int count, const uint64_t *addresses) {
    ptop_stack_id stack = {0};
    for (; *addresses; addresses++) {
        const struct function_sketch sketch = {*addresses < HELPER ? "work" : "helper", "app",
                                               made.file};
        const struct ptop_location location = {*addresses, add_function(made.profile, sketch),
                                               made.library, made.file ? 2 + (*addresses > INC) : 0,
                                               .flags = made.flags};
        ptop_location_id id;
        MUST(ptop_intern_location(made.profile, &location, &id, &test_error) &&
             ptop_intern_stack(made.profile, stack, id, &stack, &test_error));
    }
    while (count-- > 0)
        MUST(ptop_series_add_sample(made.series, &(struct ptop_sample){made.series->len, stack, 1},
                                    &test_error));
}
#define SAMPLES(count, ...) add_samples(count, (uint64_t[]){__VA_ARGS__, 0})

/* Through a file, and with the cursor on "work". */
static void open_profile(const char *query) {
    ptop_profile_publish(made.profile);
    screen_open(profile_from_native(as_native(made.profile)),
                (struct screen_options){.query = query});
    screen_press("Home");
}

static void open_usual(const char *file, const char *query) {
    start_profile(file, 0);
    SAMPLES(2, INC);
    SAMPLES(5, DEC);
    SAMPLES(3, IN_CALL, HELPER);
    open_profile(query);
}

static void it_opens_on_the_hottest_instruction_and_steps_to_the_next(void **state) {
    open_usual("/nowhere/work.c", NULL);
    screen_press("s a");
    assert_holds(screen_cursor(), "5 5 1007 dec %ecx");
    assert_holds(screen_text(), "total 10 · hot 1 of 3 · line 3");
    screen_press("n");
    assert_holds(screen_cursor(), "3 1002 call helper?[2J");
    screen_press("n");
    assert_holds(screen_cursor(), "2 2 ›1000 inc %eax");
    screen_press("Up");
    assert_holds(screen_cursor(), "line 2");
    screen_press("s");
    assert_holds(screen_cursor(), "3 │");
}

static void from_another_line_of_source_it_opens_on_that_line(void **state) {
    open_usual("/nowhere/work.c", NULL);
    screen_press("s n a");
    assert_holds(screen_cursor(), "1000 inc");
}

static void a_jump_can_be_followed_and_back(void **state) {
    open_usual("/nowhere/work.c", NULL);
    screen_press("a Down");
    assert_holds(screen_cursor(), "└ 1009 jne 0x1000 ↑");
    assert_holds(screen_row_with("inc"), "┌›1000");
    screen_press("Enter");
    assert_holds(screen_cursor(), "inc");
    screen_press("Enter");
    assert_holds(screen_cursor(), "jne");
    screen_press("Down Enter");
    assert_holds(screen_text(), "no jump in this listing");
}

static void weights_follow_the_query(void **state) {
    open_usual("/nowhere/work.c", "transform merge-function=helper");
    screen_press("a n");
    assert_holds(screen_cursor(), "3 3 1002 call");
}

static void a_function_without_lines_opens_here(void **state) {
    open_usual(NULL, NULL);
    screen_press("s");
    assert_holds(screen_cursor(), "5 5 1007 dec %ecx");
    screen_press("Esc Down a");
    assert_holds(screen_text(), "no code for helper");
}

static void recursion_counts_a_stack_once(void **state) {
    start_profile(NULL, 0);
    SAMPLES(4, IN_CALL, IN_CALL, IN_CALL - 4);
    open_profile(NULL);
    screen_press("a");
    assert_holds(screen_cursor(), "4 4 1002 call");
}

static void a_return_address_counts_for_the_call_before_it(void **state) {
    start_profile(NULL, PTOP_LOCATION_RETURN_ADDRESS);
    SAMPLES(3, DEC, HELPER);
    SAMPLES(1, DEC);
    open_profile(NULL);
    screen_press("a");
    assert_holds(screen_cursor(), "3 1002 call");
    assert_holds(screen_row_with("dec"), "1 1 1007");
}

static void a_missing_objdump_is_named(void **state) {
    open_usual(NULL, NULL);
    setenv("OBJDUMP", "/nowhere/objdump", true);
    screen_press("a");
    unsetenv("OBJDUMP");
    assert_holds(screen_text(), "/nowhere/objdump is not installed");
    screen_press("a");
    assert_holds(screen_cursor(), "dec");
}

static void any_size_of_window_will_do(void **state) {
    open_usual("/nowhere/work.c", NULL);
    screen_press("a");
    for (int size = 1; size < 12; size++) {
        screen_resize(size * size, size);
        screen_press("n");
    }
    assert_holds(screen_cursor(), "inc");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(it_opens_on_the_hottest_instruction_and_steps_to_the_next),
        TEST(from_another_line_of_source_it_opens_on_that_line),
        TEST(a_jump_can_be_followed_and_back),
        TEST(weights_follow_the_query),
        TEST(a_function_without_lines_opens_here),
        TEST(recursion_counts_a_stack_once),
        TEST(a_return_address_counts_for_the_call_before_it),
        TEST(a_missing_objdump_is_named),
        TEST(any_size_of_window_will_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
