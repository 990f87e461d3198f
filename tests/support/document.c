#include "tests/support/document.h"

#include <jansson.h>
#include <stdlib.h>

char *quoted(const char *text) {
    char *copy = format_text("%s", text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

char *edited(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    MUST(at);
    return format_text("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

struct ptop_profile *profile_from_json(const char *text) {
    return profile_from_bytes(quoted(text));
}

// NOLINTNEXTLINE(misc-no-recursion): test documents are shallow
static void reverse_keys(json_t *value) {
    const char *key, *keys[64];
    size_t index, count = 0;
    json_t *member;
    json_array_foreach(value, index, member) reverse_keys(member);
    json_object_foreach(value, key, member) {
        MUST(count < PTOP_COUNT(keys));
        keys[count++] = format_text("%s", key);
    }
    while (count--) {
        member = json_incref(json_object_get(value, keys[count]));
        reverse_keys(member);
        json_object_del(value, keys[count]);
        json_object_set_new(value, keys[count], member);
    }
}

char *rearranged(const char *text) {
    json_t *value = json_loads(quoted(text), 0, NULL);
    MUST(value);
    reverse_keys(value);
    struct ptop_text rest = ptop_text_of(own(json_dumps(value, JSON_INDENT(2)), free)), line;
    json_decref(value);
    struct ptop_buffer out = {0};
    while (ptop_text_split(&rest, '\n', &line))
        MUST(ptop_buffer_printf(&out, &test_error, "%.*s\r\n", (int)line.len, line.at));
    return own(out.at, free);
}

void assert_refused(const char *text, enum ptop_code code, const char *path) {
    if (try_profile_from_bytes(quoted(text), strlen(text)))
        fail_msg("opened, but should fail at \"%s\"", path);
    assert_string_equal(test_error.path, path);
    assert_true(test_error.has_path);
    assert_int_equal(test_error.code, code);
}

void assert_every_cut_is_refused(const char *bytes, size_t size) {
    for (size_t cut = 0; cut < size; cut++)
        if (try_profile_from_bytes(bytes, cut))
            fail_msg("the first %zu of %zu bytes opened", cut, size);
}
