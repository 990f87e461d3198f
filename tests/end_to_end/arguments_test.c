#include "tests/end_to_end/captures.h"
#include "tests/support/process.h"
#include "tui/cli/command.h"

static void assert_refused(const char *arguments, const char *code, const char *message) {
    const struct outcome text = shell("ptop %s", arguments);
    assert_int_equal(text.status, 2);
    assert_string_equal(text.out, "");
    assert_holds(text.err, message);
    const struct outcome json = shell("ptop --json %s", arguments);
    assert_int_equal(json.status, 2);
    assert_holds(json.err, format_text("\"code\": \"%s\"", code));
}

static void every_spelling_gives_the_same_result(void **state) {
    const char *expected = output_of("ptop tree " GAME " --limit 2 -t merge-function=loop");
    assert_lacks(expected, "  loop");
    static const char *const spellings[] = {
        "--limit=2 --transform=merge-function=loop tree " GAME,
        "tree -tmerge-function=loop --limit 2 -- " GAME,
        "tree --artifact " GAME " --transform merge-function=loop --limit 2",
        "--file=" GAME " tree --no-symbolicate -t merge-function=loop --limit 2",
    };
    for (size_t i = 0; i < PTOP_COUNT(spellings); i++)
        assert_string_equal(output_of("ptop %s", spellings[i]), expected);
}

static void standard_input_is_the_default_source(void **state) {
    const char *expected = output_of("ptop stacks " GAME);
    assert_string_equal(output_of("ptop stacks <" GAME), expected);
    assert_string_equal(output_of("cat " GAME " | ptop stacks -"), expected);
}

static void sources_alone_summarize_or_compare(void **state) {
    assert_string_equal(output_of("ptop " GAME), output_of("ptop summary " GAME));
    const char *comparison = output_of("ptop compare " GAME " " OVERFLOW);
    assert_string_equal(output_of("ptop " GAME " " OVERFLOW), comparison);
    assert_string_equal(output_of("ptop --right-file " OVERFLOW " --left-file " GAME), comparison);
    assert_string_equal(output_of("ptop compare " OVERFLOW " --left-file " GAME), comparison);
}

static void two_dashes_end_options_and_commands(void **state) {
    assert_refused("-- tree", "cli-input-file-read-failed", "ptop: tree: ");
    assert_refused("tree -- --invert", "cli-input-file-read-failed", "ptop: --invert: ");
}

static void misspellings_are_corrected(void **state) {
    const char *code = "cli-arguments-invalid";
    assert_refused("sumary " GAME, code, "unknown command 'sumary'; did you mean 'summary'?");
    assert_refused("tere " GAME, code, "did you mean 'tree'?");
    assert_refused("juggle " GAME, code, "'juggle' is neither a command nor a file");
    assert_refused("tree --invrt " GAME, code, "unknown option --invrt; did you mean --invert?");
    assert_refused("tree -limit 3 " GAME, code, "did you mean --limit?");
    assert_refused("tree -z " GAME, code, "unknown option -z\n");
}

static void wrong_arguments_are_refused_before_loading(void **state) {
    const char *code = "cli-arguments-invalid";
    assert_refused("tree absent.json --limit", code, "--limit needs a value: N");
    assert_refused("tree absent.json --limit -1", code, "--limit cannot be '-1'");
    assert_refused("frames absent.json --budget 0", code, "--budget cannot be '0'");
    assert_refused("tree absent.json --invert=no", code, "--invert takes no value");
    assert_refused("tree absent.json --slowest", code, "tree does not take --slowest");
    assert_refused("validate absent.json --invert", code, "validate does not take --invert");
    assert_refused("tree --file a.json b.json", code, "tree takes 1 source, not 2");
    assert_refused("compare a.json", code, "compare takes 2 sources, not 1");
    assert_refused("tree - a.json -", code, "standard input cannot be read twice");
    assert_refused("compare - -", code, "standard input cannot be read twice");
    assert_refused("tree --file a.json --artifact b.json", code, "a source is named twice");
    assert_refused("frame absent.json", "cli-query-invalid", "frame needs --frame-id");
    assert_refused("phase absent.json --source app", "cli-query-invalid", "phase needs --phase");
    assert_refused("phase absent.json --source gpu", "cli-query-invalid", "cannot be 'gpu'");
}

static void a_name_that_the_capture_lacks_is_an_error(void **state) {
    assert_refused("tree " GAME " -t focus-function=updat", "cli-query-invalid", "update");
    assert_refused("tree " GAME " --thread nobody", "cli-query-invalid", "nobody");
}

static void help_covers_the_tables(void **state) {
    const char *general = output_of("ptop --help");
    assert_string_equal(output_of("ptop help"), general);
    for (size_t kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++)
        assert_holds(general, ptop_transform_table[kind].name);
    for (const struct command *const *command = commands; *command; command++) {
        assert_holds(general, (*command)->summary);
        const char *help = output_of("ptop %s -h", (*command)->name);
        assert_holds(help, format_text("Usage: ptop %s ", (*command)->name));
        assert_int_equal(strstr(help, "--hide-idle") != NULL, (*command)->takes_query);
    }
    assert_memory_equal(output_of("ptop --version"), "ptop " PTOP_VERSION,
                        strlen("ptop " PTOP_VERSION));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_spelling_gives_the_same_result),
        TEST(standard_input_is_the_default_source),
        TEST(sources_alone_summarize_or_compare),
        TEST(two_dashes_end_options_and_commands),
        TEST(misspellings_are_corrected),
        TEST(wrong_arguments_are_refused_before_loading),
        TEST(a_name_that_the_capture_lacks_is_an_error),
        TEST(help_covers_the_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
