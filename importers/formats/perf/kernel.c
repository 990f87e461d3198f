#include "importers/formats/perf/kernel.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "core/model/builder.h"
#include "importers/symbols/origin.h"

#define KERNEL "[kernel.kallsyms]"

bool ptop_perf_kernel_map(struct ptop_perf_kernel *kernel, const struct ptop_mapping *mapping,
                          struct ptop_error *err) {
    struct ptop_text anchor = mapping->path;
    if (!ptop_text_strip_prefix(&anchor, KERNEL))
        return true;
    kernel->start = mapping->start;
    kernel->end = mapping->end;
    kernel->anchor_address = mapping->offset;
    if (mapping->build_id.len)
        kernel->build_id = ptop_build_id_of_bytes(mapping->build_id.at, mapping->build_id.len);
    return ptop_intern_string(kernel->recording->profile, anchor, &kernel->anchor, err);
}

static bool has_build_id(struct ptop_text notes, const struct ptop_build_id *id) {
    struct {
        Elf64_Nhdr header;
        char owner[sizeof "GNU"], id[PTOP_BUILD_ID_MAX];
    } note = {.header = {sizeof note.owner, id->len, NT_GNU_BUILD_ID}, .owner = "GNU"};
    memcpy(note.id, id->bytes, id->len);
    return memmem(notes.at, notes.len, &note, sizeof note - sizeof note.id + id->len) != NULL;
}

static bool is_running(const struct ptop_perf_kernel *kernel, bool *out, struct ptop_error *err) {
    const struct ptop_perf_recording *recording = kernel->recording;
    struct ptop_buffer notes = {0};
    struct utsname system;
    const bool ok = ptop_proc_append("/sys/kernel/notes", &notes, err);
    *out = kernel->build_id.len && notes.len
               ? has_build_id(ptop_buffer_text(&notes), &kernel->build_id)
               : !recording->kernel_release.i ||
                     (uname(&system) == 0 &&
                      strcmp(system.release,
                             ptop_string(recording->profile, recording->kernel_release)) == 0);
    ptop_buffer_free(&notes);
    return ok;
}

static bool read_table(struct ptop_perf_kernel *kernel, const char *path, struct ptop_error *err) {
    kernel->text.len = 0;
    return ptop_proc_append(path, &kernel->text, err) &&
           ptop_kallsyms_parse(ptop_buffer_text(&kernel->text), &kernel->table, err);
}

static bool read_symbols(struct ptop_perf_kernel *kernel, struct ptop_error *err) {
    struct ptop_profile *profile = kernel->recording->profile;
    ptop_string_id name;
    bool is_here;
    kernel->has_read = true;
    TRY(ptop_intern_string(profile, ptop_text_of(KERNEL), &name, err));
    const struct ptop_build_id *listed = ptop_perf_find_build_id(kernel->recording, name);
    if (listed)
        kernel->build_id = *listed;
    TRY(is_running(kernel, &is_here, err) &&
        (!is_here || read_table(kernel, "/proc/kallsyms", err)));
    char path[PATH_MAX];
    const int len = snprintf(path, sizeof path, "%s/" KERNEL "/%s/kallsyms", kernel->cache,
                             ptop_build_id_format(&kernel->build_id).at);
    TRY(kernel->table.symbols.len || !kernel->build_id.len || len >= PATH_MAX ||
        read_table(kernel, path, err));
    const struct ptop_text anchor = ptop_string_text(profile, kernel->anchor);
    for (uint32_t i = 0; kernel->anchor_address && i < kernel->table.symbols.len; i++) {
        if (ptop_text_equal(kernel->table.symbols.at[i].name, anchor)) {
            kernel->shift = kernel->table.symbols.at[i].address - kernel->anchor_address;
            break;
        }
    }
    return kernel->table.symbols.len ||
           ptop_add_warning(
               profile, err, "the kernel's frames have no names, since %s",
               is_here
                   ? "/proc/kallsyms hides its addresses from this user"
                   : "another kernel is running, and perf's build-id cache lacks the recorded one");
}

static bool intern_call(struct ptop_perf_kernel *kernel, uint64_t address, bool is_idle,
                        ptop_location_id *out, struct ptop_error *err) {
    struct ptop_profile *profile = kernel->recording->profile;
    TRY(kernel->has_read || read_symbols(kernel, err));
    /* Modules do not move with the kernel. */
    const bool can_name = !kernel->shift || (address >= kernel->start && address < kernel->end);
    const struct ptop_kernel_symbol *symbol =
        can_name ? ptop_kallsyms_find(&kernel->table, address + kernel->shift) : NULL;
    struct ptop_binary_ids binary;
    TRY(ptop_intern_binary(profile,
                           symbol && symbol->module.len ? symbol->module : ptop_text_of(KERNEL),
                           ptop_text_of(""), &binary, err));
    struct ptop_function function = {.resource = binary.resource};
    struct ptop_location location = {.library = binary.library};
    return ptop_intern_symbol(profile, symbol ? symbol->name : ptop_text_of(PTOP_UNKNOWN_FUNCTION),
                              &function.name, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, is_idle ? PTOP_ORIGIN_IDLE : PTOP_ORIGIN_KERNEL,
                              &location.category, err) &&
           ptop_intern_location(profile, &location, out, err);
}

bool ptop_perf_kernel_push(struct ptop_perf_kernel *kernel, const uint64_t *calls, uint32_t depth,
                           bool is_idle, ptop_stack_id *stack, struct ptop_error *err) {
    while (depth-- > 0) {
        const uint64_t address = calls[depth] - (depth != 0);
        uint32_t *known = ptop_map_slot(&kernel->location_of_address[is_idle], address, err);
        TRY(known);
        ptop_location_id location = {*known};
        TRY(*known || intern_call(kernel, address, is_idle, &location, err));
        *known = location.i;
        TRY(ptop_intern_stack(kernel->recording->profile, *stack, location, stack, err));
    }
    return true;
}

void ptop_perf_kernel_free(struct ptop_perf_kernel *kernel) {
    ptop_buffer_free(&kernel->text);
    free(kernel->table.symbols.at);
    for (size_t i = 0; i < PTOP_COUNT(kernel->location_of_address); i++)
        ptop_map_free(&kernel->location_of_address[i]);
}
