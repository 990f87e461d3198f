#include "tui/commands/output/json.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/utf8.h"
#include "tui/commands/output/number.h"

static bool breaks_lines(const struct emitter *json) {
    return json->list_depth == 0 || json->list_depth == json->depth;
}

static void break_line(const struct emitter *json, uint32_t depth) {
    fprintf(json->out, "\n%*s", (int)(2 * depth), "");
}

static void begin_value(struct emitter *json, const char *key) {
    if (json->has_items)
        fputc(',', json->out);
    if (json->depth > 0 && breaks_lines(json))
        break_line(json, json->depth);
    if (key)
        fprintf(json->out, breaks_lines(json) ? "\"%s\": " : "\"%s\":", key);
    json->has_items = true;
}

static void begin_container(struct emitter *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_items = false;
}

static void end_container(struct emitter *json, char bracket) {
    if (json->has_items && breaks_lines(json))
        break_line(json, json->depth - 1);
    fputc(bracket, json->out);
    if (json->list_depth == json->depth)
        json->list_depth = 0;
    json->has_items = true;
    if (--json->depth == 0)
        fputc('\n', json->out);
}

void emit_object(struct emitter *json, const char *key) {
    begin_container(json, key, '{');
}

void emit_end_object(struct emitter *json) {
    end_container(json, '}');
}

void emit_list(struct emitter *json, const char *key) {
    begin_container(json, key, '[');
    if (json->list_depth == 0)
        json->list_depth = json->depth;
}

void emit_end_list(struct emitter *json) {
    end_container(json, ']');
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* ASCII is safe on any terminal in any locale. */
static void write_escape(FILE *out, uint32_t code_point) {
    if (code_point == '"' || code_point == '\\')
        fprintf(out, "\\%c", (char)code_point);
    else if (ptop_is_raw_byte(code_point))
        fprintf(out, "\\\\x%02x", (uint8_t)code_point); /* many parsers refuse a lone surrogate */
    else if (code_point <= 0xFFFF)
        fprintf(out, "\\u%04" PRIx32, code_point);
    else
        fprintf(out, "\\u%04" PRIx32 "\\u%04" PRIx32, 0xD800 + ((code_point - 0x10000) >> 10),
                0xDC00 + (code_point & 0x3FF));
}

void emit_string(struct emitter *json, const char *key, const char *value) {
    begin_value(json, key);
    fputc('"', json->out);
    struct ptop_text rest = ptop_text_of(value);
    while (rest.len > 0) {
        size_t plain = 0;
        while (plain < rest.len && is_plain(rest.at[plain]))
            plain++;
        fwrite(rest.at, 1, plain, json->out);
        rest = ptop_text_slice(rest, plain, rest.len);
        if (rest.len > 0)
            write_escape(json->out, ptop_utf8_take(&rest));
    }
    fputc('"', json->out);
}

void emit_optional_string(struct emitter *json, const char *key, const char *value) {
    if (value && *value)
        emit_string(json, key, value);
}

void emit_integer(struct emitter *json, const char *key, int64_t value) {
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, value);
}

void emit_count(struct emitter *json, const char *key, uint64_t value) {
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
}

void emit_number(struct emitter *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        number_print(json->out, value);
    else
        fputs("null", json->out);
}

void emit_bool(struct emitter *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void emit_null(struct emitter *json, const char *key) {
    begin_value(json, key);
    fputs("null", json->out);
}
