#include "importers/encoding/count.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "importers/encoding/lines.h"

enum { LONGEST_COUNT = 400, LARGEST_EXPONENT = 999, GROUP_DIGITS = 3 };
/* Leaves room to add up and square any number of counts. */
#define LARGEST_COUNT 1e100

static struct ptop_text take_digits(struct ptop_text *text) {
    const struct ptop_text digits = {text->at, ptop_count_digits(*text)};
    *text = ptop_text_slice(*text, digits.len, text->len);
    return digits;
}

static int take_sign(struct ptop_text *text) {
    return ptop_text_strip_prefix(text, "+") || !ptop_text_strip_prefix(text, "-") ? 1 : -1;
}

static bool parse_real(struct ptop_text word, struct ptop_count *out) {
    TRY(word.len <= LONGEST_COUNT);
    const int sign = take_sign(&word);
    const struct ptop_text whole = take_digits(&word);
    const bool has_comma = ptop_text_strip_prefix(&word, ",");
    const bool has_point = has_comma || ptop_text_strip_prefix(&word, ".");
    const struct ptop_text fraction = take_digits(&word);
    TRY(has_point ? fraction.len : whole.len);
    int exponent = 0;
    if (word.len) {
        TRY(ptop_text_strip_prefix(&word, "e") || ptop_text_strip_prefix(&word, "E"));
        const int direction = take_sign(&word);
        uint64_t size;
        TRY(ptop_text_to_u64(word, &size) && size <= LARGEST_EXPONENT);
        exponent = direction * (int)size;
    }
    /* strtod gets no decimal point, so the locale's cannot matter. */
    char text[LONGEST_COUNT + 16];
    snprintf(text, sizeof text, "%.*s%.*se%d", (int)whole.len, whole.at, (int)fraction.len,
             fraction.at, exponent - (int)fraction.len);
    out->value = sign * strtod(text, NULL);
    const bool could_group = fraction.len == GROUP_DIGITS && whole.len &&
                             whole.len <= GROUP_DIGITS && whole.at[0] != '0';
    out->comma = !has_comma    ? PTOP_NO_COMMA
                 : could_group ? PTOP_DOUBTFUL_COMMA
                               : PTOP_DECIMAL_COMMA;
    return fabs(out->value) <= LARGEST_COUNT;
}

bool ptop_take_count(struct ptop_text *line, struct ptop_count *out) {
    struct ptop_text rest = *line;
    const struct ptop_text word = ptop_take_last_word(&rest);
    uint64_t whole;
    if (ptop_text_to_u64(word, &whole))
        *out = (struct ptop_count){(double)whole, PTOP_NO_COMMA};
    else
        TRY(parse_real(word, out));
    *line = rest;
    return true;
}
