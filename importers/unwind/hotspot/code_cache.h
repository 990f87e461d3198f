/* importers/unwind/hotspot/code_cache.h: the blobs of code that a JVM has generated. What was read
 * is remembered, so that it outlasts the JVM. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_CODE_CACHE_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_CODE_CACHE_H

#include "core/base/array.h"
#include "importers/unwind/hotspot/layout.h"
#include "importers/unwind/hotspot/streams.h"

enum hotspot_blob_kind { HOTSPOT_STUB, HOTSPOT_INTERPRETER, HOTSPOT_COMPILED };

struct hotspot_blob {
    uint64_t start, end;
    uint64_t code, body;  /* its first instruction, and the first after its frame is made */
    uint64_t frame_bytes; /* with the return address; 0 if it varies */
    enum hotspot_blob_kind kind;
    char name[40];
    uint32_t identity; /* a hash of what never changes */
    int64_t checked_at;

    /* Of compiled code. */
    uint64_t method;
    struct ptop_buffer pcs, scopes, metadata;
};

enum { HOTSPOT_MOST_HEAPS = 8 };

/* Zeroed, it is empty. */
struct hotspot_code_cache {
    struct hotspot_heap {
        uint64_t start, end, segments;
        unsigned segment_bits;
    } heaps[HOTSPOT_MOST_HEAPS];
    uint32_t heap_count;
    PTOP_ARRAY(struct hotspot_blob *) blobs; /* by address, and never overlapping */
    size_t bytes;
};

bool hotspot_code_cache_holds(struct hotspot_code_cache *cache, const struct hotspot_layout *layout,
                              uint64_t address);
/* The blob that held an address at `time`. *out is NULL if there is none, and is valid until the
 * next call. */
bool hotspot_code_cache_find(struct hotspot_code_cache *cache, const struct hotspot_layout *layout,
                             uint64_t address, int64_t time, const struct hotspot_blob **out,
                             struct ptop_error *err);
void hotspot_code_cache_free(struct hotspot_code_cache *cache);

/* What compiled code was doing. For a caller, `address` is the last byte of its call. The scopes
 * are empty where that is unknown. */
void hotspot_blob_scopes(const struct hotspot_blob *blob, const struct hotspot_layout *layout,
                         uint64_t address, bool is_caller, struct hotspot_scopes *out);
/* The address of a scope's method, or 0. */
uint64_t hotspot_blob_method(const struct hotspot_blob *blob, struct hotspot_scope scope);

#endif
