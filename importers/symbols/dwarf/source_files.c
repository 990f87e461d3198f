#include "importers/symbols/dwarf/source_files.h"

#include <dwarf.h>

enum { FIRST_VERSION_WITH_FILE_ZERO = 5 };

bool ptop_source_files_init(struct ptop_source_files *files, struct ptop_error *err) {
    *files = (struct ptop_source_files){0};
    return ptop_strings_init(&files->paths, err);
}

void ptop_source_files_free(struct ptop_source_files *files) {
    ptop_strings_free(&files->paths);
    ptop_map_free(&files->path_of_spelling);
}

/* Takes off the last part, unless there is none or it is "..". */
static bool go_up(struct ptop_buffer *path) {
    size_t start = path->len;
    while (start && path->at[start - 1] != '/')
        start--;
    const struct ptop_text last = ptop_text_slice(ptop_buffer_text(path), start, path->len);
    if (!last.len || ptop_text_is(last, ".."))
        return false;
    path->len = start > 1 ? start - 1 : start;
    return true;
}

static bool append_parts(struct ptop_buffer *path, const char *parts, struct ptop_error *err) {
    TRY(parts[0] != '/' || ptop_buffer_append(path, ptop_text_of("/"), err));
    for (struct ptop_text rest = ptop_text_of(parts), part; ptop_text_split(&rest, '/', &part);) {
        if (!part.len || ptop_text_is(part, ".") || (ptop_text_is(part, "..") && go_up(path)))
            continue;
        TRY(!path->len || path->at[path->len - 1] == '/' ||
            ptop_buffer_append(path, ptop_text_of("/"), err));
        TRY(ptop_buffer_append(path, part, err));
    }
    return true;
}

/* libdw has put the unit's directory before the files that are directly in it. */
static const char *directory_before(Dwarf_Die *unit, const char *spelling) {
    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    struct ptop_text rest = ptop_text_of(spelling);
    if (!directory || spelling[0] == '/' ||
        (ptop_text_strip_prefix(&rest, directory) && ptop_text_strip_prefix(&rest, "/")))
        return "";
    return directory;
}

bool ptop_source_file_of_spelling(struct ptop_source_files *files, Dwarf_Die *unit,
                                  const char *spelling, const char **out, struct ptop_error *err) {
    ptop_string_id id = {0};
    if (spelling) {
        uint32_t *known = ptop_map_slot(&files->path_of_spelling, (uintptr_t)spelling, err);
        TRY(known);
        id.i = *known;
        struct ptop_buffer path = {0};
        const bool ok =
            id.i || (append_parts(&path, directory_before(unit, spelling), err) &&
                     append_parts(&path, spelling, err) &&
                     ptop_strings_intern(&files->paths, ptop_buffer_text(&path), &id, err));
        ptop_buffer_free(&path);
        TRY(ok);
        *known = id.i;
    }
    *out = files->paths.texts.at[id.i].at;
    return true;
}

/* dwarf_decl_file will not do: older libdw takes file 0, which clang uses, to mean none. */
bool ptop_source_file_of_attribute(struct ptop_source_files *files, Dwarf_Die *skeleton,
                                   Dwarf_Attribute *attribute, const char **out,
                                   struct ptop_error *err) {
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *table;
    size_t count;
    const bool is_known = attribute && dwarf_formudata(attribute, &index) == 0 &&
                          dwarf_cu_die(skeleton ? skeleton->cu : attribute->cu, &unit, &version,
                                       NULL, NULL, NULL, NULL, NULL) &&
                          (index || version >= FIRST_VERSION_WITH_FILE_ZERO) &&
                          dwarf_getsrcfiles(&unit, &table, &count) == 0 && index < count;
    return ptop_source_file_of_spelling(
        files, &unit, is_known ? dwarf_filesrc(table, index, NULL, NULL) : NULL, out, err);
}
