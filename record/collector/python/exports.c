#include "record/collector/python/exports.h"

#include <elf.h>
#include <errno.h>
#include <sys/uio.h>

#include "core/base/array.h"
#include "importers/unwind/proc_maps.h"

enum { MOST_SEGMENTS = 32, MOST_DYNAMIC_ENTRIES = 128, LONGEST_CHAIN = 64 };

static size_t read_process(int32_t pid, void *to, uint64_t from, size_t bytes) {
    const struct iovec local = {to, bytes}, remote = {(void *)(uintptr_t)from, bytes};
    const ssize_t got = process_vm_readv(pid, &local, 1, &remote, 1, 0);
    return got > 0 ? (size_t)got : 0;
}

static size_t read_by_pid(void *pid, void *to, uint64_t from, size_t bytes) {
    return read_process((int32_t)(intptr_t)pid, to, from, bytes);
}

struct ptop_python_memory ptop_memory_of(int32_t pid) {
    return (struct ptop_python_memory){read_by_pid, (void *)(intptr_t)pid};
}

#define READ(pid, object, address) \
    (read_process(pid, &(object), address, sizeof(object)) == sizeof(object))

/* The dynamic symbols of one loaded file. */
struct exports {
    int32_t pid;
    uint64_t bias, hashes, symbols, names;
};

static bool open_exports(int32_t pid, uint64_t start, struct exports *out) {
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES];
    uint64_t dynamic = 0;
    *out = (struct exports){.pid = pid};
    TRY(READ(pid, header, start) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
        header.e_ident[EI_CLASS] == ELFCLASS64 && READ(pid, segments, start + header.e_phoff));
    for (size_t i = 0; i < PTOP_MIN(header.e_phnum, MOST_SEGMENTS); i++) {
        if (segments[i].p_type == PT_LOAD && segments[i].p_offset == 0)
            out->bias = start - segments[i].p_vaddr;
        else if (segments[i].p_type == PT_DYNAMIC)
            dynamic = segments[i].p_vaddr;
    }
    const size_t count =
        dynamic ? read_process(pid, entries, out->bias + dynamic, sizeof entries) / sizeof *entries
                : 0;
    for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++) {
        /* glibc adds the bias to these in place, and musl does not. */
        const uint64_t stored = entries[i].d_un.d_ptr;
        const uint64_t address = stored < start ? stored + out->bias : stored;
        out->hashes = entries[i].d_tag == DT_GNU_HASH ? address : out->hashes;
        out->symbols = entries[i].d_tag == DT_SYMTAB ? address : out->symbols;
        out->names = entries[i].d_tag == DT_STRTAB ? address : out->names;
    }
    return out->hashes && out->symbols && out->names;
}

static bool is_named(const struct exports *exports, const Elf64_Sym *symbol, const char *name) {
    char spelling[32];
    const size_t bytes = strlen(name) + 1;
    return read_process(exports->pid, spelling, exports->names + symbol->st_name, bytes) == bytes &&
           memcmp(spelling, name, bytes) == 0;
}

/* Through the GNU hash table: a header, a Bloom filter, the buckets, and a hash for each symbol.
 * Returns 0 if the file does not define it. */
static uint64_t look_up(const struct exports *exports, const char *name) {
    struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    } table;
    uint32_t hash = 5381, index, stored = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    if (!READ(exports->pid, table, exports->hashes) || table.bucket_count == 0)
        return 0;
    const uint64_t buckets = exports->hashes + sizeof table + 8 * (uint64_t)table.filter_words,
                   hashes = buckets + 4 * (uint64_t)table.bucket_count;
    if (!READ(exports->pid, index, buckets + 4 * (uint64_t)(hash % table.bucket_count)) ||
        index < table.first_symbol)
        return 0;
    /* The lowest bit marks the end of a bucket. */
    for (uint64_t i = index; stored % 2 == 0 && i < (uint64_t)index + LONGEST_CHAIN; i++) {
        Elf64_Sym symbol;
        if (!READ(exports->pid, stored, hashes + 4 * (i - table.first_symbol)))
            break;
        if (stored / 2 == hash / 2 &&
            READ(exports->pid, symbol, exports->symbols + i * sizeof symbol) &&
            symbol.st_shndx != SHN_UNDEF && is_named(exports, &symbol, name))
            return exports->bias + symbol.st_value;
    }
    return 0;
}

/* The first definition counts, as it does for the loader, and the program is mapped first. */
static void add_symbols(const struct exports *exports, struct ptop_python_symbols *symbols) {
#define AS_LOOK_UP(name) \
    symbols->name##_at = symbols->name##_at ? symbols->name##_at : look_up(exports, #name);
    PTOP_PYTHON_SYMBOLS(AS_LOOK_UP)
}

bool ptop_find_python(int32_t pid, struct ptop_python *out) {
    struct ptop_python_symbols symbols = {0};
    struct ptop_buffer maps = {0};
    struct ptop_mapping mapping;
    bool is_first = true, is_hidden = false;
    (void)ptop_maps_read(pid, &maps, &(struct ptop_error){0});
    for (struct ptop_text rest = ptop_buffer_text(&maps); ptop_maps_next(&rest, &mapping);) {
        const char *slash = memrchr(mapping.path.at, '/', mapping.path.len);
        if (!slash || mapping.offset != 0)
            continue;
        struct ptop_text name = {slash + 1,
                                 mapping.path.len - (size_t)(slash + 1 - mapping.path.at)};
        ptop_text_strip_prefix(&name, "lib");
        const bool seems_python = ptop_text_strip_prefix(&name, "python");
        struct exports exports;
        errno = 0;
        if ((is_first || seems_python) && open_exports(pid, mapping.start, &exports))
            add_symbols(&exports, &symbols);
        is_hidden |= seems_python && (errno == EPERM || errno == ENOSYS);
        is_first = false;
    }
    ptop_buffer_free(&maps);
    ptop_python_identify(ptop_memory_of(pid), &symbols, out);
    return !is_hidden;
}
