#include "core/extract/arguments.h"

#include "core/base/array.h"

static bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_letter(char c) {
    return is_capital(c) || (c >= 'a' && c <= 'z');
}

/* The first word, unless that is an option or a variable, or needed quotes. */
static struct ptop_text program_of(struct ptop_text line) {
    struct ptop_text rest = line, word = line;
    ptop_text_split(&rest, ' ', &word);
    const bool is_program =
        word.len && !strchr("-$'\"[", word.at[0]) && !memchr(word.at, '=', word.len);
    return ptop_text_slice(line, 0, is_program ? word.len : 0);
}

static bool is_option(struct ptop_text word) {
    TRY(ptop_text_strip_prefix(&word, "-"));
    ptop_text_strip_prefix(&word, "-");
    return word.len && is_letter(word.at[0]);
}

/* Such as app.py, /etc/app or key=value. */
static bool is_operand(struct ptop_text word) {
    for (size_t i = 0; i + 1 < word.len; i++)
        if (word.at[i] == '=' ||
            ((word.at[i] == '.' || word.at[i] == '/') && is_letter(word.at[i + 1])))
            return true;
    return false;
}

static struct ptop_text cut_name(struct ptop_text name, bool is_process) {
    struct ptop_text rest = name, word;
    if (!name.len || !ptop_text_split(&rest, ' ', &word) || !rest.len)
        return name;
    bool is_command = word.at[0] == '/' || ptop_text_strip_prefix(&word, "./");
    while (!is_command && ptop_text_split(&rest, ' ', &word))
        is_command = is_option(word) || (is_process && !is_capital(name.at[0]) && is_operand(word));
    return is_command ? program_of(name) : name;
}

struct ptop_text ptop_name_without_arguments(struct ptop_text name) {
    return cut_name(name, false);
}

struct ptop_text ptop_process_without_arguments(struct ptop_text name) {
    return cut_name(name, true);
}

struct ptop_text ptop_function_without_arguments(struct ptop_text name) {
    struct ptop_text rest = name, pid;
    const bool is_process = ptop_text_strip_prefix(&rest, "process ") &&
                            ptop_text_split(&rest, ':', &pid) &&
                            ptop_text_to_u64(pid, &(uint64_t){0}) && rest.len && rest.at[0] == '"';
    return is_process ? ptop_text_slice(name, 0, name.len - rest.len - 1) : name;
}

/* By its letters alone, so that command_line, commandLine and "Command line #2" are one. */
static bool is_one_of(struct ptop_text label, const char *const *names) {
    char letters[16];
    size_t len = 0;
    for (size_t i = 0; i < label.len && len < sizeof letters; i++)
        if (is_letter(label.at[i]))
            letters[len++] = (char)(label.at[i] | 0x20);
    while (*names && !ptop_text_is((struct ptop_text){letters, len}, *names))
        names++;
    return *names != NULL;
}

static const char *const command_lines[] = {"commandline", "cmdline",     "argv",
                                            "execargv",    "perfcommand", NULL};
static const char *const commands[] = {"command", "cmd", NULL};

struct ptop_text ptop_value_without_arguments(struct ptop_text label, struct ptop_text value) {
    static const char *const arguments[] = {"arguments", "args", NULL};
    static const char *const titles[] = {"product", "name", "title", NULL};
    /* A pprof file has only comments, such as "Command: app x". */
    struct ptop_text rest = value;
    if (ptop_text_is(label, "Comment"))
        while (ptop_text_split(&rest, ':', &label) &&
               ptop_text_is(ptop_text_trim(label), "Comment"))
            ;
    if (!rest.len)
        return value;
    rest = ptop_text_trim(rest);
    const struct ptop_text kept = is_one_of(label, arguments) ? ptop_text_slice(rest, 0, 0)
                                  : is_one_of(label, command_lines) || is_one_of(label, commands)
                                      ? program_of(rest)
                                  : is_one_of(label, titles) ? ptop_process_without_arguments(rest)
                                                             : rest;
    return kept.len == rest.len
               ? value
               : ptop_text_slice(value, 0, (size_t)(kept.at - value.at) + kept.len);
}

/* Where the string or the array that starts at `at` ends. */
static size_t end_of_value(struct ptop_text json, size_t at) {
    size_t depth = 0;
    bool is_in_string = false;
    do {
        const char c = json.at[at++];
        if (c == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            at += c == '\\';
        else if (c == '[' || c == ']')
            depth = c == '[' ? depth + 1 : depth - 1;
    } while (at < json.len && (is_in_string || depth));
    return PTOP_MIN(at, json.len);
}

/* A field named "command" is as often a key binding or a query, which is kept. */
static bool is_command_line(struct ptop_text key, struct ptop_text value) {
    const struct ptop_text inside = ptop_text_slice(value, 1, value.len);
    return value.len > 2 &&
           (is_one_of(key, command_lines) ||
            (is_one_of(key, commands) &&
             (value.at[0] == '[' || ptop_process_without_arguments(inside).len < inside.len)));
}

bool ptop_payload_without_arguments(struct ptop_text json, struct ptop_buffer *out,
                                    struct ptop_error *err) {
    size_t done = 0;
    struct ptop_text key = {"", 0};
    bool is_value = false;
    for (size_t at = 0; at < json.len;) {
        const char c = json.at[at];
        const size_t end = c == '"' || (c == '[' && is_value &&
                                        (is_one_of(key, command_lines) || is_one_of(key, commands)))
                               ? end_of_value(json, at)
                               : at + 1;
        const struct ptop_text token = ptop_text_slice(json, at, end);
        if (is_value && is_command_line(key, token)) {
            TRY(ptop_buffer_append(out, ptop_text_slice(json, done, at), err) &&
                ptop_buffer_append(out, ptop_text_of("\"\""), err));
            done = end;
        }
        key = c == '"' ? token : key;
        is_value = c == ':' || (is_value && (uint8_t)c <= ' ');
        at = end;
    }
    return ptop_buffer_append(out, ptop_text_slice(json, done, json.len), err);
}
