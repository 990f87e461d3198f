#include "importers/encoding/lines.h"
#include "tests/support/imported.h"
#include "tests/support/process.h"
#include "tests/support/screen.h"

static char *samples_of(const char *text) {
    return samples_as_text(profile_from_bytes(text), NULL);
}

static void names_stay_as_they_are_spelled(void **state) {
    static const char *const files[] = {
        "main;walk 3\nmain 1\nmain;walk 2\n",
        "boot;stage 2 4\nboot;read config 3\n",
        "[unknown];main 3\n",
        "[1234];main 3\n",
        "[[vdso]];f 3\n",
        "{closure};main 3\n{main} 1\n",
        "all-threads; outer; inner 12\n",
        "java;Ljava/lang/Thread:::run;read 1\n",
        "libc.so.1`_lwp_start;0x7f3a;-;schedule 90\n",
        "Größe;计算;Ψ 2\n",
        "Foo$$anonfun$u20$1;Bar$C$baz;f (int) 1\n",
    };
    for (size_t i = 0; i < PTOP_COUNT(files); i++)
        assert_string_equal(samples_of(files[i]), files[i]);
    assert_string_equal(samples_of("caf\xe9;;b 1"), "caf\xe9;[unknown];b 1\n");
}

static void counts_come_in_many_forms(void **state) {
    assert_string_equal(samples_of("a;b 0.25\na;b 0,5\na;b\t1e+06\na;b -2\na;b   .5\na;b 0\n"
                                   "a;b 18446744073709551616\na;b 9007199254740991\n"),
                        "a;b 0.25\na;b 0.5\na;b 1000000\na;b -2\na;b 0.5\n"
                        "a;b 1.8446744073709552e+19\na;b 9007199254740991\n");
}

static void a_comma_that_could_part_thousands_is_pointed_out(void **state) {
    assert_string_equal(samples_of("a;b 1\na;c 2,125\n"), "a;b 1\na;c 2.125\n");
    assert_holds(remarks_as_text(profile_from_bytes("a;b 1\na;c 2,125\n")), "count on line 2");
    assert_string_equal(remarks_as_text(profile_from_bytes("a;b 0,5\na;c 2,125\n")), "");
}

static void lines_without_a_count_are_counted(void **state) {
    const struct ptop_profile *profile = profile_from_bytes(
        "# samples: 42\n\na;b 1\nSampling at 49 Hertz\na;c nan\na;c 1e999\na;c 2\na;");
    assert_string_equal(samples_as_text(profile, NULL), "a;b 1\na;c 2\n");
    assert_string_equal(remarks_as_text(profile),
                        "4 lines were skipped for not ending in a count; the first is line 4\n");
}

static void line_ends_and_the_size_of_reads_do_not_matter(void **state) {
    static const char *const ends[] = {"\n", "\r\n", "\r", "\r\r\n", " \t\n", "\n\n  "};
    const char *clean = repeated("main;walk 3\nmain;a name that is long enough 2\n", 7000);
    for (size_t i = 0; i < PTOP_COUNT(ends); i++) {
        const struct ptop_text saved = ptop_text_of(replace_all(clean, "\n", ends[i]));
        assert_true(!strcmp(samples_as_text(profile_from_trickle(saved, 7), NULL), clean));
    }
}

static void a_stack_may_be_100000_deep(void **state) {
    const struct ptop_profile *profile = profile_from_bytes(
        format_text("%sleaf 3\nrecurse_again 2", repeated("recurse_again;", 99999)));
    assert_int_equal(profile->stacks.len, 1 + 100000);
    assert_true(ptop_analysis_result(analyse(profile, ""))->weight == 5);
}

static bool read_endless_line(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                              struct ptop_error *err) {
    memset(into, 'a', *got = capacity);
    return true;
}

static void an_endless_line_is_refused(void **state) {
    struct ptop_stream stream = {read_endless_line};
    struct ptop_lines lines = ptop_lines_of_stream(&stream, &test_error);
    struct ptop_text line;
    assert_false(ptop_lines_next(&lines, &line));
    ptop_lines_free(&lines);
    assert_true(lines.failed);
    assert_error(PTOP_E_LIMIT, "line is too long");
}

static void annotations_give_categories_and_sources(void **state) {
    assert_string_equal(
        first_stack_as_text(profile_from_bytes("work (my (1).py:8);run_[j];read;sys_[k] 1")),
        "work||my (1).py:8|Program\nrun||:0|JIT\n"
        "read||:0|Program\nsys||:0|Kernel\n");
}

static void two_counts_on_every_line_are_before_and_after(void **state) {
    const struct ptop_profile *profile = profile_from_bytes("a;b 1 2\na;c 3 0\na 0 4\n");
    assert_string_equal(samples_as_text(profile, NULL), "a;b 2\na 4\n");
    assert_string_equal(samples_as_text(profile, "before"), "a;b 1\na;c 3\n");
    static const char *const numbered[] = {
        "a;worker 1 5\na;worker 2 7\na;worker 3 9\n",
        "f 1 5\nf 1;g 2 7\nf 1;g 2;h 3 9\n",
        "a;b 1 2\na;c 3 5\na 4\n",
    };
    for (size_t i = 0; i < PTOP_COUNT(numbered); i++)
        assert_string_equal(samples_of(numbered[i]), numbered[i]);
}

static void no_time_is_made_up(void **state) {
    const char *text = "main;walk 30\nmain 4\n", *path = file_of(text);
    assert_holds(output_of("ptop summary %s", path), "no times, 1 thread");
    assert_holds(output_of("ptop timeline %s", path), "nothing to show against time");
    screen_open(profile_from_bytes(text), (struct screen_options){.width = 80, .height = 24});
    screen_press("5 + v Right Enter ] 0");
    assert_holds(screen_text(), "nothing to show against time");
    screen_press("7");
    assert_holds(screen_text(), "samples: 2 stacks");
    assert_lacks(screen_text(), "Duration");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(names_stay_as_they_are_spelled),
        TEST(counts_come_in_many_forms),
        TEST(a_comma_that_could_part_thousands_is_pointed_out),
        TEST(lines_without_a_count_are_counted),
        TEST(line_ends_and_the_size_of_reads_do_not_matter),
        TEST(a_stack_may_be_100000_deep),
        TEST(an_endless_line_is_refused),
        TEST(annotations_give_categories_and_sources),
        TEST(two_counts_on_every_line_are_before_and_after),
        TEST(no_time_is_made_up),
    };
    return cmocka_run_group_tests_name("text/folded", tests, NULL, NULL);
}
