#include "tui/cli/shell/complete.h"

#include "core/query/functions/groups.h"
#include "tui/cli/command.h"

struct line {
    FILE *out;
    const struct command *command;          /* NULL if none is named */
    const struct ptop_option_info *wanting; /* the option whose value comes next, or NULL */
    bool has_operand, options_ended;
    struct ptop_text stem; /* of the last word: "--option=", if it holds a value too */
    const char *typed;     /* the rest of that word */
};

static bool spells(struct ptop_text word, const char *name, char letter) {
    return ptop_text_strip_prefix(&word, "--") ? ptop_text_is(word, name)
                                               : letter && word.len == 2 && word.at[1] == letter;
}

static const struct ptop_option_info *option_with_value(struct ptop_text word) {
    const struct ptop_option_info *found = NULL;
    for (enum ptop_option i = 0; i < PTOP_OPTION_COUNT; i++)
        if (spells(word, ptop_option_table[i].name, query_option_letter(i)))
            found = &ptop_option_table[i];
    for (enum option i = 0; i < OPTION_COUNT; i++)
        if (spells(word, option_table[i].spelling.name, option_table[i].letter))
            found = &option_table[i].spelling;
    return found && found->placeholder ? found : NULL;
}

static bool starts_program(const struct line *line, const char *word) {
    return line->command && line->command->runs_program && !line->wanting &&
           (line->options_ended || word[0] != '-');
}

static void read_word(struct line *line, const char *word) {
    if (line->wanting) {
        /* bash makes a word of the sign. */
        line->wanting = strcmp(word, "=") == 0 ? line->wanting : NULL;
    } else if (!line->options_ended && word[0] == '-' && word[1]) {
        line->options_ended = strcmp(word, "--") == 0;
        line->wanting = option_with_value(ptop_text_of(word));
    } else if (!line->has_operand && strcmp(word, "help") != 0) {
        line->command = command_named(word);
        line->has_operand = true;
    }
}

static void offer(const struct line *line, const char *before, struct ptop_text name,
                  const char *after, const char *description) {
    char word[64];
    snprintf(word, sizeof word, "%s%.*s%s", before, (int)name.len, name.at, after);
    if (strncmp(word, line->typed, strlen(line->typed)) == 0)
        fprintf(line->out, "%.*s%s\t%s\n", (int)line->stem.len, line->stem.at, word, description);
}

static void offer_value(const struct line *line, const char *value) {
    offer(line, "", ptop_text_of(value), "", "");
}

static void offer_values(const struct line *line) {
    const struct ptop_option_info *option = line->wanting;
    struct ptop_text rest = ptop_text_of(option->placeholder), choice;
    fputs(ptop_text_is(rest, "DIR")                                    ? "directories\n"
          : ptop_text_is(rest, "FILE") || ptop_text_is(rest, "SOURCE") ? "files\n"
          : ptop_text_is(rest, "HOST")                                 ? "hosts\n"
                                                                       : "nothing\n",
          line->out);
    while (strchr(option->placeholder, '|') && ptop_text_split(&rest, '|', &choice))
        offer(line, "", choice, "", "");
    if (option == &ptop_option_table[PTOP_OPTION_TRANSFORM])
        for (size_t i = 0; i < PTOP_TRANSFORM_COUNT; i++)
            offer(line, "", ptop_text_of(ptop_transform_table[i].name),
                  *ptop_transform_table[i].placeholder ? "=" : "", ptop_transform_table[i].summary);
    if (option == &ptop_option_table[PTOP_OPTION_GROUP_BY])
        for (enum ptop_grouping i = PTOP_GROUP_BY_FILE; i < PTOP_GROUPING_COUNT; i++)
            offer_value(line, ptop_grouping_name(i));
    if (option == &ptop_option_table[PTOP_OPTION_SPLIT_BY])
        for (enum ptop_split_kind i = PTOP_SPLIT_BY_THREAD; i <= PTOP_SPLIT_BY_LABEL; i++)
            offer_value(line, ptop_split_name(i));
    if (option == &option_table[OPTION_MODE].spelling)
        for (enum ptop_compare_mode i = 0; i < PTOP_COMPARE_MODE_COUNT; i++)
            offer_value(line, ptop_compare_mode_name(i));
    if (option == &option_table[OPTION_FORMAT].spelling)
        for (enum ptop_format i = PTOP_FORMAT_NATIVE; i < PTOP_FORMAT_COUNT; i++)
            offer_value(line, ptop_format_name(i));
    if (option == &option_table[OPTION_TO].spelling)
        for (enum ptop_export_format i = PTOP_EXPORT_NATIVE; i < PTOP_EXPORT_FORMAT_COUNT; i++)
            offer_value(line, ptop_export_info(i)->name);
    if (option == &option_table[OPTION_SORT].spelling)
        for (enum ptop_function_order i = 0; i < PTOP_FUNCTION_ORDER_COUNT; i++)
            offer_value(line, ptop_function_order_name(i));
}

static void offer_option(const struct line *line, const struct ptop_option_info *option) {
    if (option->summary)
        offer(line, "--", ptop_text_of(option->name), "", option->summary);
}

static void offer_options(const struct line *line) {
    const struct command *command = line->command ? line->command : &explore_command;
    fputs("nothing\n", line->out);
    for (enum option i = 0; i < OPTION_COUNT; i++)
        if (command_takes(command, i) ||
            (!line->command && command_takes(&explore_pair_command, i)))
            offer_option(line, &option_table[i].spelling);
    for (enum ptop_option i = 0; command->takes_query && i < PTOP_OPTION_COUNT; i++)
        offer_option(line, &ptop_option_table[i]);
}

static void offer_operands(const struct line *line) {
    fputs("files\n", line->out);
    for (const struct command *const *command = commands; !line->has_operand && *command; command++)
        offer(line, "", ptop_text_of((*command)->name), "", (*command)->summary);
}

void complete_print(FILE *out, char *const *words) {
    struct line line = {.out = out, .stem = {"", 0}, .typed = ""};
    for (size_t i = 0; words[i]; i++) {
        if (starts_program(&line, words[i])) {
            fprintf(out, "program %zu\n", i);
            return;
        }
        if (words[i + 1])
            read_word(&line, words[i]);
        else
            line.typed = line.wanting && strcmp(words[i], "=") == 0 ? "" : words[i];
    }
    const bool is_option = !line.wanting && !line.options_ended && line.typed[0] == '-';
    const size_t name_len = strcspn(line.typed, "=");
    if (is_option && line.typed[name_len]) {
        line.wanting = option_with_value((struct ptop_text){line.typed, name_len});
        line.stem = (struct ptop_text){line.typed, name_len + 1};
        line.typed += line.stem.len;
    }
    if (line.wanting)
        offer_values(&line);
    else if (!is_option)
        offer_operands(&line);
    else if (line.stem.len == 0)
        offer_options(&line);
    else
        fputs("nothing\n", out);
}
