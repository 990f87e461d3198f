/* A processed file's resource, function and frame tables, of any version. */
#include "core/model/builder.h"
#include "importers/formats/firefox/location_text.h"
#include "importers/formats/firefox/resolve.h"

enum {
    FUNC_FLAG_JS = 1,
    FUNC_FLAG_RELEVANT = 2,
    FUNC_HAS_RESOURCE = 4,
    FUNC_HAS_SOURCE = 8,
    FUNC_HAS_LINE = 16,
    FUNC_HAS_COLUMN = 32
};
enum { FRAME_FLAG_INLINED = 1, FRAME_HAS_ADDRESS = 2, FRAME_HAS_CATEGORY = 4, FRAME_HAS_LINE = 16 };

/* From this version on, a caller's address has had 1 taken off. */
enum { FIRST_VERSION_WITH_CALL_ADDRESSES = 38 };

/* With a flags column, a cell whose flag is clear holds a number that means nothing.
 * Without one, every cell counts, and is null where it is absent. */
static uint32_t flags_of(struct row row, uint32_t column, uint32_t without_column) {
    return table_has(row.table, column) ? row_count(row, column) : without_column;
}

static bool resolve_resource(const struct resolver *resolver, struct row row,
                             struct resolved_tables *out) {
    const uint32_t type = row_count(row, RESOURCE_TYPE);
    ptop_string_id name;
    ptop_resource_id id;
    return row_string(row, RESOURCE_NAME, out->strings, true, &name) &&
           ptop_intern_resource(resolver->profile, name, type <= PTOP_RESOURCE_URL ? type : 0, &id,
                                row.err) &&
           PTOP_PUSH(&out->numbering.resources, row.err, id);
}

static bool resolve_file(const struct resolver *resolver, struct row row,
                         const struct ptop_string_list *strings, struct ptop_function *function) {
    if (!table_has(row.table, FUNC_SOURCE))
        return row_string(row, FUNC_FILE, strings, true, &function->file);
    struct row source = {&resolver->process->shared.sources, 0, row.err};
    TRY(row_index(row, FUNC_SOURCE, "sources", source.table->length, true, &source.index));
    function->file_identity =
        row_text(source, table_has(source.table, SOURCE_ID) ? SOURCE_ID : SOURCE_UUID);
    return row_string(source, SOURCE_FILE, strings, true, &function->file);
}

/* The oldest versions keep in the name what later ones have columns for. */
static bool split_old_name(const struct resolver *resolver, const struct table *functions,
                           struct ptop_function *function) {
    struct ptop_profile *profile = resolver->profile;
    struct ptop_text name = ptop_string_text(profile, function->name);
    struct script_location script;
    if (function->flags & PTOP_FUNCTION_JS && !table_has(functions, FUNC_FILE) &&
        location_parse_script(name, &script)) {
        name = script.name.len ? script.name : script.url;
        function->line = script.line;
        function->column = script.column;
        TRY(ptop_intern_string(profile, script.url, &function->file, resolver->err) &&
            location_intern_resource(profile, script.url, &resolver->meta->extensions,
                                     &function->resource, resolver->err));
    }
    if (location_parse_old_label(&name))
        function->flags |= PTOP_FUNCTION_RELEVANT_FOR_JS;
    return ptop_intern_string(profile, name, &function->name, resolver->err);
}

static bool resource_of(struct row function, uint32_t count, uint32_t *out) {
    *out = PTOP_NO_ROW;
    return !(flags_of(function, FUNC_FLAGS, FUNC_HAS_RESOURCE) & FUNC_HAS_RESOURCE) ||
           row_index(function, FUNC_RESOURCE, "resources", count, true, out);
}

static bool resolve_function(const struct resolver *resolver, struct row row,
                             struct resolved_tables *out) {
    const uint32_t flags =
        flags_of(row, FUNC_FLAGS, FUNC_HAS_SOURCE | FUNC_HAS_LINE | FUNC_HAS_COLUMN);
    const bool is_js = flags & FUNC_FLAG_JS || row_count(row, FUNC_IS_JS);
    const bool is_relevant = flags & FUNC_FLAG_RELEVANT || row_count(row, FUNC_RELEVANT);
    struct ptop_function function = {.line = flags & FUNC_HAS_LINE ? row_count(row, FUNC_LINE) : 0,
                                     .column =
                                         flags & FUNC_HAS_COLUMN ? row_count(row, FUNC_COLUMN) : 0,
                                     .flags = (is_js ? PTOP_FUNCTION_JS : 0u) |
                                              (is_relevant ? PTOP_FUNCTION_RELEVANT_FOR_JS : 0u)};
    uint32_t resource;
    TRY(row_string(row, FUNC_NAME, out->strings, false, &function.name) &&
        resource_of(row, out->numbering.resources.len, &resource));
    if (resource != PTOP_NO_ROW)
        function.resource = out->numbering.resources.at[resource];
    TRY(!(flags & FUNC_HAS_SOURCE) || resolve_file(resolver, row, out->strings, &function));
    TRY(!resolver->has_old_labels || split_old_name(resolver, row.table, &function));
    ptop_function_id id;
    return ptop_intern_function(resolver->profile, &function, &id, row.err) &&
           PTOP_PUSH(&out->numbering.functions, row.err, id);
}

static bool resolve_address(const struct resolver *resolver, const struct raw_tables *tables,
                            struct row frame, uint32_t function, struct ptop_location *location) {
    const struct raw_libraries *libraries =
        tables->libraries.len ? &tables->libraries : &resolver->process->shared.libraries;
    struct row owner = frame;
    uint32_t column = FRAME_LIB, library;
    if (!table_has(frame.table, FRAME_LIB)) {
        owner.table = &tables->resources;
        column = RESOURCE_LIB;
        TRY(resource_of((struct row){&tables->functions, function, frame.err},
                        tables->resources.length, &owner.index));
    }
    TRY(row_index(owner, column, "libraries", libraries->len, true, &library));
    const double address = cell_number(row_cell(frame, FRAME_ADDRESS));
    if (library == PTOP_NO_ROW || !(address >= 0 && address < 0x1p64))
        return true;
    location->address = (uint64_t)address;
    location->flags |= PTOP_LOCATION_HAS_ADDRESS;
    if (resolver->meta->processed_version < FIRST_VERSION_WITH_CALL_ADDRESSES)
        location->flags |= PTOP_LOCATION_RETURN_ADDRESS;
    return ptop_intern_library(resolver->profile, &libraries->at[library].library,
                               &location->library, frame.err);
}

static bool resolve_frame(const struct resolver *resolver, const struct raw_tables *tables,
                          struct row row, struct resolved_tables *out) {
    const uint32_t flags =
        flags_of(row, FRAME_FLAGS, FRAME_HAS_ADDRESS | FRAME_HAS_CATEGORY | FRAME_HAS_LINE);
    const bool is_inlined = flags & FRAME_FLAG_INLINED || row_count(row, FRAME_INLINE_DEPTH);
    uint32_t function;
    TRY(row_index(row, FRAME_FUNC, "functions", out->numbering.functions.len, false, &function));
    struct ptop_location location = {.function = out->numbering.functions.at[function],
                                     .line =
                                         flags & FRAME_HAS_LINE ? row_count(row, FRAME_LINE) : 0,
                                     .flags = is_inlined ? PTOP_LOCATION_INLINED : 0};
    TRY(!(flags & FRAME_HAS_CATEGORY) ||
        resolve_category(resolver, row, FRAME_CATEGORY, &location.category));
    TRY(!(flags & FRAME_HAS_ADDRESS) ||
        resolve_address(resolver, tables, row, function, &location));
    ptop_location_id id;
    return ptop_intern_location(resolver->profile, &location, &id, row.err) &&
           PTOP_PUSH(&out->locations, row.err, id);
}

bool resolve_processed_frames(const struct resolver *resolver, const struct raw_tables *tables,
                              struct resolved_tables *out) {
    TRY(table_require(&tables->functions, FUNC_NAME, resolver->err) &&
        table_require(&tables->frames, FRAME_FUNC, resolver->err));
    EACH_ROW(row, &tables->resources, resolver->err) {
        TRY(resolve_resource(resolver, row, out));
    }
    EACH_ROW(row, &tables->functions, resolver->err) {
        TRY(resolve_function(resolver, row, out));
    }
    EACH_ROW(row, &tables->frames, resolver->err) {
        TRY(resolve_frame(resolver, tables, row, out));
    }
    return true;
}
