#include "tui/cli/help.h"

enum { COMMAND_MARGIN = 14, OPTION_MARGIN = 30, WIDEST_HELP = 100 };

static void print_heading(struct page *page, const char *heading) {
    page_end_line(page);
    page_words(page, "%s", heading);
}

static void end_entry(struct page *page, size_t margin, const char *summary) {
    if (page->column + 2 > margin)
        page_end_line(page);
    page_cells(page, "%*s", (int)(margin - page->column), "");
    page_words(page, "%s", summary);
}

static void print_option(struct page *page, const struct ptop_option_info *option, char letter) {
    page_cells(page, "  ");
    if (letter)
        page_cells(page, "-%c, ", letter);
    page_cells(page, "--%s", option->name);
    if (option->placeholder)
        page_cells(page, " %s", option->placeholder);
    end_entry(page, OPTION_MARGIN, option->summary);
}

static void print_options(struct page *page, const struct command *command) {
    print_heading(page, "Options:");
    for (enum option option = 0; option < OPTION_COUNT; option++)
        if (command_takes(command, option) && option_table[option].spelling.summary)
            print_option(page, &option_table[option].spelling, option_table[option].letter);
}

static void print_query(struct page *page) {
    print_heading(page, "Query options, which select and reshape what is shown:");
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        print_option(page, &ptop_option_table[option], query_option_letter(option));
    print_heading(page, "Transforms, for -t:");
    for (size_t kind = 0; kind < PTOP_TRANSFORM_COUNT; kind++) {
        const struct ptop_transform_info *info = &ptop_transform_table[kind];
        page_cells(page, "  %s%s%s", info->name, *info->placeholder ? "=" : "", info->placeholder);
        end_entry(page, OPTION_MARGIN + 2, info->summary);
    }
}

/* A command is never wrapped, so that it can be pasted. */
static void print_examples(struct page *page, const struct command *command) {
    print_heading(page, "Examples:");
    for (size_t i = 0; i < MOST_EXAMPLES && command->examples[i].line; i++) {
        page_cells(page, "  ");
        page_words(page, "%s:", command->examples[i].purpose);
        page_cells(page, "    %s", command->examples[i].line);
        page_end_line(page);
    }
}

static void print_general(struct page *page) {
    fputs("Usage: ptop [QUERY] SOURCE            open a profile in the viewer\n"
          "       ptop LEFT RIGHT                compare two profiles\n"
          "       ptop COMMAND SOURCE...         print a report of one or more profiles\n"
          "       ptop record -- PROGRAM...      record a program\n"
          "       ptop                           list the running processes\n\n",
          page->out);
    page_words(page, "%s", explore_command.description);
    print_heading(page, "Commands:");
    for (const struct command *const *command = commands; *command; command++) {
        page_cells(page, "  %s", (*command)->name);
        end_entry(page, COMMAND_MARGIN, (*command)->summary);
    }
    print_options(page, &explore_command);
    print_query(page);
    print_heading(page, "'ptop COMMAND --help' describes a command; 'man ptop' has the rest.");
    print_examples(page, &explore_command);
}

void help_print(FILE *out, const struct command *command) {
    struct page page = page_on(out);
    page.width = PTOP_MIN(page.width, WIDEST_HELP);
    if (!command) {
        print_general(&page);
        return;
    }
    if (command->runs_program)
        page_words(&page, "Usage: ptop %s [OPTIONS] [--] %s", command->name, command->operands);
    else
        page_words(&page, "Usage: ptop %s%s%s%s [OPTIONS]", command->name,
                   *command->operands ? " " : "", command->operands,
                   command->takes_query ? " [QUERY]" : "");
    print_heading(&page, command->description);
    print_options(&page, command);
    if (command->takes_query)
        print_query(&page);
    print_examples(&page, command);
}
