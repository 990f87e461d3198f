#include "importers/encoding/json/window.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/array.h"

/* Small enough to stay in the processor's cache while it is scanned. */
enum { READ_BYTES = 128 * 1024 };

static void begin(struct ptop_json *json, struct ptop_text text, struct ptop_error *err) {
    /* The levels are set as they are entered; a payload's scanner should cost little to open. */
    memset(json, 0, offsetof(struct ptop_json, levels));
    json->start = json->at = text.at;
    json->end = text.at + text.len;
    json->line = 1;
    json->err = err;
}

void ptop_json_open(struct ptop_json *json, struct ptop_stream *in, struct ptop_error *err) {
    begin(json, ptop_text_of(""), err);
    json->in = in;
}

void ptop_json_open_text(struct ptop_json *json, struct ptop_text text, struct ptop_error *err) {
    begin(json, text, err);
    json->ended = true;
}

void ptop_json_close(struct ptop_json *json) {
    ptop_buffer_free(&json->window);
    ptop_buffer_free(&json->decoded);
    ptop_buffer_free(&json->long_key);
}

bool ptop_json_stop(struct ptop_json *json) {
    /* An empty window sends every fast path to a slow one, which sees the failure. */
    json->failed = json->ended = true;
    json->start = json->at = json->end = "";
    json->kept = NULL;
    return false;
}

static bool read_more(struct ptop_json *json) {
    const char *keep = json->kept ? json->kept : json->at;
    const size_t position = (size_t)(json->at - keep);
    struct ptop_buffer *window = &json->window;
    window->len = (size_t)(json->end - keep);
    if (window->len > PTOP_JSON_MAX_TOKEN)
        return ptop_json_over_limit(json, "at most 256 MiB in one string or marker payload",
                                    "a value is too long");
    if (window->len && keep != window->at)
        memmove(window->at, keep, window->len);
    json->start_offset += (uint64_t)(keep - json->start);

    size_t got;
    if (!ptop_buffer_reserve(window, READ_BYTES, json->err) ||
        !json->in->read(json->in, window->at + window->len, READ_BYTES, &got, json->err))
        return ptop_json_stop(json);
    window->len += got;
    window->at[window->len] = '\0';
    json->ended = got == 0;
    json->start = window->at;
    json->at = window->at + position;
    json->end = window->at + window->len;
    json->kept = json->kept ? window->at : NULL;
    return true;
}

bool ptop_json_fill(struct ptop_json *json, size_t bytes) {
    while ((size_t)(json->end - json->at) < bytes)
        TRY(!json->ended && read_more(json));
    return true;
}

char ptop_json_pass_space(struct ptop_json *json) {
    json->passed_space = true;
    size_t passed = 0;
    do {
        if (passed > PTOP_JSON_MAX_TOKEN) {
            (void)ptop_json_over_limit(json, "at most 256 MiB of white space in a row",
                                       "there is nothing but white space for too long");
            break;
        }
        const char *at = json->at;
        for (; *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'; at++)
            json->line += *at == '\n';
        passed += (size_t)(at - json->at);
        json->at = at;
    } while (json->at == json->end && ptop_json_fill(json, 1));
    return *json->at;
}

static void append_key(char *path, size_t size, const struct ptop_json_level *level) {
    size_t len = strlen(path);
    if (len + 1 < size)
        path[len++] = '/';
    for (size_t i = 0; i < level->key_len && len + 2 < size; i++) {
        char byte = level->key[i];
        if (byte == '~' || byte == '/') {
            path[len++] = '~';
            byte = byte == '~' ? '0' : '1';
        }
        path[len++] = byte;
    }
    path[len] = '\0';
}

void ptop_json_locate(const struct ptop_json *json, struct ptop_error *err) {
    err->has_path = err->has_offset = true;
    err->offset = json->start_offset + (uint64_t)(json->at - json->start);
    err->line = json->line;
    err->path[0] = '\0';
    for (uint32_t i = 0; i < PTOP_MIN(json->depth, PTOP_JSON_NAMED_LEVELS); i++) {
        const struct ptop_json_level *level = &json->levels[i];
        const size_t len = strlen(err->path);
        if (level->count && level->is_object)
            append_key(err->path, sizeof err->path, level);
        else if (level->count)
            snprintf(err->path + len, sizeof err->path - len, "/%" PRIu64, level->count - 1);
    }
}

static bool stop_here(struct ptop_json *json) {
    ptop_json_locate(json, json->err);
    return ptop_json_stop(json);
}

bool ptop_json_unexpected(struct ptop_json *json, const char *wanted) {
    if (json->failed)
        return false;
    const unsigned char byte = (unsigned char)*json->at;
    const char *hint = "Save or export the capture again.";
    json->is_cut_short = json->at == json->end;
    if (json->is_cut_short)
        ptop_error_set(json->err, PTOP_E_JSON, "a whole JSON document",
                       "The file was cut short; copy, download or save it again.",
                       "the JSON ends too early, where %s should be", wanted);
    else if (byte > ' ' && byte < 0x7F)
        ptop_error_set(json->err, PTOP_E_JSON, "valid JSON", hint,
                       "the JSON has '%c' where %s should be", byte, wanted);
    else
        ptop_error_set(json->err, PTOP_E_JSON, "valid JSON", hint,
                       "the JSON has the byte 0x%02x where %s should be", byte, wanted);
    return stop_here(json);
}

bool ptop_json_over_limit(struct ptop_json *json, const char *expected, const char *what) {
    if (json->failed)
        return false;
    ptop_error_set(json->err, PTOP_E_LIMIT, expected,
                   "No profiler writes this; check that the file is a capture.", "%s", what);
    return stop_here(json);
}

void ptop_json_refuse(struct ptop_json *json, const char *expected, const char *format, ...) {
    if (json->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(json->err, PTOP_E_INVALID, expected, "Record or export the capture again.",
                    format, arguments);
    va_end(arguments);
    stop_here(json);
}
