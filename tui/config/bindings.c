#include "tui/config/bindings.h"

#include "core/base/suggest.h"
#include "core/base/utf8.h"
#include "tui/config/words.h"
#include "tui/terminal/input.h"

void bindings_init(struct bindings *bindings) {
    for (enum action_id id = ACT_NONE; id < ACT_COUNT; id++)
        snprintf(bindings->of[id].text, sizeof bindings->of[id].text, "%s", actions[id].keys);
}

static bool find_action(struct ptop_text wanted, enum action_id *out, struct ptop_error *fault) {
    struct action_name names[ACT_COUNT];
    struct ptop_suggestions nearest = {.wanted = wanted};
    for (*out = ACT_NONE + 1; *out < ACT_COUNT; ++*out) {
        names[*out] = action_name(*out);
        if (ptop_text_is(wanted, names[*out].text))
            return true;
        ptop_suggestions_consider(&nearest, ptop_text_of(names[*out].text));
    }
    (void)BAD_LINE(fault, "no action is named \"%.*s\"", PTOP_TEXT_ARG(wanted));
    ptop_suggestions_offer(&nearest, fault);
    return false;
}

static bool is_character(struct ptop_text key) {
    ptop_utf8_take(&key);
    return key.len == 0;
}

static bool check_key(enum action_id action, struct ptop_text key, struct ptop_error *fault) {
    if (action == ACT_CANCEL && ptop_text_is(key, "Ctrl-C"))
        return true;
    if (!input_can_give(key))
        return BAD_LINE(fault,
                        "\"%.*s\" is not a key that can be bound, as x, Space, PgDn, F5 and Ctrl-X "
                        "are",
                        PTOP_TEXT_ARG(key));
    if ((actions[action].contexts & IN_PROMPT) && (is_character(key) || ptop_text_is(key, "Space")))
        return BAD_LINE(fault, "%s works while a line is typed, so it cannot have the key %.*s",
                        action_name(action).text, PTOP_TEXT_ARG(key));
    return true;
}

static bool holds(struct ptop_text keys, struct ptop_text wanted) {
    for (struct ptop_text key; words_take(&keys, &key);)
        if (ptop_text_equal(key, wanted))
            return true;
    return false;
}

/* False when there is no room. */
static bool append(struct key_names *names, struct ptop_text key) {
    const size_t used = strlen(names->text), room = sizeof names->text - used;
    const int added =
        snprintf(names->text + used, room, "%s%.*s", used ? " " : "", PTOP_TEXT_ARG(key));
    return (size_t)added < room;
}

static struct key_names without(const struct key_names *names, struct ptop_text taken) {
    struct key_names kept = {""};
    struct ptop_text rest = ptop_text_of(names->text);
    for (struct ptop_text key; words_take(&rest, &key);)
        if (!holds(taken, key))
            append(&kept, key);
    return kept;
}

static bool read_keys(enum action_id action, struct ptop_text keys, struct key_names *out,
                      struct ptop_error *fault) {
    struct ptop_text rest = keys, key;
    if (!words_take(&rest, &key))
        return BAD_LINE(fault, "name the keys of %s, or write none", action_name(action).text);
    if (ptop_text_is(key, "none") && !words_take(&rest, &key))
        return true;
    while (words_take(&keys, &key)) {
        TRY(check_key(action, key, fault));
        if (!holds(ptop_text_of(out->text), key) && !append(out, key))
            return BAD_LINE(fault, "%s has too many keys", action_name(action).text);
    }
    return true;
}

bool bindings_set(struct bindings *bindings, struct ptop_text action, struct ptop_text keys,
                  struct ptop_error *fault) {
    enum action_id id;
    struct key_names names = {""};
    TRY(find_action(action, &id, fault) && read_keys(id, keys, &names, fault));
    for (enum action_id other = ACT_NONE; other < ACT_COUNT; other++)
        if (actions[other].contexts & actions[id].contexts)
            bindings->of[other] = without(&bindings->of[other], ptop_text_of(names.text));
    bindings->of[id] = names;
    return true;
}

struct keymap bindings_keymap(const struct bindings *bindings) {
    struct keymap keymap;
    for (enum action_id id = ACT_NONE; id < ACT_COUNT; id++)
        keymap.keys[id] = bindings->of[id].text;
    return keymap;
}
