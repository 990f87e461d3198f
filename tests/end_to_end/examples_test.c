/* The examples at the end of each --help. All are parsed, and those that need no terminal and no
 * other machine are run. */
#include <ftw.h>
#include <stdio.h>
#include <wordexp.h>

#include "tests/end_to_end/captures.h"
#include "tests/support/process.h"
#include "tui/cli/arguments.h"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static void remove_folder(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The files that the examples name. */
static const char *prepare_folder(void) {
    char *folder = format_text("%s", output_of("printf %%s \"$(mktemp -d)\""));
    own(folder, remove_folder);
    const struct outcome made =
        shell("cp " GAME " %s/game.json && cp " GAME " %s/capture.json && "
              "split=$(dirname \"$(command -v ptop)\")/tests/record/workloads/split && cd %s && "
              "printf '#!/bin/sh\\nexec %%s 1\\n' \"$split\" >app && chmod +x app && mkdir src && "
              "ptop record --wall --locks -o app.ptop ./app && "
              "for name in before after old-1 old-2 new-1 new-2; do cp app.ptop $name.ptop; done",
              folder, folder, folder);
    if (made.status != 0)
        fail_msg("%s", made.err);
    return folder;
}

static void assert_parses(const char *line) {
    wordexp_t words;
    struct arguments arguments;
    assert_int_equal(wordexp(line, &words, WRDE_NOCMD), 0);
    assert_string_equal(words.we_wordv[0], "ptop");
    const bool is_accepted = arguments_parse(words.we_wordv + 1, false, &arguments, &test_error);
    arguments_free(&arguments);
    wordfree(&words);
    if (!is_accepted && !strstr(test_error.message, "standard output is not a terminal"))
        fail_msg("%s: %s", line, test_error.message);
}

/* A process of the test's own stands for 1234. */
static void assert_runs(const char *folder, const char *line) {
    const char *pid = strstr(line, "1234");
    const struct outcome run =
        !pid ? shell("cd %s && %s", folder, line)
             : shell("cd %s; sleep 60 & p=$!; timeout --preserve-status -s INT %d %.*s$p%s; s=$?; "
                     "kill $p; exit $s",
                     folder, strstr(line, "record") ? 2 : 60, (int)(pid - line), line,
                     pid + strlen("1234"));
    if (run.status != 0 && !(pid && strstr(run.err, "refused")))
        fail_msg("%s: %s", line, run.err);
}

static bool can_run(const char *line) {
    static const char *const needs_more[] = {"ptop top", "--live", "--host", "://"};
    for (size_t i = 0; i < PTOP_COUNT(needs_more); i++)
        TRY(!strstr(line, needs_more[i]));
    return true;
}

static void check_help(const char *command, const char *folder) {
    const char *section = strstr(output_of("COLUMNS=40 ptop %s --help", command), "\nExamples:\n");
    assert_non_null(section);
    struct ptop_text rest = ptop_text_of(section + strlen("\nExamples:\n")), line;
    size_t count = 0;
    while (ptop_text_split(&rest, '\n', &line)) {
        if (!ptop_text_strip_prefix(&line, "    ptop "))
            continue;
        const char *example = format_text("ptop %.*s", (int)line.len, line.at);
        count++;
        if (!folder)
            assert_parses(example);
        else if (can_run(example))
            assert_runs(folder, example);
    }
    assert_true(count >= 1);
}

static void check_every_help(const char *folder) {
    check_help("", folder);
    for (const struct command *const *command = commands; *command; command++)
        check_help((*command)->name, folder);
}

static void every_example_is_accepted(void **state) {
    check_every_help(NULL);
}

static void the_examples_run(void **state) {
    if (shell("test -e \"$(dirname \"$(command -v ptop)\")/libptop-preload.so\"").status != 0)
        skip();
    check_every_help(prepare_folder());
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_example_is_accepted), TEST(the_examples_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
