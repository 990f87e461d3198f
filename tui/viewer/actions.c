#include "tui/viewer/actions.h"

#include <stdbool.h>
#include <string.h>

#define AS_ROW(id, ...) [ACT_##id] = {__VA_ARGS__},
const struct action actions[ACT_COUNT] = {[ACT_NONE] = {"", 0, "", ""},
                                          ACTIONS(ACTION_NO_GROUP, AS_ROW)};

#define AS_WORD(id, ...) [ACT_##id] = {#id},
struct action_name action_name(enum action_id id) {
    static const struct action_name words[ACT_COUNT] = {ACTIONS(ACTION_NO_GROUP, AS_WORD)};
    struct action_name name = words[id];
    for (char *at = name.text; *at; at++)
        *at = (char)(*at == '_' ? '-' : *at | ' ');
    return name;
}

#define AS_TITLE_ENTRY(title) {title, ACT_NONE},
#define AS_ACTION_ENTRY(id, ...) {NULL, ACT_##id},
const struct key_list_entry key_list[] = {ACTIONS(AS_TITLE_ENTRY, AS_ACTION_ENTRY)};
const size_t key_list_length = sizeof key_list / sizeof *key_list;

/* Takes the first name off a list of keys, and gives its length. */
static size_t take_key(const char **keys) {
    const size_t length = strcspn(*keys, " ");
    *keys += length + strspn(*keys + length, " ");
    return length;
}

static bool has_key(const char *keys, const char *key) {
    while (*keys) {
        const char *name = keys;
        if (take_key(&keys) == strlen(key) && strncmp(name, key, strlen(key)) == 0)
            return true;
    }
    return false;
}

struct keymap keymap_default(void) {
    struct keymap keymap;
    for (enum action_id id = ACT_NONE; id < ACT_COUNT; id++)
        keymap.keys[id] = actions[id].keys;
    return keymap;
}

enum action_id keymap_find(const struct keymap *keymap, enum context context, const char *key) {
    for (enum action_id id = ACT_NONE; id < ACT_COUNT; id++)
        if ((actions[id].contexts & context) && has_key(keymap->keys[id], key))
            return id;
    return ACT_NONE;
}

static void write_item(FILE *out, enum action_id id) {
    const struct action *action = &actions[id];
    fputs(".It Ic", out);
    for (const char *keys = action->keys; *keys;) {
        const char *name = keys;
        const int length = (int)take_key(&keys);
        fprintf(out, " \\&%.*s%s%s", length, name, *name == '\\' ? "e" : "", *keys ? " ," : "");
    }
    fprintf(out, "\n%s\n.Pq Cm %s .\n", action->help, action_name(id).text);
}

/* \& keeps a title's first word, such as "In", from being taken for a macro. */
void actions_write_roff(FILE *out) {
    for (size_t i = 0; i < key_list_length; i++) {
        if (key_list[i].title)
            fprintf(out, "%s.Ss \\&%s\n.Bl -tag -width 14n -compact\n", i ? ".El\n" : "",
                    key_list[i].title);
        else
            write_item(out, key_list[i].action);
    }
    fputs(".El\n", out);
}
