#include "tui/config/config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/pattern.h"
#include "core/base/utf8.h"
#include "core/query/functions/own_code.h"
#include "tui/config/words.h"
#include "tui/remote/served.h"
#include "tui/text/safe.h"
#include "tui/viewer/viewer.h"

enum { LARGEST_FILE = 1 << 20, MOST_PROBLEMS = 20 };

static bool add_owner_rule(struct config *config, enum ptop_owner owner, struct ptop_text term,
                           struct ptop_error *fault) {
    if (!term.len)
        return BAD_LINE(fault, "write it as in \"%s\"",
                        owner == PTOP_OWN_CODE ? "own libgame.so" : "library /^engine::/");
    TRY(ptop_pattern_check(term, fault) &&
        PTOP_RESERVE(&config->owner_rules, (size_t)config->owner_rules.len + 1, fault));
    char *copy = ptop_text_copy(term, fault);
    TRY(copy);
    config->owner_rules.at[config->owner_rules.len++] = (struct ptop_owner_rule){copy, owner};
    return true;
}

static bool parse_line(struct config *config, struct ptop_text line, struct ptop_error *fault) {
    struct ptop_text verb, name;
    if (!words_take(&line, &verb) || verb.at[0] == '#')
        return true;
    if (!ptop_utf8_is_clean(verb) || !ptop_utf8_is_clean(line))
        return BAD_LINE(fault, "this line is not UTF-8 text");
    if (ptop_text_is(verb, "own") || ptop_text_is(verb, "library"))
        return add_owner_rule(config, ptop_text_is(verb, "own") ? PTOP_OWN_CODE : PTOP_LIBRARY_CODE,
                              ptop_text_trim(line), fault);
    const bool is_key = ptop_text_is(verb, "key");
    if (!is_key && !ptop_text_is(verb, "color"))
        return BAD_LINE(fault, "a line starts with key, color, own, library or #, not \"%.*s\"",
                        PTOP_TEXT_ARG(verb));
    if (!words_take(&line, &name))
        return BAD_LINE(fault, "write it as in \"%s\"",
                        is_key ? "key invert F5" : "color accent bold blue");
    return is_key ? bindings_set(&config->bindings, name, line, fault)
                  : styles_set(&config->styles, name, line, fault);
}

bool config_parse(struct config *out, const char *path, struct ptop_text text,
                  struct ptop_error *err) {
    *out = (struct config){0};
    bindings_init(&out->bindings);
    ptop_text_strip_prefix(&text, "\xEF\xBB\xBF");
    uint32_t number = 1;
    for (struct ptop_text line; ptop_text_split(&text, '\n', &line); number++) {
        struct ptop_error fault;
        if (parse_line(out, line, &fault))
            continue;
        if (fault.code == PTOP_E_NOMEM)
            return PTOP_NO_MEMORY(err);
        if (out->problem_count++ < MOST_PROBLEMS)
            TRY(ptop_buffer_printf(&out->problems, err, "%s:%u: %s\n", path, number,
                                   fault.message));
    }
    return true;
}

/* Leaves the path empty for a user without a home. A relative XDG_CONFIG_HOME does not count. */
static bool locate(struct ptop_buffer *path, struct ptop_error *err) {
    const char *base = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/')
        return ptop_buffer_printf(path, err, "%s/ptop/config", base);
    return !home || !*home || ptop_buffer_printf(path, err, "%s/.config/ptop/config", home);
}

/* *fault is an errno, or 0. A pipe that nobody writes to must not keep the viewer from opening. */
static bool read_file(const char *path, struct ptop_buffer *out, int *fault,
                      struct ptop_error *err) {
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    *fault = file >= 0 || errno == ENOENT || errno == ENOTDIR ? 0 : errno;
    if (file < 0)
        return true;
    char bytes[4096];
    bool ok = true;
    for (ssize_t got; ok && !*fault && (got = read(file, bytes, sizeof bytes)) != 0;) {
        if (got < 0 || out->len >= LARGEST_FILE)
            *fault = got < 0 ? errno : EFBIG;
        else
            ok = ptop_buffer_append(out, (struct ptop_text){bytes, (size_t)got}, err);
    }
    close(file);
    return ok;
}

bool config_read_text(struct ptop_buffer *out, struct ptop_error *err) {
    struct ptop_buffer path = {0};
    int fault = 0;
    const bool ok = locate(&path, err) && (path.len == 0 || read_file(path.at, out, &fault, err));
    if (fault)
        out->len = 0;
    ptop_buffer_free(&path);
    return ok;
}

bool config_load(struct config *out, struct ptop_error *err) {
    if (served())
        return config_parse(out, "ptop/config", ptop_buffer_text(&served()->config), err);
    struct ptop_buffer path = {0}, text = {0};
    int fault = 0;
    *out = (struct config){0};
    bool ok = locate(&path, err) && (path.len == 0 || read_file(path.at, &text, &fault, err)) &&
              config_parse(out, ptop_buffer_text(&path).at,
                           fault ? ptop_text_of("") : ptop_buffer_text(&text), err);
    if (ok && fault) {
        out->problem_count++;
        ok = ptop_buffer_printf(&out->problems, err, "%s: cannot be read: %s\n", path.at,
                                strerror(fault));
    }
    ptop_buffer_free(&path);
    ptop_buffer_free(&text);
    return ok;
}

void config_free(struct config *config) {
    for (uint32_t i = 0; i < config->owner_rules.len; i++)
        free(config->owner_rules.at[i].term);
    free(config->owner_rules.at);
    ptop_buffer_free(&config->problems);
}

bool config_apply_owner_rules(const struct config *config, struct ptop_profile *profile,
                              struct ptop_error *err) {
    for (uint32_t i = profile->derived.owner_rules.len; i < config->owner_rules.len; i++) {
        const struct ptop_owner_rule *rule = &config->owner_rules.at[i];
        TRY(ptop_owners_add_rule(profile, ptop_text_of(rule->term), rule->owner, err));
    }
    return true;
}

void config_apply(const struct config *config, struct viewer *viewer) {
    viewer->workspace.settings.keymap = bindings_keymap(&config->bindings);
    styles_apply(&config->styles, &viewer->theme);
    if (config->problem_count == 0)
        return;
    const char *first = config->problems.at;
    char more[64] = "";
    if (config->problem_count > 1)
        snprintf(more, sizeof more, " (and %u more, listed when you quit)",
                 config->problem_count - 1);
    workspace_say(&viewer->workspace, TONE_WARNING, "%.*s%s", (int)strcspn(first, "\n"), first,
                  more);
}

void config_print_problems(const struct config *config, FILE *out) {
    struct ptop_text rest = ptop_buffer_text(&config->problems);
    for (struct ptop_text line; ptop_text_split(&rest, '\n', &line) && line.len;) {
        fputs("ptop: ", out);
        safe_print(out, line);
        fputc('\n', out);
    }
    if (config->problem_count > MOST_PROBLEMS)
        fprintf(out, "ptop: and %u more\n", config->problem_count - MOST_PROBLEMS);
}
