/* importers/unwind/hotspot/layout.h: the memory of a HotSpot JVM, and where its structures keep
 * their fields. The JVM exports tables of these for debuggers, so no version needs a table here.
 * The memory is untrusted, changes while it is read, and is never written. */
#ifndef PTOP_IMPORTERS_UNWIND_HOTSPOT_LAYOUT_H
#define PTOP_IMPORTERS_UNWIND_HOTSPOT_LAYOUT_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* Each has a type and a field, or several with bars between. An empty field means the size of the
 * type. The value of a static field is its address, and that of any other is its offset. */
#define HOTSPOT_REQUIRED_FIELDS(X)                                 \
    X(VERSION, "Abstract_VM_Version", "_vm_major_version")         \
    X(ARRAY_LEN, "GrowableArrayBase|GenericGrowableArray", "_len") \
    X(ARRAY_DATA, "GrowableArray<int>", "_data")                   \
    X(HEAP_MEMORY, "CodeHeap", "_memory")                          \
    X(HEAP_SEGMENTS, "CodeHeap", "_segmap")                        \
    X(HEAP_SEGMENT_BITS, "CodeHeap", "_log2_segment_size")         \
    X(SPACE_START, "VirtualSpace", "_low_boundary")                \
    X(SPACE_END, "VirtualSpace", "_high_boundary")                 \
    X(BLOCK_BYTES, "HeapBlock", "")                                \
    X(BLOCK_IS_USED, "HeapBlock::Header", "_used")                 \
    X(BLOB_NAME, "CodeBlob", "_name")                              \
    X(BLOB_SIZE, "CodeBlob", "_size")                              \
    X(BLOB_FRAME_WORDS, "CodeBlob", "_frame_size")                 \
    X(BLOB_FRAME_COMPLETE, "CodeBlob", "_frame_complete_offset")   \
    X(BLOB_DATA, "CodeBlob", "_data_offset")                       \
    X(NMETHOD_METHOD, "nmethod|CompiledMethod", "_method")         \
    X(NMETHOD_ID, "nmethod", "_compile_id")                        \
    X(NMETHOD_PCS, "nmethod", "_scopes_pcs_offset")                \
    X(PC_BYTES, "PcDesc", "")                                      \
    X(PC_OFFSET, "PcDesc", "_pc_offset")                           \
    X(PC_SCOPE, "PcDesc", "_scope_decode_offset")                  \
    X(METHOD_BODY, "Method", "_constMethod")                       \
    X(BODY_BYTES, "ConstMethod", "")                               \
    X(BODY_WORDS, "ConstMethod", "_constMethod_size")              \
    X(BODY_POOL, "ConstMethod", "_constants")                      \
    X(BODY_FLAGS, "ConstMethod", "_flags|_flags._flags")           \
    X(BODY_CODE_BYTES, "ConstMethod", "_code_size")                \
    X(BODY_NAME, "ConstMethod", "_name_index")                     \
    X(POOL_BYTES, "ConstantPool", "")                              \
    X(POOL_CLASS, "ConstantPool", "_pool_holder")                  \
    X(CLASS_NAME, "Klass", "_name")                                \
    X(SYMBOL_LENGTH, "Symbol", "_length")                          \
    X(SYMBOL_TEXT, "Symbol", "_body")

/* Only some versions have these. */
#define HOTSPOT_OPTIONAL_FIELDS(X)                                    \
    X(HEAPS, "CodeCache", "_heaps")                                   \
    X(ONLY_HEAP, "CodeCache", "_heap")                                \
    X(BLOB_CODE_ADDRESS, "CodeBlob", "_code_begin")                   \
    X(BLOB_CODE_OFFSET, "CodeBlob", "_code_offset")                   \
    X(BLOB_MUTABLE, "CodeBlob", "_mutable_data")                      \
    X(BLOB_MUTABLE_BYTES, "CodeBlob", "_mutable_data_size")           \
    X(BLOB_RELOCATION_BYTES, "CodeBlob", "_relocation_size")          \
    X(NMETHOD_METADATA, "nmethod", "_metadata_offset")                \
    X(NMETHOD_SCOPES_ADDRESS, "CompiledMethod", "_scopes_data_begin") \
    X(NMETHOD_SCOPES_OFFSET, "nmethod", "_scopes_data_offset")        \
    X(NMETHOD_DEPENDENCIES, "nmethod", "_dependencies_offset")        \
    X(NMETHOD_IMMUTABLE, "nmethod", "_immutable_data")                \
    X(NMETHOD_IMMUTABLE_BYTES, "nmethod", "_immutable_data_size")     \
    X(POOL_SOURCE, "ConstantPool", "_source_file_name_index")         \
    X(CLASS_SOURCE, "InstanceKlass", "_source_file_name_index")       \
    X(CALL_STUB_RETURN, "StubRoutines", "_call_stub_return_address")  \
    X(FLAGS, "JVMFlag|Flag", "flags")                                 \
    X(FLAG_COUNT, "JVMFlag|Flag", "numFlags")                         \
    X(FLAG_BYTES, "JVMFlag|Flag", "")                                 \
    X(FLAG_NAME, "JVMFlag|Flag", "_name")                             \
    X(FLAG_ADDRESS, "JVMFlag|Flag", "_addr")

#define HOTSPOT_AS_FIELD(id, type, field) HS_##id,
enum hotspot_field {
    HOTSPOT_REQUIRED_FIELDS(HOTSPOT_AS_FIELD) HOTSPOT_OPTIONAL_FIELDS(HOTSPOT_AS_FIELD)
        HS_FIELD_COUNT
};

struct hotspot_layout {
    int memory; /* borrowed: /proc/PID/mem */
    uint64_t at[HS_FIELD_COUNT];
    bool has[HS_FIELD_COUNT];
    uint32_t release;       /* of Java, such as 17 */
    bool describes_all_pcs; /* else compiled code has lines only where it can be stopped */
};

/* `library` is libjvm.so, loaded with that bias. False if the memory cannot be read, or the tables
 * lack something. */
bool hotspot_layout_read(struct hotspot_layout *out, int memory, Elf *library, uint64_t bias);

bool hotspot_read(const struct hotspot_layout *layout, uint64_t address, void *out, size_t bytes);
/* A number of at most 8 bytes, or 0 if it cannot be read. */
uint64_t hotspot_number(const struct hotspot_layout *layout, uint64_t address, size_t bytes);
/* A C string, cut to fit. It is empty if it cannot be read. */
void hotspot_string(const struct hotspot_layout *layout, uint64_t address, char *out, size_t size);

static inline uint64_t hotspot_pointer(const struct hotspot_layout *layout, uint64_t structure,
                                       enum hotspot_field field) {
    return hotspot_number(layout, structure + layout->at[field], sizeof(uint64_t));
}

/* A field in a copy of a structure's first bytes; 0 if it lies outside. */
enum { HOTSPOT_HEAD_BYTES = 512 };
uint64_t hotspot_field(const struct hotspot_layout *layout, const uint8_t head[HOTSPOT_HEAD_BYTES],
                       enum hotspot_field field, size_t bytes);

#endif
