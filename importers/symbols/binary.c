#include "importers/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "core/base/path.h"
#include "importers/symbols/demangle.h"
#include "importers/symbols/dwarf/debug_info.h"
#include "importers/symbols/elf/got.h"
#include "importers/symbols/elf/mini_debug_info.h"
#include "importers/symbols/elf/plt.h"
#include "importers/symbols/elf/unwind_ranges.h"
#include "importers/symbols/elf/variables.h"
#include "importers/symbols/go/go_module.h"

struct ptop_binary {
    struct ptop_search_start start;
    char *path; /* as it was first asked for */
    struct ptop_elf file;
    PTOP_ARRAY(GElf_Phdr) segments;

    /* Each group is filled on first use. */
    bool sought_eh_frame, sought_go_table;
    Dwarf_CFI *eh_frame;
    struct ptop_go_table go_table;

    bool sought_dwarf;
    struct ptop_elf debug_file, shared_file;
    Dwarf *dwarf, *shared_dwarf;
    bool lacks_shared_dwarf;

    bool read_names;
    struct ptop_elf mini_debug_info;
    struct ptop_symtab symtab;
    struct ptop_debug_info *debug_info;

    bool read_unwind_ranges;
    struct ptop_code_ranges unwind_ranges;

    struct ptop_variables variables;
    struct ptop_got got;

    /* The last look-up. */
    struct ptop_symbol chain[PTOP_CHAIN_MAX];
    struct ptop_buffer name;
};

bool ptop_binary_new(struct ptop_search *search, const char *path, struct ptop_elf *file,
                     struct ptop_binary **out, struct ptop_error *err) {
    if (!PTOP_NEW(*out, 1, err)) {
        ptop_elf_close(file);
        return false;
    }
    struct ptop_binary *binary = *out;

    binary->file = *file;
    bool ok = (binary->path = ptop_text_copy(ptop_text_of(path), err)) != NULL;
    binary->start = (struct ptop_search_start){search, NULL, binary->path, &binary->file};
    GElf_Phdr segment;
    for (int i = 0; ok && i < INT_MAX && gelf_getphdr(file->elf, i, &segment); i++)
        ok = PTOP_PUSH(&binary->segments, err, segment);
    if (!ok) {
        ptop_binary_free(binary);
        *out = NULL;
    }
    return ok;
}

void ptop_binary_free(struct ptop_binary *binary) {
    ptop_buffer_free(&binary->name);
    free(binary->unwind_ranges.at);
    ptop_variables_free(&binary->variables);
    free(binary->got.names);
    ptop_debug_info_free(binary->debug_info);
    ptop_symtab_free(&binary->symtab);
    dwarf_end(binary->dwarf);
    dwarf_end(binary->shared_dwarf);
    dwarf_cfi_end(binary->eh_frame);
    ptop_elf_close(&binary->mini_debug_info);
    ptop_elf_close(&binary->shared_file);
    ptop_elf_close(&binary->debug_file);
    ptop_elf_close(&binary->file);
    free(binary->segments.at);
    free(binary->path);
    free(binary);
}

void ptop_binary_set_root(struct ptop_binary *binary, const struct ptop_root *root) {
    binary->start.root = root;
}

const struct ptop_elf *ptop_binary_file(const struct ptop_binary *binary) {
    return &binary->file;
}

const struct ptop_build_id *ptop_binary_build_id(const struct ptop_binary *binary) {
    return &binary->file.id;
}

Elf *ptop_binary_elf(const struct ptop_binary *binary) {
    return binary->file.elf;
}

const GElf_Phdr *ptop_binary_segments(const struct ptop_binary *binary, size_t *count) {
    *count = binary->segments.len;
    return binary->segments.at;
}

bool ptop_binary_address_of_offset(const struct ptop_binary *binary, uint64_t offset,
                                   uint64_t *address) {
    for (uint32_t i = 0; i < binary->segments.len; i++) {
        const GElf_Phdr *segment = &binary->segments.at[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

uint64_t ptop_binary_base(const struct ptop_binary *binary) {
    for (uint32_t i = 0; i < binary->segments.len; i++)
        if (binary->segments.at[i].p_type == PT_LOAD)
            return binary->segments.at[i].p_vaddr - binary->segments.at[i].p_offset;
    return 0;
}

Dwarf_CFI *ptop_binary_eh_frame(struct ptop_binary *binary) {
    if (!binary->sought_eh_frame)
        binary->eh_frame = dwarf_getcfi_elf(binary->file.elf);
    binary->sought_eh_frame = true;
    return binary->eh_frame;
}

const struct ptop_go_table *ptop_binary_go_table(struct ptop_binary *binary) {
    if (!binary->sought_go_table)
        ptop_go_module_read(binary->file.elf, &binary->go_table);
    binary->sought_go_table = true;
    return &binary->go_table;
}

/* Left to itself, libdw would open whatever the link names, without checking its build id. */
static void attach_shared_dwarf(struct ptop_binary *binary, const struct ptop_elf *holder) {
    const char *link;
    const void *id_bytes;
    const ssize_t id_len = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &link, &id_bytes);
    if (id_len <= 0)
        return;
    const struct ptop_build_id id = ptop_build_id_of_bytes(id_bytes, (size_t)id_len);
    if (ptop_search_shared_file(&binary->start, holder->path ? holder->path : "", link, &id,
                                &binary->shared_file))
        binary->shared_dwarf = dwarf_begin_elf(binary->shared_file.elf, DWARF_C_READ, NULL);
    if (binary->shared_dwarf)
        dwarf_setalt(binary->dwarf, binary->shared_dwarf);
    else
        binary->lacks_shared_dwarf = true;
}

static void seek_dwarf(struct ptop_binary *binary) {
    if (binary->sought_dwarf)
        return;
    binary->sought_dwarf = true;
    const struct ptop_elf *holder = &binary->file;
    if (!ptop_elf_has_dwarf(holder->elf) &&
        ptop_search_debug_file(&binary->start, &binary->debug_file) &&
        ptop_elf_has_dwarf(binary->debug_file.elf))
        holder = &binary->debug_file;
    binary->dwarf = dwarf_begin_elf(holder->elf, DWARF_C_READ, NULL);
    if (binary->dwarf)
        attach_shared_dwarf(binary, holder);
}

Dwarf_CFI *ptop_binary_debug_frame(struct ptop_binary *binary) {
    seek_dwarf(binary);
    return dwarf_getcfi(binary->dwarf);
}

static bool read_names(struct ptop_binary *binary, struct ptop_error *err) {
    binary->read_names = true;
    seek_dwarf(binary);
    Elf *debug = binary->debug_file.elf;
    Elf *fullest = ptop_elf_has_section(debug, ".symtab") ? debug : binary->file.elf;
    TRY(ptop_elf_has_section(fullest, ".symtab") ||
        ptop_mini_debug_info_open(fullest, &binary->mini_debug_info, err));
    TRY(ptop_symtab_read(&binary->symtab, fullest, binary->mini_debug_info.elf, err));
    return !binary->dwarf || binary->lacks_shared_dwarf ||
           ptop_debug_info_new(binary->dwarf, &binary->symtab, &binary->start, &binary->debug_info,
                               err);
}

static bool find_function(struct ptop_binary *binary, uint64_t address,
                          const struct ptop_code_range **out, struct ptop_error *err) {
    if (!binary->read_unwind_ranges) {
        binary->read_unwind_ranges = true;
        TRY(ptop_unwind_ranges_read(binary->file.elf, &binary->unwind_ranges, err));
    }
    *out = ptop_code_ranges_find(&binary->unwind_ranges, address);
    return true;
}

bool ptop_binary_function_start(struct ptop_binary *binary, uint64_t address, uint64_t *out,
                                struct ptop_error *err) {
    const struct ptop_code_range *function;
    TRY(find_function(binary, address, &function, err));
    *out = function ? function->start : 0;
    return true;
}

/* Leaves the name empty when nothing covers the address. */
static bool name_without_dwarf(struct ptop_binary *binary, uint64_t address,
                               struct ptop_chain *chain, struct ptop_error *err) {
    struct ptop_buffer *name = &binary->name;
    name->len = 0;
    const struct ptop_elf_symbol *symbol = ptop_symtab_find(&binary->symtab, address);
    if (symbol && symbol->is_sized)
        return ptop_demangle(symbol->name, name, err);
    const char *target = ptop_plt_target(binary->file.elf, &binary->symtab, address);
    if (target)
        return ptop_demangle(target, name, err) &&
               ptop_buffer_append(name, ptop_text_of("@plt"), err);
    const struct ptop_code_range *function;
    TRY(find_function(binary, address, &function, err));
    if (symbol && (function ? function->start <= symbol->start : binary->symtab.is_complete))
        return ptop_demangle(symbol->name, name, err);
    chain->is_stripped = function != NULL;
    chain->stripped_start = function ? function->start - ptop_binary_base(binary) : 0;
    return !function || ptop_buffer_printf(name, err, "%s+0x%" PRIx64, ptop_base_name(binary->path),
                                           chain->stripped_start);
}

bool ptop_binary_look_up(struct ptop_binary *binary, uint64_t address, struct ptop_chain *out,
                         struct ptop_error *err) {
    struct ptop_symbol *chain = binary->chain;
    /* Go's table comes first, so that a program has the same names whether or not it is stripped.
     */
    *out = (struct ptop_chain){
        .at = chain, .len = ptop_go_table_look_up(ptop_binary_go_table(binary), address, chain)};
    if (out->len) {
        out->is_go_runtime = ptop_is_go_runtime(ptop_text_of(chain[0].name));
        return true;
    }
    TRY(binary->read_names || read_names(binary, err));
    TRY(!binary->debug_info ||
        ptop_debug_info_look_up(binary->debug_info, address, chain, &out->len, err));
    for (uint32_t i = 1; i < out->len; i++)
        if (!*chain[i].name)
            out->len = i;
    /* Without a file, as in assembly or with line tables only, the symbol says more. */
    const bool has_name = out->len && *chain[0].name;
    if (has_name && *chain[0].file)
        return true;
    TRY(name_without_dwarf(binary, address, out, err));
    if (has_name && (out->is_stripped || !binary->name.len)) {
        out->is_stripped = false;
        return true;
    }
    if (!out->len)
        chain[0] = (struct ptop_symbol){.file = ""};
    chain[0].name = binary->name.at;
    out->len = binary->name.len ? PTOP_MAX(out->len, 1) : 0;

    return true;
}

bool ptop_binary_function_bounds(struct ptop_binary *binary, uint64_t address, uint64_t *start,
                                 uint64_t *size, struct ptop_error *err) {
    struct ptop_go_extent go;
    if (ptop_go_table_extent(ptop_binary_go_table(binary), address, &go)) {
        *start = go.start;
        *size = go.size;
        return true;
    }
    TRY(binary->read_names || read_names(binary, err));
    const struct ptop_elf_symbol *symbol = ptop_symtab_find(&binary->symtab, address);
    const struct ptop_code_range *range = NULL;
    TRY((symbol && symbol->is_sized) || find_function(binary, address, &range, err));
    *start = range ? range->start : symbol ? symbol->start : 0;
    *size = (range ? range->end : symbol ? symbol->end : 0) - *start;
    return true;
}

bool ptop_binary_find_function(struct ptop_binary *binary, struct ptop_text name, uint64_t *out,
                               struct ptop_error *err) {
    *out = 0;
    TRY(binary->read_names || read_names(binary, err));
    for (uint32_t i = 0; !*out && i < binary->symtab.symbols.len; i++) {
        const struct ptop_elf_symbol *symbol = &binary->symtab.symbols.at[i];
        if (!symbol->is_obsolete && strncmp(symbol->name, name.at, name.len) == 0 &&
            (symbol->name[name.len] == '\0' || symbol->name[name.len] == '@'))
            *out = symbol->start;
    }
    return true;
}

const char *ptop_binary_bytes(const struct ptop_binary *binary, uint64_t address, uint64_t size) {
    size_t file_size;
    const char *file = elf_rawfile(binary->file.elf, &file_size);
    for (uint32_t i = 0; file && i < binary->segments.len; i++) {
        const GElf_Phdr *segment = &binary->segments.at[i];
        const uint64_t within = address - segment->p_vaddr, offset = segment->p_offset + within;
        if (segment->p_type == PT_LOAD && within < segment->p_filesz &&
            size <= segment->p_filesz - within && offset < file_size && size <= file_size - offset)
            return file + offset;
    }
    return NULL;
}

uint64_t ptop_binary_next_line(const struct ptop_binary *binary, uint64_t address) {
    struct ptop_go_extent go;
    if (ptop_go_table_extent(&binary->go_table, address, &go))
        return go.next_line;
    return binary->debug_info ? ptop_debug_info_next_line(binary->debug_info, address) : 0;
}

static bool is_code(const struct ptop_binary *binary, uint64_t address) {
    for (uint32_t i = 0; i < binary->segments.len; i++) {
        const GElf_Phdr *segment = &binary->segments.at[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment->p_flags & PF_X;
    }
    return false;
}

bool ptop_binary_name_target(struct ptop_binary *binary, uint64_t address, struct ptop_text *out,
                             struct ptop_error *err) {
    struct ptop_go_extent go;
    if (ptop_go_table_extent(ptop_binary_go_table(binary), address, &go)) {
        *out = ptop_text_of(go.name);
        return true;
    }
    TRY(binary->read_names || read_names(binary, err));
    const char *pointee = NULL;
    binary->name.len = 0;
    TRY(is_code(binary, address) ? name_without_dwarf(binary, address, &(struct ptop_chain){0}, err)
                                 : ptop_got_target(&binary->got, binary->file.elf, &binary->symtab,
                                                   address, &pointee, err));
    TRY(!pointee || ptop_demangle(pointee, &binary->name, err));
    *out = ptop_buffer_text(&binary->name);
    return true;
}

bool ptop_binary_name_variable(struct ptop_binary *binary, uint64_t address,
                               struct ptop_buffer *out, struct ptop_error *err) {
    seek_dwarf(binary);
    Elf *debug = binary->debug_file.elf;
    return ptop_variables_name(&binary->variables,
                               ptop_elf_has_section(debug, ".symtab") ? debug : binary->file.elf,
                               address, out, err);
}
