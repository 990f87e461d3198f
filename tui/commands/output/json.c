#include "tui/commands/output/json.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/json_text.h"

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

static void write_text(struct emitter *json, struct ptop_text text) {
    fwrite(text.at, 1, text.len, json->out);
}

void emit_string(struct emitter *json, const char *key, const char *value) {
    begin_value(json, key);
    fputc('"', json->out);
    struct ptop_json_scratch scratch;
    for (struct ptop_text rest = ptop_text_of(value); rest.len;)
        write_text(json, ptop_json_take_piece(&rest, PTOP_ESCAPE_NON_ASCII, &scratch));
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
    struct ptop_json_scratch scratch;
    write_text(json, isfinite(value) ? ptop_json_real(value, &scratch) : ptop_text_of("null"));
}

void emit_bool(struct emitter *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void emit_null(struct emitter *json, const char *key) {
    begin_value(json, key);
    fputs("null", json->out);
}
