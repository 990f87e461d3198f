/* tui/cli/command.h: what a command is, and what it is given.
 * A new command is a file that defines ID_command, and a row in COMMANDS. The parser, --help and
 * the manual all read these. */
#ifndef PTOP_TUI_CLI_COMMAND_H
#define PTOP_TUI_CLI_COMMAND_H

#include "core/calls/analysis.h"
#include "importers/load.h"
#include "tui/cli/options.h"
#include "tui/commands/output/json.h"
#include "tui/commands/output/page.h"

#define COMMANDS(X) \
    X(record)       \
    X(dump)         \
    X(top)          \
    X(summary)      \
    X(threads)      \
    X(processes)    \
    X(labels)       \
    X(frames)       \
    X(frame)        \
    X(phase)        \
    X(tree)         \
    X(functions)    \
    X(callers)      \
    X(source)       \
    X(asm)          \
    X(stacks)       \
    X(timeline)     \
    X(markers)      \
    X(counters)     \
    X(locks)        \
    X(compare)      \
    X(convert)      \
    X(validate)

/* A loaded input. Whoever runs the command frees all of it. */
struct input {
    struct ptop_capture capture;    /* its query is the link's, overlaid with the user's */
    struct ptop_analysis *analysis; /* NULL until input_analyse */
};

struct request {
    const struct settings *settings;
    struct input inputs[SIDE_COUNT];   /* a single input is the first */
    struct ptop_runs runs[SIDE_COUNT]; /* of inputs that are merged for a comparison */
    struct page page;                  /* both of these write to standard output */
    struct emitter json;
    int wait_status; /* how ptop is to end: as the program that was run did, or as a regression
                        check says */
    const struct input *faulty_input; /* set by a command that fails over one of two inputs */
    const char *faulty_location;      /* and by one that opens its own */
};

struct example {
    const char *purpose, *line; /* a test runs the line, or at least parses it */
};
enum { MOST_EXAMPLES = 6 };

struct command {
    const char *name;
    const char *operands;                   /* as in the usage line */
    const char *summary;                    /* one short line */
    const char *description;                /* sentences, for the command's --help and the manual */
    struct example examples[MOST_EXAMPLES]; /* they end the command's --help */
    uint32_t input_count;
    uint64_t options; /* an OPTION_BIT for each that it takes, beside the common ones */
    bool takes_query, needs_phases;
    bool opens_its_inputs; /* any number of them, which are the settings' operands */
    /* Its operands are a command line, and its options may come from PTOP_ variables. */
    bool runs_program;
    /* Finds wrong arguments before a long load does. May be NULL. */
    bool (*check)(const struct settings *settings, struct ptop_error *err);
    /* Whether it follows a capture that is being recorded. May be NULL. */
    bool (*follows)(const struct settings *settings);
    bool (*run)(struct request *request, struct ptop_error *err);
};

#define DECLARE_COMMAND(id) extern const struct command id##_command;
COMMANDS(DECLARE_COMMAND)
/* What runs when one input and no command is named. */
DECLARE_COMMAND(explore)
/* And when two are. */
DECLARE_COMMAND(explore_pair)

extern const struct command *const commands[]; /* ends in NULL */
/* NULL when there is none of that name. */
const struct command *command_named(const char *name);
bool command_takes(const struct command *command, enum option option);

/* Runs the input's query. Call it once. */
bool input_analyse(struct input *input, enum ptop_merge_key key, struct ptop_error *err);

#endif
