/* Flipping bytes seldom makes an extreme value that still parses, so these put one in. */
#include "tests/fuzz/targets.h"

static bool is_in_number(char byte) {
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
}

static void replace(struct ptop_buffer *input, size_t from, size_t to, struct ptop_text text) {
    REQUIRE(ptop_buffer_reserve(input, text.len, &fuzz_error));
    memmove(input->at + from + text.len, input->at + to, input->len - to);
    memcpy(input->at + from, text.at, text.len);
    input->len += from + text.len - to;
}

bool mutate_value(struct ptop_buffer *input, struct random *random) {
    static const char values[] =
        "0 0 1 1 2 3 4 5 7 -1 -2 0.5 -0.0 255 65535 65536 2147483648 4294967295 4294967296 "
        "9007199254740991 9223372036854 -9223372036854 9223372036854775 -9223372036854775 "
        "9223372036854775807 -9223372036854775808 18446744073709551615 ffffffffffffffff "
        "1e15 1e300 1e308 -1e308 1e-320 1e999 null null true [] {} \"\" \"1\"";
    TRY(input->len);
    size_t from = random_below(random, (uint32_t)input->len);
    while (from < input->len && !is_in_number(input->at[from]))
        from++;
    TRY(from < input->len);
    size_t to = from;
    while (from && is_in_number(input->at[from - 1]))
        from--;
    while (to < input->len && is_in_number(input->at[to]))
        to++;

    uint32_t count = 0;
    struct ptop_text rest = ptop_text_of(values), value, chosen = rest;
    while (ptop_text_split(&rest, ' ', &value))
        if (one_in(random, ++count))
            chosen = value;
    replace(input, from, to, chosen);
    return true;
}

uint64_t extreme_bits(struct random *random) {
    static const uint64_t extremes[] = {
        0,
        UINT32_MAX,
        UINT64_C(1) << 53,
        INT64_MAX / 1000,
        INT64_MAX,
        UINT64_C(0x7FEFFFFFFFFFFFFF), /* the largest double */
        UINT64_C(0x7FF0000000000000), /* infinity */
        UINT64_C(0xFFEFFFFFFFFFFFFF),
    };
    return (one_in(random, 2) ? 0 : RANDOM_ITEM(random, extremes)) + random_below(random, 6) - 1;
}

bool mutate_word(struct ptop_buffer *input, struct random *random) {
    const uint64_t word = extreme_bits(random);
    const size_t size = one_in(random, 2) ? sizeof(uint32_t) : sizeof word;
    TRY(input->len >= size);
    memcpy(input->at + size * random_below(random, (uint32_t)(input->len / size)), &word, size);
    return true;
}
