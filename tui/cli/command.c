#include "tui/cli/command.h"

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

bool input_analyse(struct input *input, enum ptop_merge_key key, struct ptop_error *err) {
    TRY(ptop_analysis_new(input->capture.profile, key, &input->analysis, err));
    return ptop_analysis_run(input->analysis, &input->capture.query, err);
}
