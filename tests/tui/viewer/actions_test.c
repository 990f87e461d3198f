#include <stdlib.h>

#include "tests/support/process.h"
#include "tui/viewer/actions.h"

static void no_key_is_bound_twice_in_a_context(void **state) {
    const struct keymap keymap = keymap_default();
    for (enum action_id id = ACT_NONE + 1; id < ACT_COUNT; id++) {
        struct ptop_text keys = ptop_text_of(actions[id].keys);
        assert_true(keys.len && actions[id].contexts);
        for (struct ptop_text key; ptop_text_split(&keys, ' ', &key);)
            for (unsigned context = 1; context; context <<= 1)
                if (actions[id].contexts & context)
                    assert_int_equal(
                        keymap_find(&keymap, context, format_text("%.*s", PTOP_TEXT_ARG(key))), id);
    }
}

static void a_key_can_be_bound_anew(void **state) {
    struct keymap keymap = keymap_default();
    keymap.keys[ACT_INVERT] = "F5 !";
    assert_int_equal(keymap_find(&keymap, IN_TREE, "F5"), ACT_INVERT);
    assert_int_equal(keymap_find(&keymap, IN_TREE, "i"), ACT_NONE);
    assert_int_equal(keymap_find(&keymap, IN_INFO, "!"), ACT_NONE);
}

static void the_manual_lists_every_action(void **state) {
    char *roff;
    size_t size;
    FILE *out = open_memstream(&roff, &size);
    actions_write_roff(out);
    fclose(out);
    own(roff, free);
    for (enum action_id id = ACT_NONE + 1; id < ACT_COUNT; id++)
        assert_holds(roff, actions[id].help);
    assert_holds(roff, ".It Ic \\&Up , \\&k\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_key_is_bound_twice_in_a_context),
        TEST(a_key_can_be_bound_anew),
        TEST(the_manual_lists_every_action),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
