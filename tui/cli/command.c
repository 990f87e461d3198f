#include "tui/cli/command.h"

#include "core/model/builder.h"
#include "core/query/prepare.h"
#include "core/query/search.h"

#define AS_COMMAND_ROW(id) &id##_command,
const struct command *const commands[] = {COMMANDS(AS_COMMAND_ROW) NULL};

const struct command *command_named(const char *name) {
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

bool command_takes(const struct command *command, enum option option) {
    switch (option_table[option].audience) {
    case FOR_EVERY_COMMAND:
        return true;
    case FOR_ANY_INPUT:
        return command->input_count > 0 || command->opens_its_inputs;
    case FOR_ONE_INPUT:
        return command->input_count == 1;
    case FOR_TWO_INPUTS:
        return command->input_count == SIDE_COUNT;
    case FOR_THOSE_THAT_ASK:
        break;
    }
    return (command->options & OPTION_BIT(option)) != 0;
}

static bool warn_of_vain_search(struct ptop_capture *capture, struct ptop_error *err) {
    const struct ptop_profile *profile = capture->profile;
    struct ptop_text term;
    return !capture->query.search ||
           (ptop_search_check(&profile, 1, ptop_text_of(capture->query.search), &term, err) &&
            (!term.len ||
             ptop_add_warning(capture->profile, err, PTOP_VAIN_SEARCH, PTOP_TEXT_ARG(term))));
}

bool input_analyse(struct input *input, enum ptop_merge_key key, struct ptop_error *err) {
    TRY(warn_of_vain_search(&input->capture, err) &&
        ptop_query_prepare(input->capture.profile, &input->capture.query, err) &&
        ptop_analysis_new(input->capture.profile, key, &input->analysis, err));
    return ptop_analysis_run(input->analysis, &input->capture.query, err);
}
