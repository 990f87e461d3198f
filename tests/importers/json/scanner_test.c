/* The scanner against jansson, on generated documents and on damaged copies of them. */
#include "tests/support/fixture.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "core/utf8.h"
#include "importers/json/scanner.h"

static uint64_t seed;

static uint32_t below(uint32_t bound) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 33) % bound;
}

#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[below(PTOP_COUNT(((const char *[]){__VA_ARGS__})))]

static void put(struct ptop_buffer *out, const char *text) {
    MUST(ptop_buffer_append(out, ptop_text_of(text), &test_error));
}

static void put_digits(struct ptop_buffer *out, uint32_t most) {
    for (uint32_t count = below(most) + 1; count > 0; count--)
        put(out, (char[]){(char)('0' + below(10)), '\0'});
}

static void put_number(struct ptop_buffer *out) {
    put(out, ONE_OF("", "", "-"));
    if (below(5)) {
        put(out, ONE_OF("1", "4", "9"));
        put_digits(out, below(2) ? 4 : 22);
    } else {
        put(out, "0");
    }
    if (below(2)) {
        put(out, ".");
        put_digits(out, below(2) ? 6 : 20);
    }
    if (!below(4)) {
        put(out, ONE_OF("e", "E", "e+", "e-"));
        put_digits(out, 2);
    }
}

static void put_string(struct ptop_buffer *out) {
    put(out, "\"");
    for (uint32_t count = below(4) ? below(4) : below(30); count > 0; count--)
        put(out, ONE_OF("a", "main", "0123456789abcdef", " ", "é", "漢", "😀", "\\n", "\\\"", "\\\\",
                        "\\/", "\\u00e9", "\\uD83D\\uDE00", "\\t", "{", "]", ","));
    put(out, "\"");
}

static void put_space(struct ptop_buffer *out) {
    put(out, ONE_OF("", "", "", "", " ", "\r\n", "\n\t  "));
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded here
static void put_value(struct ptop_buffer *out, int depth) {
    const uint32_t kind = below(depth > 0 ? 7 : 4);
    put_space(out);
    if (kind == 0) {
        put(out, ONE_OF("null", "true", "false"));
    } else if (kind <= 2) {
        put_number(out);
    } else if (kind == 3) {
        put_string(out);
    } else {
        put(out, kind == 4 ? "[" : "{");
        for (uint32_t count = below(5); count > 0; count--) {
            put_space(out);
            if (kind != 4) {
                put_string(out);
                put_space(out);
                put(out, ":");
            }
            put_value(out, depth - 1);
            put(out, count > 1 ? "," : "");
        }
        put(out, kind == 4 ? "]" : "}");
    }
    put_space(out);
}

/* Gives out a few bytes at a time, so that every token meets the end of the window. */
struct trickle {
    struct ptop_stream stream;
    struct ptop_text rest;
    uint32_t most;
};

static bool trickle_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                         struct ptop_error *err) {
    struct trickle *self = (struct trickle *)stream;
    const size_t step = below(self->most) + 1;
    *got = PTOP_MIN(PTOP_MIN(capacity, step), self->rest.len);
    memcpy(into, self->rest.at, *got);
    self->rest = ptop_text_slice(self->rest, *got, self->rest.len);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the documents are shallow
static json_t *build(struct ptop_json *json) {
    struct ptop_text text;
    double number;
    bool truth;
    json_t *value;
    switch (ptop_json_peek(json)) {
    case PTOP_JSON_NUMBER:
        return ptop_json_number(json, &number) ? json_real(number) : NULL;
    case PTOP_JSON_STRING:
        return ptop_json_string(json, &text) ? json_stringn_nocheck(text.at, text.len) : NULL;
    case PTOP_JSON_BOOLEAN:
        return ptop_json_boolean(json, &truth) ? json_boolean(truth) : NULL;
    case PTOP_JSON_ARRAY:
        value = json_array();
        for (ptop_json_enter_array(json);; json_array_append_new(value, build(json))) {
            while (below(2) && ptop_json_take_numbers(json, &number, 1))
                json_array_append_new(value, isnan(number) ? json_null() : json_real(number));
            if (!ptop_json_next_item(json))
                break;
        }
        return value;
    case PTOP_JSON_OBJECT:
        value = json_object();
        for (ptop_json_enter_object(json); ptop_json_next_key(json, &text);) {
            char *key = ptop_text_copy(text, &test_error);
            json_object_set_new_nocheck(value, key, build(json));
            free(key);
        }
        return value;
    default:
        return ptop_json_skip(json) ? json_null() : NULL;
    }
}

static void assert_agreement(struct ptop_text text) {
    json_error_t error;
    json_t *expected = json_loadb(
        text.at, text.len, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    /* jansson refuses these; RFC 8259 allows them, and so does the scanner. */
    if (!expected &&
        (!ptop_utf8_is_clean(text) || strstr(error.text, "invalid Unicode") ||
         strstr(error.text, "overflow") || strstr(error.text, "NUL byte in object key")))
        return;

    for (int skipping = 0; skipping < 2; skipping++) {
        struct trickle in = {{trickle_read}, text, below(2) ? 3 : 4000};
        struct ptop_json json;
        struct ptop_text raw;
        ptop_json_open(&json, &in.stream, &test_error);
        json_t *got = skipping ? NULL : build(&json);
        if (skipping && ptop_json_raw(&json, &raw) && expected)
            assert_true(ptop_text_equal(raw, ptop_text_trim(text)));
        const bool accepted = ptop_json_finish(&json);
        ptop_json_close(&json);
        if (accepted != (expected != NULL) || (accepted && !skipping && !json_equal(got, expected)))
            fail_msg("jansson: %s; scanner: %s\n%.*s", expected ? "valid" : error.text,
                     accepted ? "valid" : test_error.message, (int)text.len, text.at);
        assert_true(accepted || test_error.code == PTOP_E_JSON);
        json_decref(got);
    }
    json_decref(expected);
}

static void documents_read_as_jansson_reads_them(void **state) {
    for (uint64_t round = 0; round < 4000; round++) {
        struct ptop_buffer text = {0};
        seed = round;
        put_value(&text, 4);
        assert_agreement(ptop_buffer_text(&text));
        ptop_buffer_free(&text);
    }
}

static void damage_is_refused_when_jansson_refuses_it(void **state) {
    static const char bytes[] = "{}[],:\"\\ \n0159.eE+-ntfu\x01x";
    for (uint64_t round = 0; round < 20000; round++) {
        struct ptop_buffer text = {0};
        seed = round;
        put_value(&text, 3);
        const uint32_t at = below(text.len), how = below(3);
        if (how == 0)
            text.len = at;
        else if (how == 1)
            memmove(text.at + at, text.at + at + 1, text.len-- - at);
        else
            text.at[at] = bytes[below(sizeof bytes - 1)];
        assert_agreement((struct ptop_text){text.at, text.len});
        ptop_buffer_free(&text);
    }
}

static void an_error_has_its_path_line_and_offset(void **state) {
    const char *text = "{\"threads\": [\n  {},\n  {\"a/b\": 1, \"samples\": {\"time\": [1, 2,]}}]}";
    assert_null(try_profile_from_bytes(text, strlen(text)));
    assert_int_equal(test_error.code, PTOP_E_JSON);
    assert_string_equal(test_error.message, "the JSON has ']' where a value should be");
    assert_string_equal(test_error.path, "/threads/1/samples/time/2");
    assert_int_equal(test_error.line, 3);
    assert_int_equal(test_error.offset, strstr(text, ",]") + 1 - text);
}

static void nesting_and_numbers_have_limits(void **state) {
    enum { SIZE = 100000 };
    char *text = own(malloc(SIZE), free);
    memset(text, '[', SIZE);
    assert_null(try_profile_from_bytes(text, SIZE));
    assert_int_equal(test_error.code, PTOP_E_LIMIT);
    assert_int_equal(test_error.offset, PTOP_JSON_MAX_DEPTH);

    memset(text + 1, '7', SIZE - 1);
    assert_null(try_profile_from_bytes(text, SIZE));
    assert_string_equal(test_error.message, "a number is too long");
}

static void what_is_no_profile_is_told_apart(void **state) {
    static const struct {
        const char *text;
        enum ptop_code code;
    } cases[] = {{"", PTOP_E_EMPTY},
                 {" \r\n", PTOP_E_EMPTY},
                 {"{\"a\": 1}", PTOP_E_UNKNOWN_FORMAT},
                 {"[1]", PTOP_E_UNKNOWN_FORMAT},
                 {"<html>", PTOP_E_UNKNOWN_FORMAT},
                 {"{\"a\": 1", PTOP_E_JSON},
                 {"{} {}", PTOP_E_JSON}};
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_null(try_profile_from_bytes(cases[i].text, strlen(cases[i].text)));
        assert_int_equal(test_error.code, cases[i].code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(documents_read_as_jansson_reads_them),
        TEST(damage_is_refused_when_jansson_refuses_it),
        TEST(an_error_has_its_path_line_and_offset),
        TEST(nesting_and_numbers_have_limits),
        TEST(what_is_no_profile_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
