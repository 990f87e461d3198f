#include "core/base/time.h"

#include <inttypes.h>

bool ptop_time_parse_ms(struct ptop_text text, int64_t *ns) {
    const bool negative = ptop_text_strip_prefix(&text, "-");
    struct ptop_text whole = {"", 0};
    ptop_text_split(&text, '.', &whole);
    uint64_t ms = 0;
    if ((whole.len == 0 && text.len == 0) || (whole.len && !ptop_text_to_u64(whole, &ms)) ||
        ms > INT64_MAX / PTOP_NS_PER_MS)
        return false;

    uint64_t value = ms * PTOP_NS_PER_MS, place = PTOP_NS_PER_MS;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned digit = (unsigned)(text.at[i] - '0');
        if (digit > 9)
            return false;
        value += place == 1 ? digit >= 5 : digit * (place / 10);
        place /= 10;
    }
    return !__builtin_mul_overflow(value, negative ? -1 : 1, ns);
}

bool ptop_time_append_ms(struct ptop_buffer *out, int64_t ns, struct ptop_error *err) {
    const uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
    TRY(ptop_buffer_printf(out, err, "%s%" PRIu64, ns < 0 ? "-" : "", size / PTOP_NS_PER_MS));
    uint64_t fraction = size % PTOP_NS_PER_MS;
    int digits = 6;
    for (; fraction && fraction % 10 == 0; digits--)
        fraction /= 10;
    return !fraction || ptop_buffer_printf(out, err, ".%0*" PRIu64, digits, fraction);
}
