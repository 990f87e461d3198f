/* The line is read again, forgivingly. Each repair leaves a hint. The repaired line is suggested
 * only if the real parser accepts it. */
#include "tui/cli/mistakes/next_step.h"

#include <stdlib.h>

#include "core/base/path.h"
#include "tui/cli/arguments.h"
#include "tui/cli/mistakes/operands.h"
#include "tui/cli/mistakes/other_tools.h"
#include "tui/cli/spelling.h"
#include "tui/text/command_line.h"

static const char record_hint[] = "You have named a program, not a capture. Record it first: ptop "
                                  "then prints the command that opens the capture.";
static const char attach_hint[] =
    "To profile a running process, attach to it. Add --live to watch it, or use ptop dump PID to "
    "print its stacks.";

struct words {
    char **at;
    uint32_t len, cap;
};

struct draft {
    const char *culprit, *hint, *host;
    const struct command *command;         /* NULL until a word names it */
    const struct foreign_command *foreign; /* if another tool's word named it */
    struct words options, inputs, program, pids;
    bool has_output, has_secret, wants_every_process;
    struct ptop_error *err;
};

PTOP_PRINTF(3, 4)
static bool add_formatted(struct words *words, struct ptop_error *err, const char *format, ...) {
    va_list arguments;
    char *word;
    va_start(arguments, format);
    const int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    TRY(length >= 0 || PTOP_NO_MEMORY(err));
    if (PTOP_PUSH(words, err, word))
        return true;
    free(word);
    return false;
}

static bool add(struct words *words, const char *word, struct ptop_error *err) {
    return add_formatted(words, err, "%s", word);
}

static bool add_all(struct words *words, const struct words *more, struct ptop_error *err) {
    for (uint32_t i = 0; i < more->len; i++)
        TRY(add(words, more->at[i], err));
    return true;
}

static void free_words(struct words *words) {
    for (uint32_t i = 0; i < words->len; i++)
        free(words->at[i]);
    free(words->at);
}

/* The first repair explains the error, which is about the first fault. */
static void explain(struct draft *draft, const char *hint) {
    if (!draft->hint)
        draft->hint = hint;
}

static bool is_recording(const struct draft *draft) {
    return draft->command == &record_command || draft->command == &top_command ||
           draft->command == &dump_command;
}

static const char *take_value(const char *attached, char *const **rest) {
    return attached ? attached : **rest ? *(*rest)++ : "";
}

static bool read_foreign_option(struct draft *draft, const struct foreign_option *option,
                                const char *value) {
    explain(draft, option->hint);
    draft->wants_every_process |= option->meaning == OPTION_MEANS_TOP;
    if (option->meaning == OPTION_NAMES_INPUT)
        return add(&draft->inputs, value, draft->err);
    return option->meaning != OPTION_IS_RENAMED ||
           (add(&draft->options, option->new_name, draft->err) &&
            (!option->takes_value || add(&draft->options, value, draft->err)));
}

static bool read_option(struct draft *draft, const char *word, char *const **rest) {
    const struct ptop_text name = {word, strcspn(word, "=")};
    const char *value = word[name.len] ? word + name.len + 1 : NULL;
    const struct foreign_option *foreign = foreign_option_named(name, is_recording(draft));
    if (foreign)
        return read_foreign_option(draft, foreign,
                                   foreign->takes_value ? take_value(value, rest) : "");
    const struct ptop_option_info *option = arguments_option_named(word);
    struct ptop_text spelling = name;
    if (option && word[1] != '-') {
        spelling.len = 2;
        value = word[2] ? word + 2 : NULL;
    }
    if (!option || (value && !option->placeholder && word[1] != '-')) {
        TRY(option = arguments_option_near(word));
        explain(draft, "Correct the spelling of the option.");
        value = word[name.len] ? word + name.len + 1 : NULL;
        spelling.len = 0;
    }
    if (option->placeholder)
        value = take_value(value, rest);
    draft->has_output |= option == &option_table[OPTION_OUTPUT].spelling;
    draft->has_secret |= option == &option_table[OPTION_HEADER].spelling;
    if (option == &option_table[OPTION_HOST].spelling) {
        draft->host = value;
        return true;
    }
    if (option == &option_table[OPTION_PID].spelling)
        return add(&draft->pids, value ? value : "", draft->err);
    TRY(option->placeholder || !value);
    TRY(spelling.len ? add_formatted(&draft->options, draft->err, "%.*s", PTOP_TEXT_ARG(spelling))
                     : add_formatted(&draft->options, draft->err, "--%s", option->name));
    return !value || add(&draft->options, value, draft->err);
}

/* Says whether the word stands for a command. */
static bool read_command(struct draft *draft, const char *word) {
    if ((draft->command = command_named(word)))
        return true;
    TRY(!operand_exists(word) && !strpbrk(word, "./:"));
    if ((draft->foreign = foreign_command_named(word))) {
        draft->command = draft->foreign->command;
        explain(draft, draft->foreign->hint);
        return true;
    }
    struct guess guess = {.typed = ptop_text_of(word)};
    for (const struct command *const *command = commands; *command; command++)
        guess_consider(&guess, (*command)->name);
    TRY(guess.best && !operand_is_on_path(word));
    draft->command = command_named(guess.best);
    explain(draft, "Correct the spelling of the command.");
    return true;
}

static bool may_be_at_fault(const struct draft *draft, const char *word) {
    return !draft->culprit || strcmp(draft->culprit, word) == 0;
}

static bool starts_program(const struct draft *draft, const char *word, bool options_ended) {
    if (draft->command == &top_command && !options_ended)
        return operand_is_executable(word) || operand_interpreter(word);
    if (is_recording(draft))
        return draft->command != &dump_command;
    return draft->inputs.len == 0 && may_be_at_fault(draft, word) &&
           (operand_is_executable(word) || operand_interpreter(word) ||
            (!draft->command && !operand_exists(word) && operand_is_on_path(word)));
}

/* As in: pprof ./app cpu.pprof. */
static bool read_binary_and_capture(struct draft *draft, const char *binary, const char *capture) {
    const int length = ptop_folder_length(binary);
    explain(draft, "Name only the capture. With --symbol-dir, ptop finds its program in a folder.");
    return add(&draft->inputs, capture, draft->err) &&
           add(&draft->options, "--symbol-dir", draft->err) &&
           add_formatted(&draft->options, draft->err, "%.*s", length ? length : 1,
                         length ? binary : ".");
}

static bool read_program(struct draft *draft, const char *word, char *const *rest) {
    const char *const *interpreter = operand_interpreter(word);
    const char *prefix = "";
    if (draft->command != &record_command)
        explain(draft, draft->command == &top_command
                           ? "ptop top lists processes that are already running. To start a "
                             "program, record it, and add --live to watch it."
                           : record_hint);
    if (operand_is_executable(word)) {
        const bool is_found = strchr(word, '/') || (draft->command && operand_is_on_path(word));
        prefix = is_found ? "" : "./";
        if (!is_found)
            explain(draft, "As in a shell, a program in the current directory needs ./ before "
                           "its name.");
    } else if (interpreter) {
        explain(draft, "The script cannot be run by itself, so name its interpreter.");
        for (; *interpreter; interpreter++)
            TRY(add(&draft->program, *interpreter, draft->err));
    } else if (!operand_exists(word) && !*rest && strpbrk(word, " |;<>")) {
        explain(draft, "ptop runs no shell. To record a shell's command line, name the shell.");
        TRY(add(&draft->program, "sh", draft->err) && add(&draft->program, "-c", draft->err));
    } else if (*rest && word[strcspn(word, "/=")] == '=') {
        explain(draft, "ptop runs no shell. To set a variable for the program, use env.");
        TRY(add(&draft->program, "env", draft->err));
    }
    TRY(add_formatted(&draft->program, draft->err, "%s%s", prefix, word));
    while (*rest)
        TRY(add(&draft->program, *rest++, draft->err));
    return true;
}

static bool read_input(struct draft *draft, const char *word) {
    char corrected[PATH_MAX];
    const char *hint = may_be_at_fault(draft, word) ? operand_correct_input(word, corrected) : NULL;
    explain(draft, hint);
    draft->has_secret |= strstr(word, "://") && strpbrk(word, "@?#");
    return add(&draft->inputs, hint ? corrected : word, draft->err);
}

static bool read_line(struct draft *draft, char *const *rest) {
    for (bool options_ended = false, is_first = true; *rest;) {
        const char *word = *rest++;
        if (!options_ended && word[0] == '-' && word[1]) {
            options_ended = strcmp(word, "--") == 0;
            TRY(options_ended || read_option(draft, word, &rest));
            continue;
        }
        const bool is_command = is_first && !options_ended && read_command(draft, word);
        is_first = false;
        if (is_command)
            continue;
        if (operand_is_pid(word) && !draft->inputs.len && may_be_at_fault(draft, word)) {
            explain(draft, draft->command == &dump_command ? NULL : attach_hint);
            TRY(add(&draft->pids, word, draft->err));
        } else if (draft->pids.len && strcmp(word, "sleep") == 0 && *rest) {
            explain(draft, "To end the recording after some seconds, use --duration.");
            TRY(add(&draft->options, "--duration", draft->err) &&
                add(&draft->options, *rest++, draft->err));
        } else if (is_recording(draft) && !options_ended && !draft->culprit && !draft->host &&
                   strchr(word, '@') && !strchr(word, '/')) {
            explain(draft, "To work on another machine, name it with --host.");
            draft->host = word;
        } else if (!starts_program(draft, word, options_ended)) {
            TRY(read_input(draft, word));
        } else if (!is_recording(draft) && operand_is_executable(word) && *rest &&
                   operand_is_named_like_capture(*rest)) {
            TRY(read_binary_and_capture(draft, word, *rest++));
        } else {
            return read_program(draft, word, rest);
        }
    }
    return true;
}

static void choose_command(struct draft *draft) {
    if (draft->wants_every_process) {
        draft->command = &top_command;
    } else if (draft->pids.len && draft->command == &dump_command) {
        explain(draft, "ptop dump takes the process id without an option.");
    } else if (draft->pids.len || draft->program.len) {
        explain(draft, draft->command == &record_command ? NULL : attach_hint);
        draft->command = &record_command;
    } else if (!draft->command && draft->has_output) {
        explain(draft, "ptop convert writes a capture in another format.");
        draft->command = &convert_command;
    } else if (!draft->command) {
        draft->command = &explore_command;
    }
    if (draft->host && !command_takes(draft->command, OPTION_HOST))
        explain(draft, "A capture on another machine is written ssh://HOST/PATH.");
}

/* What stands for the operands that the user has not given. */
static bool add_example_operands(const struct draft *draft, struct words *out) {
    const struct command *command = draft->command;
    char newest[PATH_MAX];
    if (command == &record_command)
        return add(out, "--", draft->err) && add(out, "./app", draft->err);
    if (command == &dump_command)
        return add(out, "PID", draft->err);
    if (command == &compare_command)
        return add(out, "before.ptop", draft->err) && add(out, "after.ptop", draft->err);
    return add(out, operand_newest_capture(".", newest) ? newest : "app.ptop", draft->err);
}

static bool wants_version(const struct draft *draft) {
    const char *first = draft->foreign ? draft->foreign->options[0] : NULL;
    return first && strcmp(first, "--version") == 0;
}

static bool compose(const struct draft *draft, bool keeps_options, struct words *out) {
    struct ptop_error *err = draft->err;
    const struct command *command = draft->command;
    TRY(command == &explore_command || add(out, command->name, err));
    const bool takes_host = command_takes(command, OPTION_HOST);
    TRY(!draft->host || !takes_host || (add(out, "--host", err) && add(out, draft->host, err)));
    const bool lacks_operands = draft->foreign && !wants_version(draft) &&
                                !(draft->inputs.len + draft->pids.len + draft->program.len);
    if (command == &top_command)
        return !keeps_options || add_all(out, &draft->options, err);
    for (uint32_t i = 0; i < draft->inputs.len; i++) {
        const char *input = draft->inputs.at[i];
        TRY(!draft->host || takes_host
                ? add(out, input, err)
                : !strchr(input, '%') && add_formatted(out, err, "ssh://%s%s%s", draft->host,
                                                       input[0] == '/' ? "" : "/~/", input));
    }
    TRY(!lacks_operands || command->runs_program || add_example_operands(draft, out));
    if (draft->foreign && draft->foreign->command == command &&
        !(draft->has_output && command == &convert_command))
        for (const char *const *option = draft->foreign->options; *option; option++)
            TRY(add(out, *option, err));
    TRY(!keeps_options || add_all(out, &draft->options, err));
    for (uint32_t i = 0; i < draft->pids.len; i++)
        TRY((command == &dump_command || add(out, "-p", err)) && add(out, draft->pids.at[i], err));
    if (lacks_operands && command->runs_program)
        return strcmp(draft->foreign->names, "attach") == 0
                   ? add(out, "-p", err) && add(out, "1234", err)
                   : add_example_operands(draft, out);
    return !draft->program.len || (add(out, "--", err) && add_all(out, &draft->program, err));
}

static bool is_accepted(struct words *line, struct ptop_error *err) {
    TRY(PTOP_PUSH(line, err, NULL));
    line->len--;
    struct arguments arguments;
    const bool accepted = arguments_parse(line->at, false, &arguments, err);
    arguments_free(&arguments);
    return accepted;
}

static bool suggest(const struct draft *draft, bool keeps_options, struct ptop_buffer *out) {
    struct words line = {0};
    bool ok = compose(draft, keeps_options, &line) && is_accepted(&line, draft->err) &&
              command_line_append_word(out, "ptop", draft->err);
    for (uint32_t i = 0; ok && i < line.len; i++)
        ok = command_line_append_word(out, line.at[i], draft->err);
    free_words(&line);
    return ok;
}

const char *next_step_find(char *const *words, const char *culprit, struct ptop_buffer *command) {
    struct draft draft = {.culprit = culprit, .err = &(struct ptop_error){0}};
    bool is_found = read_line(&draft, words);
    const struct command *named = draft.command;
    choose_command(&draft);
    /* Errors end up in logs, so a line with a password or a token is not repeated. The options of
     * one command may not suit another. */
    is_found = is_found && draft.hint && !draft.has_secret &&
               (suggest(&draft, true, command) ||
                (named && named != draft.command && suggest(&draft, false, command)));
    free_words(&draft.options);
    free_words(&draft.inputs);
    free_words(&draft.program);
    free_words(&draft.pids);
    return is_found ? draft.hint : NULL;
}
