/* Copies the manual from standard input to standard output, and rewrites what stands between
 *   .\" BEGIN GENERATED part   and   .\" END GENERATED
 * from the tables that the program itself reads. */
#include <stdlib.h>

#include "tui/cli/command.h"
#include "tui/config/styles.h"
#include "tui/viewer/actions.h"

enum { LINE_WIDTH = 80 };

static const char begin_mark[] = ".\\\" BEGIN GENERATED ", end_mark[] = ".\\\" END GENERATED\n";

/* Each sentence starts a line, and options get dashes that can be copied into a shell. */
static void write_sentences(FILE *out, const char *text) {
    struct ptop_text rest = ptop_text_of(text), word;
    size_t column = 0;
    bool sentence_ended = false;
    while (ptop_text_split(&rest, ' ', &word)) {
        const char *dashes = ptop_text_strip_prefix(&word, "--") ? "\\-\\-" : "";
        const size_t width = strlen(dashes) + word.len;
        if (column > 0) {
            const bool breaks = sentence_ended || column + 1 + width >= LINE_WIDTH;
            fputc(breaks ? '\n' : ' ', out);
            column = breaks ? 0 : column + 1;
        }
        fprintf(out, "%s%.*s", dashes, (int)word.len, word.at);
        column += width;
        sentence_ended = ptop_text_strip_suffix(&word, ".");
    }
    fputs(sentence_ended ? "\n" : ".\n", out);
}

static void write_option(FILE *out, const struct ptop_option_info *option, char letter) {
    fputs(".It ", out);
    if (letter)
        fprintf(out, "Fl %c , ", letter);
    fprintf(out, "Fl \\-%s", option->name);
    if (option->placeholder)
        fprintf(out, " Ar %s", option->placeholder);
    fputc('\n', out);
    write_sentences(out, option->summary);
}

static void write_operands(FILE *out, const char *operands) {
    struct ptop_text rest = ptop_text_of(operands), word;
    while (ptop_text_split(&rest, ' ', &word) && word.len) {
        const bool is_option = ptop_text_strip_prefix(&word, "--");
        fprintf(out, " %s%.*s", is_option ? "Fl \\-" : "Ar ", (int)word.len, word.at);
    }
}

static void write_commands(FILE *out) {
    for (const struct command *const *row = commands; *row; row++) {
        const struct command *command = *row;
        fprintf(out, ".It Cm %s", command->name);
        if (command->runs_program)
            fputs(" Oo Ar OPTIONS Oc Oo Fl \\- Oc", out);
        write_operands(out, command->operands);
        if (command->takes_query)
            fputs(" Oo Ar QUERY Oc", out);
        for (enum option option = 0; option < OPTION_COUNT && !command->runs_program; option++) {
            const struct ptop_option_info *info = &option_table[option].spelling;
            if (!(command->options & OPTION_BIT(option)) || strstr(command->operands, info->name))
                continue;
            fprintf(out, " Oo Fl \\-%s%s%s Oc", info->name, info->placeholder ? " Ar " : "",
                    info->placeholder ? info->placeholder : "");
        }
        fputc('\n', out);
        write_sentences(out, command->description);
    }
}

/* Those that only record takes are in its own page. */
static bool is_for_a_reader(enum option option) {
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->runs_program && command_takes(*command, option))
            return true;
    return false;
}

static void write_options(FILE *out) {
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (is_for_a_reader(option))
            write_option(out, &option_table[option].spelling, option_table[option].letter);
}

static void write_query(FILE *out) {
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        write_option(out, &ptop_option_table[option], query_option_letter(option));
}

static void write_transforms(FILE *out) {
    for (size_t kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++) {
        const struct ptop_transform_info *info = &ptop_transform_table[kind];
        if (info->argument == PTOP_ARGUMENT_NONE)
            fprintf(out, ".It Cm %s\n", info->name);
        else
            fprintf(out, ".It Cm %s Ns %s= Ns Ar %s\n", info->name,
                    info->takes_implementation ? "Oo @ Ns Ar IMPL Oc Ns " : "", info->placeholder);
        write_sentences(out, info->summary);
    }
}

static bool write_part(FILE *out, const char *name) {
    static const struct {
        const char *name;
        void (*write)(FILE *out);
    } parts[] = {{"commands\n", write_commands}, {"options\n", write_options},
                 {"query\n", write_query},       {"transforms\n", write_transforms},
                 {"roles\n", styles_write_roff}, {"keys\n", actions_write_roff}};
    for (size_t i = 0; i < PTOP_COUNT(parts); i++) {
        if (strcmp(name, parts[i].name) == 0) {
            parts[i].write(out);
            return true;
        }
    }
    fprintf(stderr, "generate: no such part: %s", name);
    return false;
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    bool is_generated = false, is_sound = true;
    while (is_sound && getline(&line, &capacity, stdin) >= 0) {
        if (is_generated && strcmp(line, end_mark) != 0)
            continue;
        fputs(line, stdout);
        is_generated = strncmp(line, begin_mark, strlen(begin_mark)) == 0;
        if (is_generated)
            is_sound = write_part(stdout, line + strlen(begin_mark));
    }
    free(line);
    if (is_sound && is_generated)
        fputs("generate: a generated part has no end\n", stderr);
    return is_sound && !is_generated && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
