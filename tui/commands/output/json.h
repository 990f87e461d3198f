/* tui/commands/output/json.h: JSON written as it is produced, so that a list of any length takes
 * no memory. Each item of a list stands on one line. Write errors stay in the stream. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_JSON_H
#define PTOP_TUI_COMMANDS_OUTPUT_JSON_H

#include <stdio.h>

#include "core/base/text.h"

/* Start with {.out = stream}. */
struct emitter {
    FILE *out;
    uint32_t depth;
    uint32_t list_depth; /* of the outermost open list; 0 outside any */
    bool has_items;      /* in the innermost open container */
};

/* `key` is a literal inside an object, and NULL inside a list or at the top. */
void emit_object(struct emitter *json, const char *key);
void emit_end_object(struct emitter *json);
void emit_list(struct emitter *json, const char *key);
void emit_end_list(struct emitter *json);

void emit_string(struct emitter *json, const char *key, const char *value);
/* Leaves the key out when the value is NULL or empty. */
void emit_optional_string(struct emitter *json, const char *key, const char *value);
void emit_integer(struct emitter *json, const char *key, int64_t value);
void emit_count(struct emitter *json, const char *key, uint64_t value);
/* A value that is not finite is written as null. */
void emit_number(struct emitter *json, const char *key, double value);
void emit_bool(struct emitter *json, const char *key, bool value);
void emit_null(struct emitter *json, const char *key);

#endif
