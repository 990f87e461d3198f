#include "tui/viewer/colon_line.h"

#include <stdlib.h>

/* Commands are numbered: the transforms, the options, then these. */
enum {
    FIRST_OPTION = PTOP_TRANSFORM_COUNT,
    BUDGET = FIRST_OPTION + PTOP_OPTION_COUNT,
    QUIT,
    COMMAND_COUNT,
};

static struct colon_command command_at(size_t position) {
    if (position == BUDGET)
        return (struct colon_command){"budget", "MS", "The time that a frame may take"};
    if (position == QUIT)
        return (struct colon_command){"quit", "", "Leave ptop"};
    if (position < FIRST_OPTION) {
        const struct ptop_transform_info *info = &ptop_transform_table[position];
        return (struct colon_command){info->name, info->placeholder, info->summary};
    }
    const struct ptop_option_info *info = &ptop_option_table[position - FIRST_OPTION];
    return (struct colon_command){info->name, info->placeholder ? info->placeholder : "",
                                  info->summary};
}

struct words {
    struct ptop_text name;
    struct ptop_text head; /* the name with any @js or @native */
    struct ptop_text argument;
    bool name_is_whole;
};

static struct ptop_text up_to(struct ptop_text text, const char *stops) {
    size_t len = 0;
    while (len < text.len && !strchr(stops, text.at[len]))
        len++;
    return ptop_text_slice(text, 0, len);
}

/* Dashes are let pass, so that an option can be typed as on the command line. */
static struct words split(struct ptop_text line) {
    while (ptop_text_strip_prefix(&line, " ") || ptop_text_strip_prefix(&line, "-"))
        ;
    struct words words = {.name = up_to(line, " =@"), .head = up_to(line, " =")};
    words.name_is_whole = words.name.len < line.len;
    words.argument =
        ptop_text_trim(ptop_text_slice(line, PTOP_MIN(words.head.len + 1, line.len), line.len));
    return words;
}

bool colon_line_next_candidate(struct ptop_text line, size_t *position, struct colon_command *out) {
    const struct words words = split(line);
    while (*position < COMMAND_COUNT) {
        *out = command_at((*position)++);
        if (words.name_is_whole ? ptop_text_is(words.name, out->name)
                                : strncmp(out->name, words.name.at, words.name.len) == 0)
            return true;
    }
    return false;
}

/* A transform or a label joins those that are there. */
static bool add(struct workspace *workspace, enum ptop_option option, const char *text,
                struct ptop_error *err) {
    struct ptop_query draft;
    TRY(workspace_draft(workspace, &draft, err));
    const bool edited =
        ptop_query_set(&draft, option, text, err) &&
        (option != PTOP_OPTION_TRANSFORM || workspace_check_names(workspace, &draft, err));
    return workspace_commit(workspace, &draft, edited, NULL, err);
}

static bool run_transform(struct workspace *workspace, struct colon_command command,
                          const struct words *words, struct ptop_error *err) {
    if (words->argument.len == 0 && *command.placeholder)
        return REFUSE(err, "%s needs an argument: %s %s", command.name, command.name,
                      command.placeholder);
    struct ptop_buffer text = {0};
    const bool ok = ptop_buffer_append(&text, words->head, err) &&
                    ptop_buffer_append(&text, ptop_text_of("="), err) &&
                    ptop_buffer_append(&text, words->argument, err) &&
                    add(workspace, PTOP_OPTION_TRANSFORM, text.at, err);
    ptop_buffer_free(&text);
    return ok;
}

static bool run_option(struct workspace *workspace, enum ptop_option option,
                       struct ptop_text argument, struct ptop_error *err) {
    static const struct ptop_query everything;
    if (!ptop_option_table[option].placeholder) {
        if (argument.len)
            return REFUSE(err, "%s takes no argument", ptop_option_table[option].name);
        const bool is_off = ptop_query_agree(workspace_query(workspace), &everything, option);
        return workspace_set(workspace, option, is_off ? "" : NULL, err);
    }
    if (argument.len == 0)
        return workspace_set(workspace, option, NULL, err);
    char *value = ptop_text_copy(argument, err);
    TRY(value);
    const bool ok = option == PTOP_OPTION_TRANSFORM || option == PTOP_OPTION_LABEL
                        ? add(workspace, option, value, err)
                        : workspace_set(workspace, option, value, err);
    free(value);
    return ok;
}

static bool set_budget(struct workspace *workspace, struct ptop_text argument,
                       struct ptop_error *err) {
    int64_t budget;
    if (!ptop_time_parse_ms(argument, &budget) || budget <= 0)
        return REFUSE(err, "a budget is milliseconds above 0, as in: budget 8.33");
    workspace->settings.frame_budget = budget;
    return true;
}

static size_t find_command(struct ptop_text name) {
    if (ptop_text_is(name, "q"))
        return QUIT;
    if (ptop_text_is(name, "t"))
        return FIRST_OPTION + PTOP_OPTION_TRANSFORM;
    size_t position = 0;
    while (position < COMMAND_COUNT && !ptop_text_is(name, command_at(position).name))
        position++;
    return position;
}

static enum colon_subject subject_of(size_t position) {
    static const enum colon_subject of_argument[] = {
        [PTOP_ARGUMENT_FUNCTION] = SUBJECT_FUNCTION,  [PTOP_ARGUMENT_FUNCTIONS] = SUBJECT_FUNCTIONS,
        [PTOP_ARGUMENT_CATEGORY] = SUBJECT_CATEGORY,  [PTOP_ARGUMENT_RESOURCE] = SUBJECT_LIBRARY,
        [PTOP_ARGUMENT_TEXT] = SUBJECT_MARKER_SEARCH, [PTOP_ARGUMENT_NONE] = SUBJECT_NONE,
    };
    static const enum colon_subject of_option[PTOP_OPTION_COUNT] = {
        [PTOP_OPTION_THREAD] = SUBJECT_THREAD,
        [PTOP_OPTION_MEASURE] = SUBJECT_MEASURE,
        [PTOP_OPTION_FRAME_MARKER] = SUBJECT_FRAME_MARKER,
        [PTOP_OPTION_IMPLEMENTATION] = SUBJECT_IMPLEMENTATION,
        [PTOP_OPTION_LABEL] = SUBJECT_LABEL,
        [PTOP_OPTION_SPLIT_BY] = SUBJECT_SPLIT,
        [PTOP_OPTION_GROUP_BY] = SUBJECT_GROUPING,
    };
    if (position < FIRST_OPTION)
        return of_argument[ptop_transform_table[position].argument];
    return position < BUDGET ? of_option[position - FIRST_OPTION] : SUBJECT_NONE;
}

enum colon_subject colon_line_subject(struct ptop_text line, size_t *from) {
    size_t position = FIRST_OPTION + PTOP_OPTION_TRANSFORM;
    /* The argument of "transform" is a line in its turn. */
    for (*from = 0; position == FIRST_OPTION + PTOP_OPTION_TRANSFORM;) {
        const struct words words = split(ptop_text_slice(line, *from, line.len));
        const size_t head_end = (size_t)(words.head.at - line.at) + words.head.len;
        if (head_end == line.len)
            return SUBJECT_NONE;
        *from = head_end + 1;
        position = find_command(words.name);
    }
    return subject_of(position);
}

enum reaction colon_line_run(struct workspace *workspace, struct ptop_text line,
                             struct ptop_error *err) {
    const struct words words = split(line);
    const size_t position = find_command(words.name);
    if (words.head.len == 0 && words.argument.len == 0)
        return REACTION_DONE;
    if (position == COMMAND_COUNT)
        return done_if(
            REFUSE(err, "no transform or option is called \"%.*s\"", PTOP_TEXT_ARG(words.name)));
    if (position == QUIT)
        return REACTION_QUIT;
    if (position == BUDGET)
        return done_if(set_budget(workspace, words.argument, err));
    if (position < FIRST_OPTION)
        return done_if(run_transform(workspace, command_at(position), &words, err));
    return done_if(
        run_option(workspace, (enum ptop_option)(position - FIRST_OPTION), words.argument, err));
}
