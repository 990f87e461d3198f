#include "importers/formats/pprof/places.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/go/go_table.h"
#include "importers/symbols/origin.h"

enum { MOST_LINES_IN_A_LOCATION = 1024 };

struct mapping {
    struct ptop_binary_ids binary;
    uint64_t bias; /* an address less this is an offset in the file */
};

struct job {
    const struct ptop_pprof_file *file;
    struct ptop_profile *profile;
    struct mapping *mappings;
    struct ptop_function *functions; /* without the resource, which a location's mapping gives */
    struct ptop_pprof_places *out;
};

static uint32_t line_number(uint64_t value) {
    return value <= UINT32_MAX ? (uint32_t)value : 0;
}

static bool read_mapping(struct job *job, struct ptop_text message, struct mapping *out,
                         struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    ptop_protobuf_read_numbers(message, &field);
    out->bias =
        field.of[PTOP_PPROF_MAPPING_MEMORY_START] - field.of[PTOP_PPROF_MAPPING_FILE_OFFSET];
    struct ptop_text path, id;
    return ptop_pprof_string(job->file, field.of[PTOP_PPROF_MAPPING_FILENAME], message, &path,
                             err) &&
           ptop_pprof_string(job->file, field.of[PTOP_PPROF_MAPPING_BUILD_ID], message, &id, err) &&
           ptop_intern_binary(job->profile, path, id, &out->binary, err);
}

static bool read_function(struct job *job, struct ptop_text message, struct ptop_function *out,
                          struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    ptop_protobuf_read_numbers(message, &field);
    out->line = line_number(field.of[PTOP_PPROF_FUNCTION_START_LINE]);
    struct ptop_text name, symbol, path;
    return ptop_pprof_string(job->file, field.of[PTOP_PPROF_FUNCTION_NAME], message, &name, err) &&
           ptop_pprof_string(job->file, field.of[PTOP_PPROF_FUNCTION_SYSTEM_NAME], message, &symbol,
                             err) &&
           ptop_pprof_string(job->file, field.of[PTOP_PPROF_FUNCTION_FILENAME], message, &path,
                             err) &&
           ptop_intern_string(job->profile, path, &out->file, err) &&
           ptop_intern_symbol(job->profile,
                              name.len     ? name
                              : symbol.len ? symbol
                                           : ptop_text_of(PTOP_UNKNOWN_FUNCTION),
                              &out->name, err);
}

static enum ptop_origin origin_of(struct ptop_text name, const struct ptop_binary_ids *binary) {
    if (ptop_is_go_runtime(name))
        return PTOP_ORIGIN_SYSTEM;
    return binary->library.i ? binary->origin : PTOP_ORIGIN_PROGRAM;
}

static bool add_call(struct job *job, struct ptop_function function, struct ptop_location location,
                     enum ptop_origin origin, struct ptop_error *err) {
    ptop_location_id call;
    return ptop_intern_origin(job->profile, origin, &location.category, err) &&
           ptop_intern_function(job->profile, &function, &location.function, err) &&
           ptop_intern_location(job->profile, &location, &call, err) &&
           PTOP_PUSH(&job->out->calls, err, call);
}

static bool add_line(struct job *job, struct ptop_text message, struct ptop_location location,
                     const struct ptop_binary_ids *binary, struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    if (!ptop_protobuf_read_numbers(message, &field))
        return PTOP_PPROF_FAIL(job->file, message, err, "a line of the pprof profile is damaged");
    const uint64_t id = field.of[PTOP_PPROF_LINE_FUNCTION_ID];
    if (!id && !ptop_map_get(&job->file->tables[PTOP_PPROF_PROFILE_FUNCTION].row_of_id, id))
        return true;
    uint32_t row;
    TRY(ptop_pprof_row(job->file, PTOP_PPROF_PROFILE_FUNCTION, id, message, &row, err));
    struct ptop_function function = job->functions[row];
    function.resource = binary->resource;
    location.line = line_number(field.of[PTOP_PPROF_LINE_LINE]);
    const enum ptop_origin origin =
        origin_of(ptop_string_text(job->profile, function.name), binary);
    return add_call(job, function, location, origin, err);
}

/* importers/symbols/ names it later, if it can. */
static bool add_address(struct job *job, struct ptop_location location,
                        const struct ptop_binary_ids *binary, struct ptop_error *err) {
    char name[sizeof "0x0123456789abcdef"];
    snprintf(name, sizeof name, "0x%" PRIx64, location.address);
    struct ptop_function function = {.resource = binary->resource};
    return ptop_intern_string(job->profile, ptop_text_of(name), &function.name, err) &&
           add_call(job, function, location, binary->origin, err);
}

static bool read_location(struct job *job, struct ptop_text message, struct ptop_error *err) {
    struct ptop_protobuf_numbers field;
    ptop_protobuf_read_numbers(message, &field);
    /* pprof itself takes a mapping that is not there for none. */
    const uint32_t mapped = ptop_map_get(&job->file->tables[PTOP_PPROF_PROFILE_MAPPING].row_of_id,
                                         field.of[PTOP_PPROF_LOCATION_MAPPING_ID]);
    const struct mapping mapping = mapped ? job->mappings[mapped - 1] : (struct mapping){0};
    const uint64_t address = field.of[PTOP_PPROF_LOCATION_ADDRESS];
    struct ptop_location location = {.library = mapping.binary.library};
    if (address) {
        location.address = location.library.i ? address - mapping.bias : address;
        location.flags =
            PTOP_LOCATION_HAS_ADDRESS | (location.library.i ? PTOP_LOCATION_FILE_OFFSET : 0);
    }
    const uint32_t first = job->out->calls.len;
    struct ptop_text rest = message, line, next;
    for (bool more = ptop_protobuf_next_message(&rest, PTOP_PPROF_LOCATION_LINE, &next); more;) {
        line = next;
        more = ptop_protobuf_next_message(&rest, PTOP_PPROF_LOCATION_LINE, &next);
        struct ptop_location call = location;
        call.flags |= more ? PTOP_LOCATION_INLINED : 0;
        TRY(add_line(job, line, call, &mapping.binary, err));
        if (job->out->calls.len - first > MOST_LINES_IN_A_LOCATION)
            return PTOP_FAIL(err, PTOP_E_LIMIT, "at most 1,024 inlined calls at one address",
                             "Check the program that wrote the profile.",
                             "a location of the pprof profile has too many lines");
    }
    return job->out->calls.len > first || add_address(job, location, &mapping.binary, err);
}

static bool read_tables(struct job *job, struct ptop_error *err) {
    const struct ptop_pprof_table *mappings = &job->file->tables[PTOP_PPROF_PROFILE_MAPPING],
                                  *functions = &job->file->tables[PTOP_PPROF_PROFILE_FUNCTION],
                                  *locations = &job->file->tables[PTOP_PPROF_PROFILE_LOCATION];
    TRY(PTOP_NEW(job->mappings, mappings->rows.len, err) &&
        PTOP_NEW(job->functions, functions->rows.len, err) &&
        PTOP_NEW(job->out->end, locations->rows.len, err));
    for (uint32_t i = 0; i < mappings->rows.len; i++)
        TRY(read_mapping(job, mappings->rows.at[i], &job->mappings[i], err));
    for (uint32_t i = 0; i < functions->rows.len; i++)
        TRY(read_function(job, functions->rows.at[i], &job->functions[i], err));
    for (uint32_t i = 0; i < locations->rows.len; i++) {
        TRY(read_location(job, locations->rows.at[i], err));
        job->out->end[i] = job->out->calls.len;
    }
    return true;
}

bool ptop_pprof_read_places(const struct ptop_pprof_file *file, struct ptop_profile *profile,
                            struct ptop_pprof_places *out, struct ptop_error *err) {
    *out = (struct ptop_pprof_places){0};
    struct job job = {file, profile, .out = out};
    const bool ok = read_tables(&job, err);
    free(job.mappings);
    free(job.functions);
    return ok;
}

void ptop_pprof_places_free(struct ptop_pprof_places *places) {
    free(places->end);
    free(places->calls.at);
}
