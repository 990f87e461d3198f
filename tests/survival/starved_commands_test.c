/* Fails each allocation of a command in turn, the libraries' too. The command must then either say
 * that memory ran out, or do without and give the whole result. */
#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "importers/formats/export.h"
#include "tests/support/process.h"
#include "tests/survival/denial.h"
#include "tui/cli/arguments.h"
#include "tui/cli/run.h"

static char folder[] = "/tmp/ptop-memory-XXXXXX";

struct attempt {
    bool is_done, met_denial;
    struct failure failure;
    struct ptop_buffer output;
};

static void read_file(int file, struct ptop_buffer *out) {
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    MUST(ptop_buffer_reserve(out, size + 1, &test_error));
    assert_int_equal(pread(file, out->at + out->len, size, 0), size);
    out->len += size;
    close(file);
}

static struct attempt attempt(char *const *words, long allowed) {
    struct attempt result = {0};
    fflush(stdout);
    const int output = memfd_create("output", 0);
    const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);

    struct arguments arguments;
    allocations_left = allowed;
    result.is_done =
        arguments_parse(words, true, &arguments, &result.failure.error) &&
        run_command(arguments.command, &arguments.settings, &(int){0}, &result.failure);
    arguments_free(&arguments);
    result.met_denial = stop_denying();

    fflush(stdout);
    for (int i = 0; i < 2; i++) {
        dup2(saved[i], STDOUT_FILENO + i);
        close(saved[i]);
    }
    read_file(output, &result.output);
    return result;
}

static void deny_each(const char *line) {
    char *words[32] = {0}, *rest = format_text("%s", line);
    for (size_t i = 0; rest; i++)
        words[i] = strsep(&rest, " ");
    struct attempt clean = attempt(words, -1);
    if (!clean.is_done)
        fail_msg("%s: %s", line, clean.failure.error.message);
    long refusals = 0;
    for (long allowed = 0, goes_on = true; goes_on; allowed++) {
        struct attempt starved = attempt(words, allowed);
        if (starved.is_done ? !ptop_text_equal(ptop_buffer_text(&starved.output),
                                               ptop_buffer_text(&clean.output))
                            : starved.failure.error.code != PTOP_E_NOMEM)
            fail_msg("%s, after %ld allocations: %s", line, allowed,
                     starved.is_done ? "another result" : starved.failure.error.message);
        refusals += !starved.is_done;
        goes_on = starved.met_denial;
        ptop_buffer_free(&starved.output);
    }
    ptop_buffer_free(&clean.output);
    assert_true(refusals > 0);
}

static void every_importer(void **state) {
    glob_t samples;
    assert_int_equal(glob("*-*", 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++)
        deny_each(format_text("stacks %s", samples.gl_pathv[i]));
    globfree(&samples);
}

static void every_command(void **state) {
    static const char *const lines[] = {
        "summary ptop-0",
        "summary capture-1",
        "threads firefox-0",
        "frames capture-0 --slowest",
        "frames firefox-0 --frame-marker Tick",
        "frame capture-0 --frame-id 2",
        "phase capture-0 --source app --phase update",
        "tree firefox-0 --invert --search run --range 0,9 --thread #0",
        "tree firefox-0 -t merge-function=run -t marker-search=Tick -t collapse-resource=libz.so",
        "tree firefox-0 --own-code --split-by thread --group-by package -t merge-inlined",
        /* No pattern: glibc 2.36 frees memory twice when an allocation in regcomp fails. */
        "threads firefox-0 --split-by process -t focus-function=run --search n",
        "functions ptop-0 capture-0",
        "labels pprof-0",
        "functions ptop-0",
        "callers firefox-0 --function run",
        "source firefox-0 --function run",
        "stacks capture-0",
        "timeline capture-0",
        "timeline firefox-0",
        "markers firefox-0 --search Tick",
        "markers firefox-0 --totals",
        "counters firefox-0",
        "compare capture-0 capture-0 --fail-if-slower 5",
        "compare capture-0 capture-1",
        "compare firefox-0 firefox-1",
        "validate capture-0",
    };
    for (size_t i = 0; i < PTOP_COUNT(lines); i++) {
        deny_each(lines[i]);
        deny_each(format_text("%s --json", lines[i]));
    }
}

static void every_writer(void **state) {
    for (enum ptop_export_format format = PTOP_EXPORT_NATIVE; format < PTOP_EXPORT_FORMAT_COUNT;
         format++) {
        const char *name = ptop_export_info(format)->name;
        deny_each(format_text("convert capture-0 -o - --to %s", name));
        if (format != PTOP_EXPORT_CAPTURE)
            deny_each(format_text("convert firefox-0 trace-0 ptop-0 -o - --to %s", name));
    }
    deny_each("convert firefox-0 -o - --to pprof --split-by thread --group-by file --own-code");
    deny_each("convert capture-0 --force -o written.json.gz --json");
    deny_each("convert capture-0 --force -o written.json.zst --json");
}

static int enter_samples(void **state) {
    assert_non_null(mkdtemp(folder));
    output_of("\"$(sh .make/deps.sh python json)\" -B tests/survival/samples.py %s", folder);
    fixture_teardown(state);
    return chdir(folder);
}

static int remove_samples(void **state) {
    const int status = system(format_text("rm -r %s", folder));
    return fixture_teardown(state) || status;
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_importer), TEST(every_command),
                                       TEST(every_writer)};
    return cmocka_run_group_tests(tests, enter_samples, remove_samples);
}
