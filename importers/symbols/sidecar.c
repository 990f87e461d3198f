#include "importers/symbols/sidecar.h"

#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/path.h"
#include "core/model/builder.h"
#include "importers/symbols/search.h"

static bool parse(const char *path, struct ptop_profile *profile, struct ptop_sidecar *out,
                  struct ptop_error *err) {
    struct stat status;
    const int descriptor = ptop_open_regular(path, 0, &status);
    if (descriptor < 0)
        return true;
    FILE *file = fdopen(descriptor, "r");
    if (!file) {
        close(descriptor);
        return PTOP_NO_MEMORY(err);
    }
    json_error_t fault;
    out->document = json_loadf(file, 0, &fault);
    fclose(file);
    if (!out->document)
        return ptop_add_warning(profile, err, "%s was left out: %s, at byte %d",
                                ptop_base_name(path), fault.text, fault.position);
    return (json_is_array(json_object_get(out->document, "data")) &&
            json_is_array(json_object_get(out->document, "string_table"))) ||
           ptop_add_warning(profile, err, "%s was left out: it lacks data or string_table",
                            ptop_base_name(path));
}

bool ptop_sidecar_read(const char *profile_path, struct ptop_profile *profile,
                       struct ptop_sidecar *out, struct ptop_error *err) {
    *out = (struct ptop_sidecar){0};
    const char *name = ptop_base_name(profile_path), *extension = strrchr(name, '.');
    const char *end = extension && extension != name ? extension : name + strlen(name);
    struct ptop_buffer path = {0};
    const bool ok =
        ptop_buffer_printf(&path, err, "%.*s.syms.json", (int)(end - profile_path), profile_path) &&
        parse(path.at, profile, out, err);
    ptop_buffer_free(&path);
    return ok;
}

void ptop_sidecar_free(struct ptop_sidecar *sidecar) {
    json_decref(sidecar->document);
    sidecar->document = NULL;
}

static const json_t *find_library(const struct ptop_sidecar *sidecar,
                                  struct ptop_text breakpad_id) {
    const struct ptop_build_id wanted = ptop_build_id_of_breakpad(breakpad_id);
    const json_t *libraries = json_object_get(sidecar->document, "data");
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        const json_t *library = json_array_get(libraries, i);
        const char *text = json_string_value(json_object_get(library, "debug_id"));
        const struct ptop_build_id id = ptop_build_id_of_breakpad(ptop_text_of(text ? text : ""));
        if (ptop_build_id_matches(&wanted, &id))
            return library;
    }
    return NULL;
}

bool ptop_sidecar_open_library(const struct ptop_sidecar *sidecar, struct ptop_text breakpad_id,
                               struct ptop_sidecar_library *out, struct ptop_error *err) {
    const json_t *library = find_library(sidecar, breakpad_id);
    *out =
        (struct ptop_sidecar_library){.strings = json_object_get(sidecar->document, "string_table"),
                                      .symbols = json_object_get(library, "symbol_table")};
    const json_t *pairs = json_object_get(library, "known_addresses");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        json_int_t address, index;
        if (json_unpack(json_array_get(pairs, i), "[II]", &address, &index) != 0 || index < 0 ||
            index >= PTOP_MAX_ROWS)
            continue;
        uint32_t *slot = ptop_map_slot(&out->symbol_of_address, (uint64_t)address, err);
        TRY(slot);
        *slot = (uint32_t)index + 1;
    }
    return true;
}

void ptop_sidecar_library_free(struct ptop_sidecar_library *library) {
    ptop_map_free(&library->symbol_of_address);
}

/* A symbol's "frames" are left alone: they describe just one of its addresses. */
const char *ptop_sidecar_name(const struct ptop_sidecar_library *library, uint64_t address) {
    const uint32_t known = ptop_map_get(&library->symbol_of_address, address);
    const json_t *index =
        known ? json_object_get(json_array_get(library->symbols, known - 1), "symbol") : NULL;
    if (!json_is_integer(index))
        return NULL;
    const char *name =
        json_string_value(json_array_get(library->strings, (size_t)json_integer_value(index)));
    return name && *name && strcmp(name, "UNKNOWN") != 0 ? name : NULL;
}
