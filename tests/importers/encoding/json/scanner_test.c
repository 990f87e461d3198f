/* The scanner against jansson, on generated documents and on damaged copies of them. */
#include "tests/support/fixture.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/utf8.h"
#include "importers/encoding/json/member_cache.h"
#include "importers/encoding/json/pattern.h"
#include "importers/encoding/json/scalar.h"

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
        put(out, ONE_OF("null", "true", "false", "[null,null,null,0,0,0,0,0,7,7,7]",
                        "[0.5,10.25,1.125,123456789.12345,7.0,0.1]",
                        "[{\"a\":1,\n\"b\":\"x\"},{\"a\":1,\n\"b\":\"x\"},{\"a\":12,\n\"b\":2}]",
                        "[[1,2.5,null],[1,2.5,null], [1, 0], [-0,2.50,null,4]]"));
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

static json_t *number_or_null(double number) {
    return isnan(number) ? json_null() : json_real(number);
}

/* With no width to fill, the cells that were written tell a row's length. */
static void take_rows(struct ptop_json *json, json_t *array) {
    enum { ROWS = 3, WIDTH = PTOP_JSON_WIDEST_ROW };
    double cells[WIDTH][ROWS], *columns[WIDTH];
    for (size_t i = 0; i < WIDTH; i++) {
        columns[i] = cells[i];
        cells[i][0] = cells[i][1] = cells[i][2] = INFINITY;
    }
    const size_t count = ptop_json_take_rows(json, NAN, columns, 0, ROWS);
    for (size_t row = 0; row < count; row++) {
        json_t *items = json_array();
        for (size_t i = 0; i < WIDTH && !isinf(cells[i][row]); i++)
            json_array_append_new(items, number_or_null(cells[i][row]));
        json_array_append_new(array, items);
    }
}

/* Shared by all objects of all documents, so that they meet many cached members, right and wrong.
 */
static struct ptop_json_member_cache member_cache;

static json_t *build(struct ptop_json *json);

static json_t *number_of(const struct ptop_json_member *member) {
    const struct ptop_json_decimal decimal = member->decimal;
    char text[PTOP_JSON_LONGEST_NUMBER + 1];
    if (member->is_plain)
        snprintf(text, sizeof text, "%s%llue-%d", decimal.is_negative ? "-" : "",
                 (unsigned long long)decimal.digits, decimal.places);
    else
        snprintf(text, sizeof text, "%.*s", (int)member->text.len, member->text.at);
    return json_real(strtod(text, NULL));
}

// NOLINTNEXTLINE(misc-no-recursion): the documents are shallow
static json_t *build_by_members(struct ptop_json *json) {
    json_t *object = json_object();
    ptop_json_enter_object(json);
    const bool with_cache = below(4);
    for (size_t place = 0;; place++) {
        struct ptop_json_member member;
        const struct ptop_json_cached_member *cached =
            with_cache ? ptop_json_next_cached_member(json, &member_cache, place) : NULL;
        if (with_cache ? !cached : !ptop_json_next_member(json, &member))
            break;
        member = with_cache ? cached->member : member;
        char *key = ptop_text_copy(member.key, &test_error);
        json_t *value = member.type >= PTOP_JSON_ARRAY ? build(json)
                        : member.type == PTOP_JSON_STRING
                            ? json_stringn_nocheck(member.text.at, member.text.len)
                        : member.type == PTOP_JSON_NUMBER ? number_of(&member)
                        : member.type == PTOP_JSON_NULL   ? json_null()
                                                          : json_boolean(json->at[-2] == 'u');
        json_object_set_new_nocheck(object, key, value);
        free(key);
    }
    return object;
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
            double numbers[16];
            const size_t count =
                ptop_json_take_numbers(json, NAN, numbers, below(2) ? below(5) : 16);
            for (size_t i = 0; i < count; i++)
                json_array_append_new(value, number_or_null(numbers[i]));
            uint32_t index;
            if (below(2) && ptop_json_take_indexes(json, 1000, &index, 1))
                json_array_append_new(value, json_real(index));
            if (below(2))
                take_rows(json, value);
            if (!ptop_json_next_item(json))
                break;
        }
        return value;
    case PTOP_JSON_OBJECT:
        if (below(2))
            return build_by_members(json);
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

/* The quick ways keep clear of the end of the input. */
static void assert_agreement_with_and_without_room(struct ptop_buffer *text) {
    assert_agreement(ptop_buffer_text(text));
    MUST(ptop_buffer_printf(text, &test_error, "%100s", ""));
    assert_agreement(ptop_buffer_text(text));
}

static void documents_read_as_jansson_reads_them(void **state) {
    for (uint64_t round = 0; round < 4000; round++) {
        struct ptop_buffer text = {0};
        seed = round;
        put_value(&text, 4);
        assert_agreement_with_and_without_room(&text);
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
        assert_agreement_with_and_without_room(&text);
        ptop_buffer_free(&text);
    }
}

static void long_numbers_round_as_strtod_rounds_them(void **state) {
    static const char *const halves[] = {"9007199254740993",     "9007199254740995",
                                         "4503599627370496.5",   "4503599627370497.5",
                                         "4503599627370496.501", "9999999999999999999",
                                         "0.999999999999999999", "1125899906842624.125"};
    seed = 1;
    for (size_t round = 0; round < 200000; round++) {
        char text[128];
        memset(text, ' ', sizeof text);
        const uint32_t len = 16 + below(5), point = 1 + below(len - 2);
        for (uint32_t i = 0; i < len; i++)
            text[i] = (char)(i == point ? '.' : '0' + (i ? below(10) : 1 + below(9)));
        if (round < PTOP_COUNT(halves))
            snprintf(text, sizeof text, "%-127s", halves[round]);
        text[sizeof text - 1] = '\0';
        struct ptop_json json;
        double number;
        ptop_json_open_text(&json, ptop_text_of(text), &test_error);
        if (!ptop_json_number(&json, &number) || number != strtod(text, NULL))
            fail_msg("%.24s is misread", text);
    }
}

static void a_column_of_times_is_read_exactly(void **state) {
    enum { COUNT = 50000 };
    static double expected[COUNT], got[COUNT];
    struct ptop_buffer text = {0};
    seed = 2;
    for (size_t i = 0; i < COUNT; i++) {
        put(&text, i ? "," : "[");
        const size_t start = text.len;
        put(&text, ONE_OF("0", "1", "9"));
        if (text.at[start] != '0' && below(4))
            put_digits(&text, 10);
        put(&text, ".");
        put_digits(&text, 7);
        expected[i] = strtod(text.at + start, NULL);
    }
    MUST(ptop_buffer_printf(&text, &test_error, "]%100s", ""));
    struct ptop_json json;
    ptop_json_open_text(&json, ptop_text_of(own(text.at, free)), &test_error);
    MUST(ptop_json_enter_array(&json));
    assert_int_equal(ptop_json_take_numbers(&json, NAN, got, COUNT), COUNT);
    assert_memory_equal(got, expected, sizeof got);
}

/* A waiting thread's rows, whose times change shape now and then, with one byte changed or none. */
static void runs_of_times_and_repeats_read_as_jansson_reads_them(void **state) {
    static const char *const frames[][2] = {{"", ""},
                                            {"[", "]"},
                                            {"[17,", ",null,0]"},
                                            {"[null,", ",0.5]"},
                                            {"[1234567890123,7,", "]"}};
    for (int round = 0; round < 3000; round++) {
        struct ptop_buffer text = {0};
        const char *const *frame = frames[below(PTOP_COUNT(frames))];
        const bool repeats = !below(4);
        double time = pow(10, below(11)) - 1;
        int places = (int)below(8);
        for (int row = 0; row < 40; row++) {
            places = below(8) ? places : (int)below(8);
            time += repeats && below(8) ? 0 : below(100000) / 1e6;
            MUST(ptop_buffer_printf(&text, &test_error, "%s%s%.*f%s", row ? "," : "[", frame[0],
                                    places, time, frame[1]));
        }
        put(&text, "]");
        if (below(2))
            text.at[below((uint32_t)text.len)] = "0019.,]e- "[below(10)];
        assert_agreement(ptop_buffer_text(&text));
        ptop_buffer_free(&text);
    }
}

static void a_pattern_takes_only_other_integers(void **state) {
    static const struct {
        const char *text;
        uint64_t first;
        bool is_taken;
    } cases[] = {
        {"{\"a\":0,\n\"text\":\"1\",\"b\":5}", 0, true},
        {" {\"a\":999999999999999,\n\"text\":\"1\",\"b\":5}", 999999999999999, true},
        {"{\"a\":1000000000000000,\n\"text\":\"1\",\"b\":5}"},
        {"{\"a\":01,\n\"text\":\"1\",\"b\":5}"},
        {"{\"a\":,\n\"text\":\"1\",\"b\":5}"},
        {"{\"a\":-1,\n\"text\":\"1\",\"b\":5}"},
        {"{\"a\":1,\n\"text\":\"1\",\"b\":5.5}"},
        {"{\"a\":1,\n\"text\":\"2\",\"b\":5}"},
        {"{\"a\":1,\n\"text\":\"1\",\"b\":5,\"c\":1}"},
        {"{\"A\":1,\n\"text\":\"1\",\"b\":5}"},
    };
    struct ptop_json_pattern pattern;
    assert_true(
        ptop_json_pattern_make(ptop_text_of("{\"a\":12,\n\"text\":\"1\",\"b\":3e2}"), &pattern));
    assert_string_equal(pattern.holes[1].key, "b");
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        uint64_t integers[PTOP_PATTERN_HOLES];
        struct ptop_json json;
        ptop_json_open_text(&json, ptop_text_of(format_text("%-200s", cases[i].text)), &test_error);
        assert_int_equal(ptop_json_take_pattern(&json, &pattern, integers), cases[i].is_taken);
        assert_int_equal(json.line, 1 + cases[i].is_taken);
        assert_int_equal(ptop_json_at_end(&json), cases[i].is_taken);
        if (cases[i].is_taken)
            assert_memory_equal(integers, ((uint64_t[]){cases[i].first, 5}), 2 * sizeof *integers);
    }
}

static void decimals_scale_exactly(void **state) {
    static const struct {
        const char *text;
        int64_t thousandths;
    } cases[] = {{"0.0005", 1},
                 {"0.00049", 0},
                 {"-1.2345", -1235},
                 {"12e-4", 1},
                 {"5e-9", 0},
                 {"1.5E+2", 150000},
                 {"9223372036854775.807", INT64_MAX}};
    static const char *const refused[] = {
        "", "-", "n/a", "1,5", "1e", "1e99", "9223372036854775.808"};
    int64_t value;
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_true(ptop_scalar_scale(ptop_text_of(cases[i].text), 3, &value));
        assert_int_equal(value, cases[i].thousandths);
    }
    for (size_t i = 0; i < PTOP_COUNT(refused); i++)
        assert_false(ptop_scalar_scale(ptop_text_of(refused[i]), 3, &value));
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
        TEST(long_numbers_round_as_strtod_rounds_them),
        TEST(a_column_of_times_is_read_exactly),
        TEST(runs_of_times_and_repeats_read_as_jansson_reads_them),
        TEST(a_pattern_takes_only_other_integers),
        TEST(decimals_scale_exactly),
        TEST(an_error_has_its_path_line_and_offset),
        TEST(nesting_and_numbers_have_limits),
        TEST(what_is_no_profile_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
