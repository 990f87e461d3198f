#include "tui/text/safe.h"

#include <inttypes.h>
#include <langinfo.h>
#include <unistd.h>
#include <wchar.h>

#include "core/base/printable.h"
#include "core/base/utf8.h"

struct glyph {
    char bytes[16];
    size_t len, width;
};

static bool is_within(uint32_t value, uint32_t first, uint32_t last) {
    return value >= first && value <= last;
}

bool safe_is_printable(uint32_t code_point) {
    return ptop_is_printable(code_point);
}

/* Such a terminal may take the later bytes of a character for C1 controls. */
static bool is_legacy_terminal(FILE *out) {
    return strcmp(nl_langinfo(CODESET), "UTF-8") != 0 && isatty(fileno(out));
}

static struct glyph take_glyph(FILE *out, struct ptop_text *text) {
    const uint32_t code_point = ptop_utf8_take(text);
    struct glyph glyph = {.width = 1};
    if (safe_is_printable(code_point) && (code_point < 0x80 || !is_legacy_terminal(out))) {
        glyph.len = ptop_utf8_encode(code_point, glyph.bytes);
        const int width = wcwidth((wchar_t)code_point);
        if (width >= 0)
            glyph.width = (size_t)width;
        return glyph;
    }
    const bool is_raw = ptop_is_raw_byte(code_point);
    const bool is_byte = is_raw || code_point < 0x80, is_basic = code_point <= 0xFFFF;
    const char letter = (char)(is_byte ? 'x' : is_basic ? 'u' : 'U');
    const int digits = is_byte ? 2 : is_basic ? 4 : 8;
    glyph.len = glyph.width =
        (size_t)snprintf(glyph.bytes, sizeof glyph.bytes, "\\%c%0*" PRIx32, letter, digits,
                         is_raw ? (uint8_t)code_point : code_point);
    return glyph;
}

static struct ptop_text take_plain_ascii(struct ptop_text *text) {
    size_t len = 0;
    while (len < text->len && is_within((uint8_t)text->at[len], ' ', '~'))
        len++;
    const struct ptop_text run = ptop_text_slice(*text, 0, len);
    *text = ptop_text_slice(*text, len, text->len);
    return run;
}

void safe_print(FILE *out, struct ptop_text text) {
    while (text.len > 0) {
        const struct ptop_text run = take_plain_ascii(&text);
        fwrite(run.at, 1, run.len, out);
        if (text.len > 0) {
            const struct glyph glyph = take_glyph(out, &text);
            fwrite(glyph.bytes, 1, glyph.len, out);
        }
    }
}

size_t safe_width(FILE *out, struct ptop_text text) {
    size_t width = 0;
    while (text.len > 0) {
        width += take_plain_ascii(&text).len;
        if (text.len > 0)
            width += take_glyph(out, &text).width;
    }
    return width;
}

size_t safe_print_within(FILE *out, struct ptop_text text, size_t columns) {
    static const char gap[] = "...";
    size_t rest_width = safe_width(out, text);
    if (rest_width <= columns) {
        safe_print(out, text);
        return rest_width;
    }
    const size_t gap_width = columns < sizeof gap - 1 ? columns : sizeof gap - 1;
    const size_t head_room = (columns - gap_width) * 2 / 3;
    size_t head_width = 0;
    bool in_head = true;
    while (head_width + gap_width + rest_width > columns) {
        const struct glyph glyph = take_glyph(out, &text);
        rest_width -= glyph.width;
        in_head = in_head && head_width + glyph.width <= head_room;
        if (in_head) {
            fwrite(glyph.bytes, 1, glyph.len, out);
            head_width += glyph.width;
        }
    }
    fwrite(gap, 1, gap_width, out);
    safe_print(out, text);
    return head_width + gap_width + rest_width;
}
