#include "tui/cli/arguments.h"

#include <stdlib.h>
#include <unistd.h>

#include "tui/cli/mistakes/operands.h"
#include "tui/cli/mistakes/other_tools.h"
#include "tui/cli/spelling.h"
#include "tui/text/quantity.h"
#include "tui/viewer/explore.h"

static const char see_help[] = "ptop --help lists the commands and options.";
static const char see_command_help[] =
    "ptop COMMAND --help lists a command's options, with examples.";

struct parser {
    char *const *words; /* those not yet read */
    struct arguments *out;
    uint64_t options;         /* an OPTION_BIT for each that was given */
    const char *query_option; /* the name of one that was given */
};

/* A word that starts with a dash, taken apart. */
struct option_word {
    const char *text;
    struct ptop_text name; /* without dashes; one letter for a short option */
    const char *value;     /* NULL unless the word holds one */
    bool is_short;
};

static struct option_word split_option(const char *text) {
    if (text[1] != '-')
        return (struct option_word){text, {text + 1, 1}, text[2] ? text + 2 : NULL, true};
    const size_t len = strcspn(text + 2, "=");
    return (struct option_word){
        text, {text + 2, len}, text[2 + len] ? text + 3 + len : NULL, false};
}

static bool spells(const struct option_word *word, const char *name, char letter) {
    return word->is_short ? word->name.at[0] == letter : ptop_text_is(word->name, name);
}

static bool take_value(struct parser *parser, const struct ptop_option_info *option,
                       struct option_word *word, struct ptop_error *err) {
    if (!option->placeholder && word->value)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "the option by itself", see_help,
                         "--%s takes no value", option->name);
    if (!option->placeholder || word->value)
        return true;
    if (!*parser->words)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a value after the option", see_help,
                         "--%s needs a value: %s", option->name, option->placeholder);
    word->value = *parser->words++;
    return true;
}

static const struct ptop_option_info *find_option(const struct option_word *word) {
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        if (spells(word, ptop_option_table[option].name, query_option_letter(option)))
            return &ptop_option_table[option];
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (spells(word, option_table[option].spelling.name, option_table[option].letter))
            return &option_table[option].spelling;
    return NULL;
}

const struct ptop_option_info *arguments_option_named(const char *word) {
    const struct option_word parts = split_option(word);
    return find_option(&parts);
}

const struct ptop_option_info *arguments_option_near(const char *word) {
    const char *name = split_option(word).name.at;
    struct guess guess = {.typed = {name, strcspn(name, "=")}};
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (option_table[option].spelling.summary)
            guess_consider(&guess, option_table[option].spelling.name);
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        guess_consider(&guess, ptop_option_table[option].name);
    return guess.best ? find_option(&(struct option_word){.name = ptop_text_of(guess.best)}) : NULL;
}

static bool fail_unknown_option(const struct option_word *word, struct ptop_error *err) {
    static const char expected[] =
        "one of ptop's options; put -- before a file name that starts with a dash";
    const struct ptop_option_info *near = arguments_option_near(word->text);
    /* A value may be a secret, as after curl's -H. */
    const struct ptop_text shown = {word->text, strcspn(word->text, "=: ")};
    if (near)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, see_help,
                         "unknown option %.*s; did you mean --%s?", PTOP_TEXT_ARG(shown),
                         near->name);
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, see_help, "unknown option %.*s",
                     PTOP_TEXT_ARG(shown));
}

static bool read_option(struct parser *parser, const char *text, struct ptop_error *err) {
    struct option_word word = split_option(text);
    struct settings *settings = &parser->out->settings;
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++) {
        const struct ptop_option_info *info = &ptop_option_table[option];
        if (spells(&word, info->name, query_option_letter(option))) {
            parser->query_option = info->name;
            TRY(take_value(parser, info, &word, err));
            return ptop_query_set(&settings->query, option, word.value, err);
        }
    }
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *info = &option_table[option];
        if (spells(&word, info->spelling.name, info->letter)) {
            parser->options |= OPTION_BIT(option);
            TRY(take_value(parser, &info->spelling, &word, err));
            return info->set(settings, word.value, err);
        }
    }
    return fail_unknown_option(&word, err);
}

/* A bare word that names no file was more likely meant as a command. */
static bool refuse_unknown_command(const char *word, struct ptop_error *err) {
    static const char expected[] = "a command, a file or a URL";
    if (strcmp(word, "-") == 0 || strpbrk(word, "./:") || access(word, F_OK) == 0)
        return true;
    struct guess guess = {.typed = ptop_text_of(word)};
    for (const struct command *const *command = commands; *command; command++)
        guess_consider(&guess, (*command)->name);
    if (!foreign_command_named(word) && operand_is_on_path(word))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, see_help,
                         "'%s' is a program, not a command of ptop", word);
    if (guess.best && !foreign_command_named(word))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, see_help,
                         "unknown command '%s'; did you mean '%s'?", word, guess.best);
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, expected, see_help,
                     "'%s' is neither a command nor a file", word);
}

static bool read_operand(struct parser *parser, const char *word, struct ptop_error *err) {
    struct arguments *out = parser->out;
    if (!out->command && parser->out->settings.operands.len == 0) {
        if (strcmp(word, "help") == 0) {
            out->settings.wants_help = true;
            return true;
        }
        out->command = command_named(word);
        if (out->command)
            return true;
        TRY(refuse_unknown_command(word, err));
    }
    return PTOP_PUSH(&out->settings.operands, err, word);
}

static bool read_words(struct parser *parser, struct ptop_error *err) {
    for (bool options_ended = false; *parser->words;) {
        const struct command *command = parser->out->command;
        if (command && command->runs_program && (options_ended || **parser->words != '-')) {
            parser->out->settings.program = parser->words;
            break;
        }
        const char *word = *parser->words++;
        if (options_ended)
            TRY(PTOP_PUSH(&parser->out->settings.operands, err, word));
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[0] == '-' && word[1] != '\0')
            TRY(read_option(parser, word, err));
        else
            TRY(read_operand(parser, word, err));
    }
    return true;
}

static size_t count_sources(const struct parser *parser) {
    const char *const *locations = parser->out->settings.locations;
    return parser->out->settings.operands.len + (locations[SIDE_LEFT] != NULL) +
           (locations[SIDE_RIGHT] != NULL);
}

static bool check_options(const struct parser *parser, struct ptop_error *err) {
    const struct command *command = parser->out->command;
    const char *refused = command->takes_query ? NULL : parser->query_option;
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if ((parser->options & OPTION_BIT(option)) && !command_takes(command, option))
            refused = option_table[option].spelling.name;
    if (refused)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "only the options of this command",
                         see_command_help, "%s does not take --%s", command->name, refused);
    return true;
}

/* Attaching to a process and logging in to a host are never left to the environment. */
bool arguments_has_variable(const struct command *command, enum option option) {
    return command->runs_program && option_table[option].spelling.summary && option != OPTION_PID &&
           option != OPTION_HOST &&
           ((command->options | OPTION_BIT(OPTION_SYMBOL_DIR)) & OPTION_BIT(option));
}

struct variable_name arguments_variable(enum option option) {
    struct variable_name name;
    snprintf(name.text, sizeof name.text, "PTOP_%s", option_table[option].spelling.name);
    for (char *c = name.text; *c; c++)
        *c = (char)(*c == '-' ? '_' : *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    return name;
}

/* An empty variable is unset, and so is a flag's 0. */
static bool read_variable(enum option option, struct settings *settings, struct ptop_error *err) {
    const struct option_info *info = &option_table[option];
    const struct variable_name variable = arguments_variable(option);
    const char *name = variable.text, *value = getenv(name);
    const bool is_flag = !info->spelling.placeholder;
    if (!value || !*value || (is_flag && strcmp(value, "0") == 0))
        return true;
    if (is_flag && strcmp(value, "1") != 0)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "0 or 1", "Set it to 1 to turn the option on.",
                         "%s cannot be '%s'", name, value);
    if (info->set(settings, is_flag ? NULL : value, err) &&
        settings_check_directories(settings, err))
        return true;
    const struct ptop_error cause = *err;
    return PTOP_FAIL(err, cause.code, cause.expected, cause.hint, "%s: %s", name, cause.message);
}

static bool read_variables(const struct parser *parser, struct ptop_error *err) {
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (arguments_has_variable(parser->out->command, option) &&
            !(parser->options & OPTION_BIT(option)))
            TRY(read_variable(option, &parser->out->settings, err));
    return true;
}

static bool refuse_stdin_twice(size_t from_stdin, struct ptop_error *err) {
    return from_stdin <= 1 ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "at most one source that is -",
                     "Save one of them to a file.", "standard input cannot be read twice");
}

static bool check_operands(struct settings *settings, struct ptop_error *err) {
    size_t from_stdin = 0;
    for (uint32_t i = 0; i < settings->operands.len; i++)
        from_stdin += strcmp(settings->operands.at[i], "-") == 0;
    return settings->operands.len ? refuse_stdin_twice(from_stdin, err)
                                  : PTOP_PUSH(&settings->operands, err, "-");
}

static bool place_sources(const struct parser *parser, struct ptop_error *err) {
    const struct command *command = parser->out->command;
    const char **locations = parser->out->settings.locations;
    const size_t given = count_sources(parser);
    if (given == 0 && command->input_count == 1) {
        locations[0] = "-";
        return true;
    }
    if (command->input_count == 1 && parser->out->settings.operands.len > 1 && !locations[0])
        return check_operands(&parser->out->settings, err);
    const uint32_t left_runs = parser->out->settings.left_runs;
    if (left_runs && given > SIDE_COUNT && given > left_runs &&
        given == parser->out->settings.operands.len)
        return check_operands(&parser->out->settings, err);
    if (left_runs && given != left_runs + 1)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "sources on both sides of --vs", see_command_help,
                         "--vs needs at least one source before it and one after it");
    if (given != command->input_count)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, command->operands, see_command_help,
                         "%s takes %u source%s, not %zu", command->name, command->input_count,
                         plural(command->input_count), given);
    const char *const *operand = parser->out->settings.operands.at;
    size_t from_stdin = 0;
    for (size_t side = 0; side < given; side++) {
        if (!locations[side] && operand)
            locations[side] = *operand++;
        from_stdin += locations[side] && strcmp(locations[side], "-") == 0;
    }
    return refuse_stdin_twice(from_stdin, err);
}

/* Parsing stops at the first fault, which may come before --json. */
static bool mentions_json(char *const *words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--json") == 0)
            return true;
    return false;
}

bool arguments_parse(char *const *words, bool stdin_is_terminal, struct arguments *out,
                     struct ptop_error *err) {
    *out = (struct arguments){0};
    struct settings *settings = &out->settings;
    settings->words = words;
    settings->frame_budget = DEFAULT_FRAME_BUDGET;
    struct parser parser = {.words = words, .out = out};
    if (!read_words(&parser, err)) {
        settings->json = mentions_json(words);
        return false;
    }
    const size_t input_count = count_sources(&parser);
    if (settings->wants_help || settings->wants_version || settings->wants_licenses)
        return true;
    if ((!*words && stdin_is_terminal && isatty(STDOUT_FILENO)) ||
        (!out->command && input_count == 0 && (parser.options & OPTION_BIT(OPTION_HOST)) &&
         !settings->pids.len))
        out->command = &top_command;
    const bool needs_operand = !out->command || *out->command->operands;
    if (needs_operand && input_count == 0 && stdin_is_terminal && !settings->pids.len &&
        !settings->program && !settings->collect_for) {
        settings->wants_help = true;
        return true;
    }
    TRY(!out->command || *out->command->operands || settings->operands.len == 0 ||
        PTOP_FAIL(err, PTOP_E_ARGUMENTS, "only options", see_command_help,
                  "%s takes no file, program or process id", out->command->name));
    if (!out->command)
        out->command = input_count == SIDE_COUNT ? &explore_pair_command : &explore_command;
    TRY(check_options(&parser, err));
    TRY(out->command->opens_its_inputs ? check_operands(settings, err)
                                       : place_sources(&parser, err));
    TRY(settings_check_directories(settings, err) && read_variables(&parser, err));
    return !out->command->check || out->command->check(settings, err);
}

void arguments_free(struct arguments *arguments) {
    ptop_query_free(&arguments->settings.query);
    free(arguments->settings.operands.at);
    free(arguments->settings.pids.at);
    free(arguments->settings.symbol_directories.at);
    free(arguments->settings.headers.at);
    free(arguments->settings.source_directories.at);
}
