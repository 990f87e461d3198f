#include "importers/formats/perf/chain.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/perf/syntax.h"
#include "importers/symbols/origin.h"

/* What a frame's location depends on besides its own line. */
struct setting {
    uint32_t source;
    uint32_t host; /* the row that names the module; an inlined frame's own does not */
    bool is_idle;
};

struct ptop_perf_row {
    bool is_source, is_inlined;
    ptop_string_id name; /* of the function, or of a source line's file */
    uint32_t line;
    uint32_t address_hash;
    struct ptop_binary_ids binary;

    struct setting setting; /* in which the frame was last seen */
    ptop_location_id location;
};

bool ptop_perf_chain_init(struct ptop_perf_chain *chain, struct ptop_profile *profile,
                          struct ptop_error *err) {
    *chain = (struct ptop_perf_chain){.profile = profile};
    return ptop_strings_init(&chain->lines, err) &&
           PTOP_PUSH(&chain->rows, err, (struct ptop_perf_row){.is_source = true});
}

void ptop_perf_chain_free(struct ptop_perf_chain *chain) {
    ptop_strings_free(&chain->lines);
    free(chain->rows.at);
    ptop_map_free(&chain->file_of_function);
    free(chain->links.at);
}

static bool link_row(struct ptop_perf_chain *chain, uint32_t row, struct ptop_error *err) {
    if (!chain->rows.at[row].is_source)
        return PTOP_PUSH(&chain->links, err, (struct ptop_perf_link){.frame = row});
    if (chain->links.len)
        chain->links.at[chain->links.len - 1].source = row;
    return true;
}

bool ptop_perf_chain_repeat(struct ptop_perf_chain *chain, struct ptop_text line, bool *is_known,
                            struct ptop_error *err) {
    ptop_string_id row;
    *is_known = ptop_strings_find(&chain->lines, line, &row);
    return !*is_known || link_row(chain, row.i, err);
}

static bool name_frame(struct ptop_profile *profile, const struct ptop_perf_frame *frame,
                       ptop_string_id *out, struct ptop_error *err) {
    if (frame->symbol.len)
        return ptop_intern_symbol(profile, frame->symbol, out, err);
    char address[sizeof "0x0123456789abcdef"];
    snprintf(address, sizeof address, "0x%.*s", (int)frame->address.len, frame->address.at);
    return ptop_intern_string(profile, ptop_text_of(address), out, err);
}

bool ptop_perf_chain_add_frame(struct ptop_perf_chain *chain, struct ptop_text line,
                               struct ptop_error *err) {
    ptop_string_id id;
    TRY(ptop_strings_intern(&chain->lines, line, &id, err));
    if (id.i == chain->rows.len) {
        struct ptop_perf_frame frame;
        ptop_perf_parse_frame(line, &frame);
        struct ptop_perf_row row = {.is_inlined = frame.is_inlined,
                                    .address_hash =
                                        ptop_hash_bytes(frame.address.at, frame.address.len)};
        if (ptop_text_is(frame.module, "[unknown]") || ptop_text_is(frame.module, "unknown"))
            frame.module.len = 0;
        TRY(name_frame(chain->profile, &frame, &row.name, err) &&
            ptop_intern_binary(chain->profile, frame.module, ptop_text_of(""), &row.binary, err) &&
            PTOP_PUSH(&chain->rows, err, row));
    }
    return link_row(chain, id.i, err);
}

bool ptop_perf_chain_add_source(struct ptop_perf_chain *chain, struct ptop_text line,
                                struct ptop_error *err) {
    ptop_string_id id;
    TRY(ptop_strings_intern(&chain->lines, line, &id, err));
    if (id.i == chain->rows.len) {
        struct ptop_perf_source source;
        ptop_perf_parse_source(line, &source);
        struct ptop_perf_row row = {true, source.is_inlined, .line = source.line};
        TRY(ptop_intern_string(chain->profile, source.file, &row.name, err) &&
            PTOP_PUSH(&chain->rows, err, row));
    }
    return link_row(chain, id.i, err);
}

/* Code from a header must not split a function in two, so it keeps the first file seen in it. */
static bool place_in_source(struct ptop_perf_chain *chain, const struct ptop_perf_row *source,
                            struct ptop_function *function, uint32_t *line,
                            struct ptop_error *err) {
    uint32_t *file = ptop_map_slot(&chain->file_of_function,
                                   ptop_pair(function->name.i, function->resource.i), err);
    TRY(file);
    if (!*file)
        *file = source->name.i;
    function->file.i = *file;
    *line = *file == source->name.i ? source->line : 0;
    return true;
}

static bool locate(struct ptop_perf_chain *chain, struct ptop_perf_row *frame,
                   struct setting setting, struct ptop_error *err) {
    const struct ptop_perf_row *source = &chain->rows.at[setting.source];
    const struct ptop_binary_ids *binary = &chain->rows.at[setting.host].binary;
    const bool is_inlined = frame->is_inlined || source->is_inlined;
    struct ptop_function function = {.name = frame->name, .resource = binary->resource};
    struct ptop_location location = {.library = binary->library,
                                     .flags = is_inlined ? PTOP_LOCATION_INLINED : 0};
    TRY(!setting.source || place_in_source(chain, source, &function, &location.line, err));
    const bool inherits = is_inlined && !binary->library.i;
    TRY((inherits && !setting.is_idle) ||
        ptop_intern_origin(chain->profile, setting.is_idle ? PTOP_ORIGIN_IDLE : binary->origin,
                           &location.category, err));
    frame->setting = setting;
    return ptop_intern_function(chain->profile, &function, &location.function, err) &&
           ptop_intern_location(chain->profile, &location, &frame->location, err);
}

/* A new path's rows are made in turn, so the next row is a good guess, and near in memory. */
static bool descend(struct ptop_profile *profile, ptop_location_id location, ptop_stack_id *stack,
                    struct ptop_error *err) {
    const struct ptop_stacks *stacks = &profile->stacks;
    const uint32_t next = stack->i + 1;
    if (next == stacks->len || stacks->parent[next].i != stack->i ||
        stacks->location[next].i != location.i)
        return ptop_intern_stack(profile, *stack, location, stack, err);
    stack->i = next;
    return true;
}

bool ptop_perf_chain_grow(struct ptop_perf_chain *chain, uint32_t leaves, struct ptop_error *err) {
    struct ptop_perf_trunk *trunk = &chain->trunk;
    while (chain->links.len > leaves) {
        const struct ptop_perf_link link = chain->links.at[--chain->links.len];
        struct ptop_perf_row *frame = &chain->rows.at[link.frame];
        if (frame->binary.library.i ||
            frame->address_hash != chain->rows.at[trunk->host].address_hash)
            trunk->host = link.frame;
        const struct setting setting = {link.source, trunk->host, trunk->is_idle};
        const bool is_as_before = frame->location.i && frame->setting.source == setting.source &&
                                  frame->setting.host == setting.host &&
                                  frame->setting.is_idle == setting.is_idle;
        TRY(is_as_before || locate(chain, frame, setting, err));
        TRY(descend(chain->profile, frame->location, &trunk->stack, err));
    }
    return true;
}
