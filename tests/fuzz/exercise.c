#include "tests/fuzz/exercise.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "core/query/function_selector.h"
#include "tui/cli/arguments.h"

enum { COMMANDS_AN_INPUT = 2, MOST_WORDS = 16 };

/* A row of a table, which must have one. */
#define ANY_ROW(random, table) ((table).at[random_below(random, (table).len)])

static const char *any_string(const struct ptop_profile *profile, struct random *random) {
    return ANY_ROW(random, profile->strings.texts).at;
}

static ptop_function_id any_function(const struct ptop_profile *profile, struct random *random) {
    return (ptop_function_id){random_below(random, profile->functions.len)};
}

static void spell_argument(const struct ptop_profile *profile, enum ptop_argument argument,
                           struct random *random, struct ptop_buffer *out) {
    const ptop_function_id function = any_function(profile, random);
    const char *text = argument == PTOP_ARGUMENT_RESOURCE ? ptop_function_library(profile, function)
                       : argument == PTOP_ARGUMENT_CATEGORY
                           ? ptop_string(profile, ANY_ROW(random, profile->categories).name)
                       : argument == PTOP_ARGUMENT_TEXT ? any_string(profile, random)
                                                        : NULL;
    if (argument == PTOP_ARGUMENT_NONE)
        return;
    if (text)
        REQUIRE(ptop_buffer_printf(out, &fuzz_error, "%s", text));
    else if (function.i)
        REQUIRE(ptop_selector_spell(profile, &function, 1, out, &fuzz_error));
}

static void add_transform(const struct ptop_profile *profile, struct random *random,
                          struct ptop_query *query) {
    const enum ptop_transform_kind kind = random_below(random, PTOP_TRANSFORM_COUNT);
    struct ptop_buffer argument = {0};
    spell_argument(profile, ptop_transform_table[kind].argument, random, &argument);
    if (argument.len || ptop_transform_table[kind].argument == PTOP_ARGUMENT_NONE)
        REQUIRE(ptop_query_push(query, kind, random_below(random, PTOP_NATIVE + 1),
                                ptop_buffer_text(&argument), &fuzz_error));
    ptop_buffer_free(&argument);
}

static void maybe_set(struct ptop_query *query, struct random *random, enum ptop_option option,
                      const char *value) {
    if (one_in(random, 8) && !ptop_query_set(query, option, value, &fuzz_error))
        require_explanation();
}

static void make_query(const struct ptop_profile *profile, struct random *random,
                       struct ptop_query *query) {
    static const char *const ranges[] = {"0,1", "1,20", "0.001,9000000000000"};
    maybe_set(query, random, PTOP_OPTION_THREAD, "#0");
    maybe_set(query, random, PTOP_OPTION_RANGE, RANDOM_ITEM(random, ranges));
    maybe_set(query, random, PTOP_OPTION_IMPLEMENTATION, "js");
    maybe_set(query, random, PTOP_OPTION_SEARCH, any_string(profile, random));
    maybe_set(query, random, PTOP_OPTION_FRAME_MARKER, any_string(profile, random));
    static const char *const splits[] = {"thread", "process", "label:bytes"};
    static const char *const groupings[] = {"file", "library", "package"};
    maybe_set(query, random, PTOP_OPTION_SPLIT_BY, RANDOM_ITEM(random, splits));
    maybe_set(query, random, PTOP_OPTION_GROUP_BY, RANDOM_ITEM(random, groupings));
    maybe_set(query, random, PTOP_OPTION_LABEL, "bytes!=/^1/");
    query->own_code = one_in(random, 4);
    query->invert = one_in(random, 3);
    query->hide_idle = one_in(random, 8);
    if (profile->measures.len && one_in(random, 2) &&
        !ptop_query_set(query, PTOP_OPTION_MEASURE,
                        ptop_string(profile, ANY_ROW(random, profile->measures).name), &fuzz_error))
        require_explanation();
    while (one_in(random, 3))
        add_transform(profile, random, query);
}

void exercise_profile(struct ptop_profile *profile, struct random *random) {
    struct ptop_query query = {0};
    make_query(profile, random, &query);
    exercise_query(profile, &query, random);
    ptop_query_free(&query);
}

struct line {
    const char *words[MOST_WORDS];
    size_t len;
    char frame_id[24];
};

static void add_words(struct line *line, const char *option, const char *value) {
    line->words[line->len++] = option;
    if (value)
        line->words[line->len++] = value;
}

static void spell_command(const struct command *command, const struct ptop_profile *profile,
                          struct random *random, struct line *line) {
    add_words(line, command->name, "left");
    if (command->input_count == SIDE_COUNT)
        add_words(line, "right", NULL);
    if (one_in(random, 2))
        add_words(line, "--json", NULL);
    if (command_takes(command, OPTION_SLOWEST) && one_in(random, 3))
        add_words(line, "--slowest", NULL);
    else if (command_takes(command, OPTION_TOTALS) && one_in(random, 2))
        add_words(line, "--totals", NULL);
    if (command_takes(command, OPTION_FUNCTION))
        add_words(line, "--function", ptop_function_name(profile, any_function(profile, random)));
    if (command->needs_phases && profile->phase_log.phases.len) {
        const struct ptop_phase phase = ANY_ROW(random, profile->phase_log.phases);
        add_words(line, "--source", phase.source == PTOP_PHASE_APP ? "app" : "render");
        add_words(line, "--phase", ptop_string(profile, phase.name));
    }
    if (command->takes_query && profile->frames.len &&
        (command == &frame_command || one_in(random, 8))) {
        snprintf(line->frame_id, sizeof line->frame_id, "%" PRIu64,
                 ANY_ROW(random, profile->frames).id);
        add_words(line, "--frame-id", line->frame_id);
    }
}

static void check_output(struct ptop_text output, bool is_json) {
    for (size_t i = 0; i < output.len; i++)
        REQUIRE((uint8_t)output.at[i] >= ' ' || output.at[i] == '\n');
    if (!is_json)
        return;
    json_error_t fault;
    json_t *document =
        json_loadb(output.at, output.len, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (!document)
        fuzz_fail(fault.text, __FILE__, __LINE__);
    json_decref(document);
}

static void run(const struct command *command, const struct settings *settings,
                struct ptop_profile *profile, const struct ptop_query *query) {
    static char name[] = "input";
    char *output;
    size_t size;
    FILE *out = open_memstream(&output, &size);
    REQUIRE(out);
    struct request request = {.settings = settings, .page = page_on(out), .json.out = out};
    for (uint32_t side = 0; side < command->input_count; side++) {
        struct ptop_capture *capture = &request.inputs[side].capture;
        *capture = (struct ptop_capture){.profile = profile, .name = name, .location = name};
        /* The right side stays whole, so that a comparison has something to find. */
        if (command->takes_query && side == SIDE_LEFT)
            REQUIRE(ptop_query_copy(query, &capture->query, &fuzz_error));
        REQUIRE(ptop_query_overlay(&capture->query, &settings->query, &fuzz_error));
    }
    const bool done = command->run(&request, &fuzz_error);
    fclose(out);
    if (done)
        check_output((struct ptop_text){output, size}, settings->json);
    else
        require_explanation();
    free(output);
    for (uint32_t side = 0; side < command->input_count; side++) {
        ptop_analysis_free(request.inputs[side].analysis);
        ptop_query_free(&request.inputs[side].capture.query);
    }
}

static const struct command *any_report(const struct ptop_profile *profile, struct random *random) {
    uint32_t count = 1;
    while (commands[count])
        count++;
    for (;;) {
        const struct command *command = commands[random_below(random, count)];
        if (command->input_count > 0 && !command_takes(command, OPTION_OUTPUT) &&
            (profile->phase_log.present || !command->needs_phases))
            return command;
    }
}

static void exercise_command(struct ptop_profile *profile, const struct ptop_query *query,
                             struct random *random) {
    struct line line = {0};
    spell_command(any_report(profile, random), profile, random, &line);
    struct arguments arguments;
    if (arguments_parse((char *const *)line.words, true, &arguments, &fuzz_error))
        run(arguments.command, &arguments.settings, profile, query);
    arguments_free(&arguments);
}

void exercise_query(struct ptop_profile *profile, const struct ptop_query *query,
                    struct random *random) {
    for (int i = 0; i < COMMANDS_AN_INPUT; i++)
        exercise_command(profile, query, random);
    if (one_in(random, 2))
        exercise_writer(profile, query, random);
    if (one_in(random, 32))
        exercise_viewer(profile, query, random);
}
