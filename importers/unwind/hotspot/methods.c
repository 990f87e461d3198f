#include "importers/unwind/hotspot/methods.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "importers/symbols/jit_names.h"

enum {
    LONGEST_SYMBOL = 1024,
    LONGEST_LINE_TABLE = 256 << 10,
    HAS_LINE_TABLE = 1,
    WORD = sizeof(uint64_t),
    /* An address changes its method only after a class was unloaded, which is rare and slow. */
    TRUSTED_FOR = 500 * PTOP_NS_PER_MS,
};

/* The part of a method that holds its bytecodes. */
struct body {
    uint64_t address, pool;
    uint32_t name, code_bytes, words, flags;
};

static bool read_body(const struct hotspot_layout *layout, uint64_t method, struct body *out) {
    uint8_t head[HOTSPOT_HEAD_BYTES] = {0};
    const uint64_t address = hotspot_pointer(layout, method, HS_METHOD_BODY);
    TRY(address && hotspot_read(layout, address, head, layout->at[HS_BODY_BYTES]));
    *out = (struct body){address,
                         hotspot_field(layout, head, HS_BODY_POOL, WORD),
                         (uint32_t)hotspot_field(layout, head, HS_BODY_NAME, 2),
                         (uint32_t)hotspot_field(layout, head, HS_BODY_CODE_BYTES, 2),
                         (uint32_t)hotspot_field(layout, head, HS_BODY_WORDS, 4),
                         (uint32_t)hotspot_field(layout, head, HS_BODY_FLAGS, 1)};
    return true;
}

/* Empty unless it looks like a name, since a torn stack may lead anywhere. */
static struct ptop_text read_symbol(const struct hotspot_layout *layout, uint64_t symbol,
                                    char out[LONGEST_SYMBOL]) {
    const size_t len = hotspot_number(layout, symbol + layout->at[HS_SYMBOL_LENGTH], 2);
    bool is_sound = symbol && len <= LONGEST_SYMBOL &&
                    hotspot_read(layout, symbol + layout->at[HS_SYMBOL_TEXT], out, len);
    for (size_t i = 0; is_sound && i < len; i++)
        is_sound = (uint8_t)out[i] >= ' ';
    return (struct ptop_text){out, is_sound ? len : 0};
}

static uint64_t pool_symbol(const struct hotspot_layout *layout, uint64_t pool, uint64_t index) {
    const uint64_t slot = pool + layout->at[HS_POOL_BYTES] + index * WORD;
    return index ? hotspot_number(layout, slot, WORD) & ~UINT64_C(1) : 0;
}

static bool read_names(const struct hotspot_layout *layout, const struct body *body,
                       struct hotspot_method *out, struct ptop_error *err) {
    char texts[3][LONGEST_SYMBOL];
    const uint64_t holder = hotspot_pointer(layout, body->pool, HS_POOL_CLASS);
    const uint64_t source = layout->has[HS_POOL_SOURCE]    ? body->pool + layout->at[HS_POOL_SOURCE]
                            : layout->has[HS_CLASS_SOURCE] ? holder + layout->at[HS_CLASS_SOURCE]
                                                           : 0;
    const struct ptop_text class =
        read_symbol(layout, hotspot_pointer(layout, holder, HS_CLASS_NAME), texts[0]);
    const struct ptop_text method =
        read_symbol(layout, pool_symbol(layout, body->pool, body->name), texts[1]);
    const struct ptop_text file = read_symbol(
        layout, pool_symbol(layout, body->pool, hotspot_number(layout, source, 2)), texts[2]);
    if (!class.len || !method.len)
        return true;
    /* A class file names only its source's last part, which by custom lies in its package. */
    const char *slash = memrchr(class.at, '/', class.len);
    const size_t folder = slash ? (size_t)(slash + 1 - class.at) : 0;
    struct ptop_buffer name = {0}, path = {0};
    const bool ok =
        ptop_java_name(class, method, &name, err) &&
        ptop_buffer_append(&path, ptop_text_slice(class, 0, file.len ? folder : 0), err) &&
        ptop_buffer_append(&path, file, err);
    out->name = name.at;
    out->file = path.at;
    return ok;
}

static bool read_line_table(const struct hotspot_layout *layout, const struct body *body,
                            struct hotspot_method *out, struct ptop_error *err) {
    const uint64_t start = out->bytecodes + body->code_bytes;
    const uint64_t end = body->address + (uint64_t)body->words * WORD;
    if (!(body->flags & HAS_LINE_TABLE) || end <= start)
        return true;
    const size_t bytes = PTOP_MIN(end - start, LONGEST_LINE_TABLE);
    TRY(ptop_buffer_reserve(&out->line_table, bytes, err));
    out->line_table.len = hotspot_read(layout, start, out->line_table.at, bytes) ? bytes : 0;
    return true;
}

static void free_method(struct hotspot_method *method) {
    free(method->name);
    free(method->file);
    ptop_buffer_free(&method->line_table);
}

/* What was known stays if nothing can be read, as after the JVM's end. */
static bool refresh(struct hotspot_methods *methods, const struct hotspot_layout *layout,
                    uint64_t address, struct hotspot_method *method, struct ptop_error *err) {
    struct body body;
    method->checked_at = ptop_now();
    if (!read_body(layout, address, &body))
        return true;
    struct hotspot_method fresh = {body.address + layout->at[HS_BODY_BYTES], body.code_bytes,
                                   ptop_hash_bytes(&body, sizeof body),
                                   .checked_at = method->checked_at};
    if (method->name && method->identity == fresh.identity)
        return true;
    const bool ok = read_names(layout, &body, &fresh, err) &&
                    (!fresh.name || read_line_table(layout, &body, &fresh, err));
    free_method(method);
    *method = fresh;
    methods->bytes += fresh.line_table.cap + (fresh.name ? 2 * strlen(fresh.name) : 0);
    return ok;
}

bool hotspot_methods_find(struct hotspot_methods *methods, const struct hotspot_layout *layout,
                          uint64_t address, int64_t time, struct hotspot_method **out,
                          struct ptop_error *err) {
    *out = NULL;
    if (address == 0 || address % WORD != 0)
        return true;
    uint32_t *row = ptop_map_slot(&methods->by_address, address, err);
    TRY(row);
    if (!*row) {
        TRY(PTOP_PUSH(&methods->all, err, (struct hotspot_method){.checked_at = INT64_MIN}));
        *row = methods->all.len;
        methods->bytes += sizeof **out;
    }
    struct hotspot_method *method = &methods->all.at[*row - 1];
    TRY(time < method->checked_at + (method->name ? TRUSTED_FOR : 0) ||
        refresh(methods, layout, address, method, err));
    *out = method->name ? method : NULL;
    return true;
}

void hotspot_methods_free(struct hotspot_methods *methods) {
    for (uint32_t i = 0; i < methods->all.len; i++)
        free_method(&methods->all.at[i]);
    free(methods->all.at);
    ptop_map_free(&methods->by_address);
    *methods = (struct hotspot_methods){0};
}
