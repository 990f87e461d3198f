/* Gecko has no function table: each frame names its function in a string. */
#include <stdlib.h>

#include "core/base/bisect.h"
#include "core/model/builder.h"
#include "importers/formats/firefox/location_text.h"
#include "importers/formats/firefox/resolve.h"

/* The process's libraries are sorted by start. */
static const struct raw_library *library_at(const struct raw_libraries *libraries,
                                            uint64_t address) {
    uint32_t started;
    PTOP_BISECT(started, libraries->len, libraries->at[started].start <= address);
    return started && address < libraries->at[started - 1].end ? &libraries->at[started - 1] : NULL;
}

static bool describe_address(const struct resolver *resolver, const char *text,
                             struct ptop_function *function, struct ptop_location *location) {
    const uint64_t address = strtoull(text, NULL, 16);
    const struct raw_library *library = library_at(&resolver->process->shared.libraries, address);
    if (!library)
        return true;
    location->address = address - library->start + library->offset;
    location->flags = PTOP_LOCATION_HAS_ADDRESS | PTOP_LOCATION_RETURN_ADDRESS;
    return ptop_intern_library(resolver->profile, &library->library, &location->library,
                               resolver->err) &&
           ptop_intern_resource(resolver->profile, library->library.name, PTOP_RESOURCE_LIBRARY,
                                &function->resource, resolver->err);
}

static bool name_script(const struct resolver *resolver, const struct script_location *script,
                        ptop_string_id *out) {
    if (script->name.len)
        return ptop_intern_string(resolver->profile, script->name, out, resolver->err);
    struct ptop_buffer name = {0};
    const bool ok =
        ptop_buffer_append(&name, ptop_text_of("(root scope) "), resolver->err) &&
        ptop_buffer_append(&name, script->url, resolver->err) &&
        ptop_intern_string(resolver->profile, ptop_buffer_text(&name), out, resolver->err);
    ptop_buffer_free(&name);
    return ok;
}

static bool describe_script(const struct resolver *resolver, const struct script_location *script,
                            struct ptop_function *function) {
    const struct row source = {&resolver->process->shared.sources, script->source, resolver->err};
    function->flags = PTOP_FUNCTION_JS;
    function->line = script->line;
    function->column = script->column;
    function->file = row_text(source, SOURCE_FILE);
    function->file_identity =
        row_text(source, table_has(source.table, SOURCE_ID) ? SOURCE_ID : SOURCE_UUID);
    return name_script(resolver, script, &function->name) &&
           (function->file.i ||
            ptop_intern_string(resolver->profile, script->url, &function->file, resolver->err)) &&
           location_intern_resource(resolver->profile, script->url, &resolver->meta->extensions,
                                    &function->resource, resolver->err);
}

static bool describe(const struct resolver *resolver, ptop_string_id string, bool is_relevant,
                     struct ptop_location *location) {
    struct ptop_profile *profile = resolver->profile;
    struct ptop_text text = ptop_string_text(profile, string), name, library;
    struct ptop_function function = {.name = string};
    struct script_location script;
    if (resolver->has_old_labels && location_parse_old_label(&text)) {
        is_relevant = true;
        TRY(ptop_intern_string(profile, text, &function.name, resolver->err));
    }
    if (strncmp(text.at, "0x", 2) == 0) {
        TRY(describe_address(resolver, text.at, &function, location));
    } else if (location_parse_native(text, &name, &library)) {
        TRY(ptop_intern_string(profile, name, &function.name, resolver->err) &&
            ptop_intern_string(profile, library, &string, resolver->err) &&
            ptop_intern_resource(profile, string, PTOP_RESOURCE_LIBRARY, &function.resource,
                                 resolver->err));
    } else if (location_parse_script(text, &script)) {
        TRY(describe_script(resolver, &script, &function));
    } else if (is_relevant) {
        function.flags = PTOP_FUNCTION_RELEVANT_FOR_JS;
    }
    return ptop_intern_function(profile, &function, &location->function, resolver->err);
}

/* `of_string` remembers what the first frame with each string decided. */
static bool resolve_frame(const struct resolver *resolver, struct row row,
                          struct ptop_location *of_string, struct resolved_tables *out) {
    uint32_t string;
    TRY(row_index(row, FRAME_LOCATION, "strings", out->strings->len, false, &string));
    if (!of_string[string].function.i) {
        TRY(describe(resolver, out->strings->at[string], row_count(row, FRAME_RELEVANT),
                     &of_string[string]));
        const ptop_function_id function = of_string[string].function;
        const ptop_resource_id resource = resolver->profile->functions.at[function.i].resource;
        TRY(PTOP_PUSH(&out->numbering.functions, row.err, function));
        TRY(!resource.i || PTOP_PUSH(&out->numbering.resources, row.err, resource));
    }
    struct ptop_location location = of_string[string];
    ptop_location_id id;
    location.line = row_count(row, FRAME_LINE);
    return resolve_category(resolver, row, FRAME_CATEGORY, &location.category) &&
           ptop_intern_location(resolver->profile, &location, &id, row.err) &&
           PTOP_PUSH(&out->locations, row.err, id);
}

bool resolve_gecko_frames(const struct resolver *resolver, const struct raw_tables *tables,
                          struct resolved_tables *out) {
    struct ptop_location *of_string;
    TRY(table_require(&tables->frames, FRAME_LOCATION, resolver->err) &&
        PTOP_NEW(of_string, out->strings->len, resolver->err));
    bool ok = true;
    for (struct row row = {&tables->frames, 0, resolver->err}; ok && row.index < row.table->length;
         row.index++)
        ok = resolve_frame(resolver, row, of_string, out);
    free(of_string);
    return ok;
}
