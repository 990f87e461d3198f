#include "importers/unwind/hotspot/code_cache.h"

#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/base/clock.h"
#include "core/base/hash.h"

enum {
    WORD = sizeof(uint64_t),
    INT = sizeof(int32_t),
    FREE_SEGMENT = 0xff,
    MOST_HOPS = 4096,
    LONGEST_TABLE = 4 << 20,
};

static void add_heap(struct hotspot_code_cache *cache, const struct hotspot_layout *layout,
                     uint64_t address) {
    const uint64_t memory = address + layout->at[HS_HEAP_MEMORY];
    const struct hotspot_heap heap = {
        hotspot_pointer(layout, memory, HS_SPACE_START),
        hotspot_pointer(layout, memory, HS_SPACE_END),
        hotspot_pointer(layout, address + layout->at[HS_HEAP_SEGMENTS], HS_SPACE_START),
        (unsigned)hotspot_number(layout, address + layout->at[HS_HEAP_SEGMENT_BITS], INT)};
    if (heap.start && heap.segment_bits < 32)
        cache->heaps[cache->heap_count++] = heap;
}

/* They are all made before the first code is, and never move. */
static void read_heaps(struct hotspot_code_cache *cache, const struct hotspot_layout *layout) {
    if (layout->has[HS_ONLY_HEAP]) {
        add_heap(cache, layout, hotspot_pointer(layout, 0, HS_ONLY_HEAP));
        return;
    }
    const uint64_t array = hotspot_pointer(layout, 0, HS_HEAPS);
    const uint64_t count = hotspot_number(layout, array + layout->at[HS_ARRAY_LEN], INT);
    const uint64_t heaps = hotspot_pointer(layout, array, HS_ARRAY_DATA);
    for (uint64_t i = 0; i < PTOP_MIN(count, HOTSPOT_MOST_HEAPS); i++)
        add_heap(cache, layout, hotspot_number(layout, heaps + i * WORD, WORD));
}

static const struct hotspot_heap *find_heap(struct hotspot_code_cache *cache,
                                            const struct hotspot_layout *layout, uint64_t address) {
    if (cache->heap_count == 0)
        read_heaps(cache, layout);
    for (uint32_t i = 0; i < cache->heap_count; i++)
        if (address >= cache->heaps[i].start && address < cache->heaps[i].end)
            return &cache->heaps[i];
    return NULL;
}

bool hotspot_code_cache_holds(struct hotspot_code_cache *cache, const struct hotspot_layout *layout,
                              uint64_t address) {
    return find_heap(cache, layout, address) != NULL;
}

/* Each segment has a byte that says how far to go back towards the start of its block. */
static uint64_t find_start(const struct hotspot_heap *heap, const struct hotspot_layout *layout,
                           uint64_t address) {
    uint64_t segment = (address - heap->start) >> heap->segment_bits;
    for (unsigned hops = 0; hops < MOST_HOPS; hops++) {
        uint8_t back;
        if (!hotspot_read(layout, heap->segments + segment, &back, 1) || back == FREE_SEGMENT ||
            back > segment)
            break;
        if (back == 0)
            return heap->start + (segment << heap->segment_bits) + layout->at[HS_BLOCK_BYTES];
        segment -= back;
    }
    return 0;
}

/* A blob may be shorter than this, and the last in its heap. */
static bool read_head(const struct hotspot_layout *layout, uint64_t start,
                      uint8_t head[HOTSPOT_HEAD_BYTES]) {
    memset(head, 0, HOTSPOT_HEAD_BYTES);
    return hotspot_read(layout, start, head, HOTSPOT_HEAD_BYTES) ||
           hotspot_read(layout, start, head, HOTSPOT_HEAD_BYTES / 4);
}

static uint32_t identity_of(const struct hotspot_layout *layout, const uint8_t *head,
                            enum hotspot_blob_kind kind) {
    const uint64_t parts[] = {
        hotspot_field(layout, head, HS_BLOB_NAME, WORD),
        hotspot_field(layout, head, HS_BLOB_SIZE, INT),
        kind == HOTSPOT_COMPILED ? hotspot_field(layout, head, HS_NMETHOD_ID, INT) : 0};
    return ptop_hash_bytes(parts, sizeof parts);
}

static bool read_table(const struct hotspot_layout *layout, uint64_t start, uint64_t end,
                       struct ptop_buffer *out, struct ptop_error *err) {
    if (end <= start || end - start > LONGEST_TABLE)
        return true;
    TRY(ptop_buffer_reserve(out, end - start, err));
    out->len = hotspot_read(layout, start, out->at, end - start) ? end - start : 0;
    return true;
}

/* They followed the code until Java 23 moved two of them out, and Java 25 the third. */
static bool read_tables(const struct hotspot_layout *layout, const uint8_t *head,
                        struct hotspot_blob *blob, struct ptop_error *err) {
#define OFFSET(field) hotspot_field(layout, head, HS_##field, INT)
#define ADDRESS(field) hotspot_field(layout, head, HS_##field, WORD)
    if (!layout->has[HS_NMETHOD_IMMUTABLE]) {
        const uint64_t pcs = blob->start + OFFSET(NMETHOD_PCS);
        const uint64_t scopes = layout->has[HS_NMETHOD_SCOPES_ADDRESS]
                                    ? ADDRESS(NMETHOD_SCOPES_ADDRESS)
                                    : blob->start + OFFSET(NMETHOD_SCOPES_OFFSET);
        return read_table(layout, blob->start + OFFSET(NMETHOD_METADATA), scopes, &blob->metadata,
                          err) &&
               read_table(layout, scopes, pcs, &blob->scopes, err) &&
               read_table(layout, pcs, blob->start + OFFSET(NMETHOD_DEPENDENCIES), &blob->pcs, err);
    }
    const uint64_t tables = ADDRESS(NMETHOD_IMMUTABLE), mutable = ADDRESS(BLOB_MUTABLE);
    const uint64_t scopes = tables + OFFSET(NMETHOD_SCOPES_OFFSET);
    const uint64_t metadata = mutable ? mutable + OFFSET(BLOB_RELOCATION_BYTES)
                                      : blob->start + OFFSET(BLOB_DATA) +
                                            hotspot_field(layout, head, HS_NMETHOD_METADATA, 2);
    return read_table(layout, metadata, mutable ? mutable + OFFSET(BLOB_MUTABLE_BYTES) : blob->end,
                      &blob->metadata, err) &&
           read_table(layout, scopes, tables + OFFSET(NMETHOD_IMMUTABLE_BYTES), &blob->scopes,
                      err) &&
           read_table(layout, tables + OFFSET(NMETHOD_PCS), scopes, &blob->pcs, err);
}

static bool describe(const struct hotspot_layout *layout, const uint8_t *head,
                     struct hotspot_blob *blob, struct ptop_error *err) {
    hotspot_string(layout, ADDRESS(BLOB_NAME), blob->name, sizeof blob->name);
    blob->kind = strcmp(blob->name, "Interpreter") == 0 ? HOTSPOT_INTERPRETER
                 : strcmp(blob->name, "nmethod") == 0 || strcmp(blob->name, "native nmethod") == 0
                     ? HOTSPOT_COMPILED
                     : HOTSPOT_STUB;
    blob->identity = identity_of(layout, head, blob->kind);
    blob->code = layout->has[HS_BLOB_CODE_ADDRESS] ? ADDRESS(BLOB_CODE_ADDRESS)
                                                   : blob->start + OFFSET(BLOB_CODE_OFFSET);
    /* It has 16 bits in later versions, and is -1 for code that never makes a frame. */
    blob->body = blob->code + hotspot_field(layout, head, HS_BLOB_FRAME_COMPLETE, 2);
    blob->frame_bytes = (uint64_t)PTOP_MAX((int32_t)OFFSET(BLOB_FRAME_WORDS), 0) * WORD;
    if (blob->kind != HOTSPOT_COMPILED)
        return true;
    blob->method = ADDRESS(NMETHOD_METHOD);
    return read_tables(layout, head, blob, err);
}

static size_t size_of(const struct hotspot_blob *blob) {
    return sizeof *blob + blob->pcs.cap + blob->scopes.cap + blob->metadata.cap;
}

static void free_blob(struct hotspot_blob *blob) {
    ptop_buffer_free(&blob->pcs);
    ptop_buffer_free(&blob->scopes);
    ptop_buffer_free(&blob->metadata);
    free(blob);
}

static uint32_t count_before(const struct hotspot_code_cache *cache, uint64_t address) {
    uint32_t count;
    PTOP_BISECT(count, cache->blobs.len, cache->blobs.at[count]->end <= address);
    return count;
}

/* In the place of those that it overlaps. The list has room. */
static void insert(struct hotspot_code_cache *cache, struct hotspot_blob *blob) {
    struct hotspot_blob **blobs = cache->blobs.at;
    const uint32_t first = count_before(cache, blob->start);
    uint32_t after = first;
    for (; after < cache->blobs.len && blobs[after]->start < blob->end; after++) {
        cache->bytes -= size_of(blobs[after]);
        free_blob(blobs[after]);
    }
    memmove(blobs + first + 1, blobs + after,
            (cache->blobs.len - after) * sizeof(struct hotspot_blob *));
    cache->blobs.len += first + 1 - after;
    blobs[first] = blob;
    cache->bytes += size_of(blob);
}

bool hotspot_code_cache_find(struct hotspot_code_cache *cache, const struct hotspot_layout *layout,
                             uint64_t address, int64_t time, const struct hotspot_blob **out,
                             struct ptop_error *err) {
    const uint32_t row = count_before(cache, address);
    struct hotspot_blob *blob = row < cache->blobs.len && cache->blobs.at[row]->start <= address
                                    ? cache->blobs.at[row]
                                    : NULL;
    *out = blob;
    if (blob && (time < blob->checked_at || blob->kind == HOTSPOT_INTERPRETER))
        return true;
    /* What was known stays if the code has been freed since, or the JVM has ended. */
    const int64_t now = ptop_now();
    if (blob)
        blob->checked_at = now;
    const struct hotspot_heap *heap = find_heap(cache, layout, address);
    const uint64_t start = heap ? find_start(heap, layout, address) : 0;
    uint8_t head[HOTSPOT_HEAD_BYTES];
    if (!start || !read_head(layout, start, head) ||
        (blob && blob->start == start && blob->identity == identity_of(layout, head, blob->kind)))
        return true;
    const uint64_t end = start + OFFSET(BLOB_SIZE);
    const uint64_t is_used = start - layout->at[HS_BLOCK_BYTES] + layout->at[HS_BLOCK_IS_USED];
    if (address < start || address >= end || end > heap->end || !hotspot_number(layout, is_used, 1))
        return true;

    TRY(PTOP_RESERVE(&cache->blobs, (size_t)cache->blobs.len + 1, err) && PTOP_NEW(blob, 1, err));
    *blob = (struct hotspot_blob){.start = start, .end = end, .checked_at = now};
    const bool ok = describe(layout, head, blob, err);
    insert(cache, blob);
    *out = blob;
    return ok;
}

void hotspot_code_cache_free(struct hotspot_code_cache *cache) {
    for (uint32_t i = 0; i < cache->blobs.len; i++)
        free_blob(cache->blobs.at[i]);
    free(cache->blobs.at);
    *cache = (struct hotspot_code_cache){0};
}

static int32_t pc_field(const struct hotspot_blob *blob, const struct hotspot_layout *layout,
                        uint32_t row, enum hotspot_field field) {
    int32_t value = 0;
    const uint64_t at = row * layout->at[HS_PC_BYTES] + layout->at[field];
    if (at < blob->pcs.len && blob->pcs.len - at >= sizeof value)
        memcpy(&value, blob->pcs.at + at, sizeof value);
    return value;
}

uint64_t hotspot_blob_method(const struct hotspot_blob *blob, struct hotspot_scope scope) {
    uint64_t method = 0;
    if (scope.method >= 1 && scope.method <= blob->metadata.len / WORD)
        memcpy(&method, blob->metadata.at + (size_t)(scope.method - 1) * WORD, WORD);
    return method;
}

static void scopes_of_row(const struct hotspot_blob *blob, const struct hotspot_layout *layout,
                          uint32_t row, struct hotspot_scopes *out) {
    hotspot_scopes_at(ptop_buffer_text(&blob->scopes), layout->release,
                      (uint32_t)pc_field(blob, layout, row, HS_PC_SCOPE), out);
    if (out->len && hotspot_blob_method(blob, out->at[out->len - 1]) != blob->method)
        out->len = 0;
}

/* A loop ends with "test %eax, (%REGISTER)", at which the JVM can stop the thread. */
static bool is_end_of_loop(const struct hotspot_layout *layout, uint64_t address) {
    enum { TEST = 0x85, HIGH_REGISTER = 0x41 };
    uint8_t code[2];
    return hotspot_read(layout, address, code, sizeof code) &&
           code[code[0] == HIGH_REGISTER] == TEST;
}

/* Drops the inlined methods that had not been entered at `before`. */
static void keep_shared_scopes(struct hotspot_scopes *scopes, const struct hotspot_scopes *before) {
    uint32_t shared = PTOP_MIN(scopes->len, 1);
    while (shared < PTOP_MIN(scopes->len, before->len) &&
           scopes->at[scopes->len - 1 - shared].method ==
               before->at[before->len - 1 - shared].method)
        shared++;
    memmove(scopes->at, scopes->at + scopes->len - shared, shared * sizeof *scopes->at);
    scopes->len = shared;
}

/* Each row describes the instructions that end at its offset. */
void hotspot_blob_scopes(const struct hotspot_blob *blob, const struct hotspot_layout *layout,
                         uint64_t address, bool is_caller, struct hotspot_scopes *out) {
    const int64_t offset = (int64_t)(address - blob->code);
    uint32_t row;
    PTOP_BISECT(row, (uint32_t)(blob->pcs.len / layout->at[HS_PC_BYTES]),
                pc_field(blob, layout, row, HS_PC_OFFSET) <= offset);
    const int32_t end = pc_field(blob, layout, row, HS_PC_OFFSET);
    /* A call of a small helper, as for a division, has no row of its own. */
    const bool is_exact = is_caller && end == offset + 1;
    scopes_of_row(blob, layout, row, out);
    /* With few rows, the next may be a call in an inlined method that has yet to begin. */
    if (!is_exact && !layout->describes_all_pcs && out->len > 1 &&
        !is_end_of_loop(layout, blob->code + (uint64_t)end)) {
        struct hotspot_scopes before;
        scopes_of_row(blob, layout, row - 1, &before);
        keep_shared_scopes(out, &before);
    }
}
