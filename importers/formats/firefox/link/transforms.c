#include "importers/formats/firefox/link/transforms.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/query/function_selector.h"

/* After the prefix come the implementation, where there is one, and the argument.
 * The first match counts. */
static const struct spelling {
    const char *prefix;
    enum ptop_transform_kind kind;
    bool has_implementation;
} spellings[] = {
    {"f-", PTOP_FOCUS_SUBTREE, true},
    {"mcn-", PTOP_MERGE_CALL_NODE, true},
    {"ff-", PTOP_FOCUS_FUNCTION, false},
    {"ffs-", PTOP_FOCUS_SELF, true},
    {"mf-", PTOP_MERGE_FUNCTION, false},
    {"df-", PTOP_DROP_FUNCTION, false},
    {"cfs-", PTOP_COLLAPSE_FUNCTION_SUBTREE, false},
    {"drec-", PTOP_COLLAPSE_DIRECT_RECURSION, true},
    {"fg-", PTOP_FOCUS_CATEGORY, false},
    {"cr-", PTOP_COLLAPSE_RESOURCE, true},
    {"fs-m-", PTOP_MARKER_SEARCH, false},
    /* Before version 9, rec was the direct kind and irec the other; both had an implementation. */
    {"rec-", PTOP_COLLAPSE_DIRECT_RECURSION, true},
    {"rec-", PTOP_COLLAPSE_RECURSION, false},
    {"irec-", PTOP_COLLAPSE_RECURSION, true},
};

struct step {
    enum ptop_transform_kind kind;
    enum ptop_implementation implementation;
    struct ptop_text argument;
};

struct reader {
    struct ptop_link_view *view;
    const struct ptop_table_numbering *tables; /* NULL when it is not known which are meant */
    struct ptop_map old_stand_ins;             /* a function index to our function */
    struct ptop_index_list indexes;
    PTOP_ARRAY(ptop_function_id) functions;
    struct ptop_buffer names;
    bool names_addresses, has_old_js_path;
};

static struct ptop_text take_field(struct ptop_text *text) {
    const char *hyphen = memchr(text->at, '-', text->len);
    struct ptop_text field = {text->at, hyphen ? (size_t)(hyphen - text->at) : text->len};
    *text = ptop_text_slice(*text, field.len + (hyphen != NULL), text->len);
    return field;
}

static bool parse_step(struct ptop_text text, struct step *out, struct ptop_error *err) {
    for (const struct spelling *it = spellings; it < spellings + PTOP_COUNT(spellings); it++) {
        *out = (struct step){it->kind, PTOP_COMBINED, text};
        if (!ptop_text_strip_prefix(&out->argument, it->prefix) ||
            (it->has_implementation &&
             !ptop_implementation_parse(take_field(&out->argument), &out->implementation)))
            continue;
        if (!ptop_transform_table[out->kind].takes_implementation)
            out->implementation = PTOP_COMBINED;
        /* The viewer's own upgrade of a link leaves a bare hyphen after a path. */
        if (ptop_transform_table[out->kind].argument == PTOP_ARGUMENT_FUNCTIONS)
            ptop_text_strip_suffix(&out->argument, "-");
        if (out->kind == PTOP_FOCUS_SUBTREE && ptop_text_strip_suffix(&out->argument, "-i"))
            out->kind = PTOP_FOCUS_SUBTREE_INVERTED;
        return true;
    }
    return PTOP_UNUSABLE(err, "ptop does not know this transform");
}

static bool parse_index(struct ptop_text text, uint64_t *out, struct ptop_error *err) {
    return ptop_text_to_u64(text, out) ||
           PTOP_UNUSABLE(err, "\"%.*s\" is not an index", PTOP_TEXT_ARG(text));
}

static bool require_tables(const struct reader *reader, struct ptop_error *err) {
    return reader->tables ||
           PTOP_UNUSABLE(err, "a link this old has indexes only for one selected thread");
}

/* NULL when there is no such resource. */
static const struct ptop_resource *find_resource(const struct reader *reader, uint64_t index) {
    if (index >= reader->tables->resources.len || !reader->tables->resources.at[index].i)
        return NULL;
    return &reader->view->profile->resources.at[reader->tables->resources.at[index].i];
}

/* The stand-ins of collapsed resources are numbered after the file's functions. */
static ptop_function_id find_function(const struct reader *reader, uint64_t index) {
    uint32_t count = reader->tables->functions.len;
    if (index < count)
        return reader->tables->functions.at[index];
    ptop_function_id numbered = {ptop_map_get(&reader->old_stand_ins, index)};
    if (numbered.i || reader->view->version < PTOP_LINK_FIXED_STAND_INS)
        return numbered;
    const struct ptop_resource *resource = find_resource(reader, index - count);
    return resource ? resource->stand_in : (ptop_function_id){0};
}

static bool add_function(struct reader *reader, uint64_t index, struct ptop_error *err) {
    TRY(require_tables(reader, err));
    const struct ptop_profile *profile = reader->view->profile;
    ptop_function_id function = find_function(reader, index);
    if (!function.i)
        return PTOP_UNUSABLE(err, "the profile has no function %" PRIu64, index);
    reader->names_addresses |= *ptop_function_library(profile, function) &&
                               strncmp(ptop_function_name(profile, function), "0x", 2) == 0;
    return PTOP_PUSH(&reader->functions, err, function);
}

static bool name_functions(struct reader *reader, struct step *step, struct ptop_error *err) {
    reader->functions.len = 0;
    if (ptop_transform_table[step->kind].argument == PTOP_ARGUMENT_FUNCTION) {
        uint64_t index;
        TRY(parse_index(step->argument, &index, err) && add_function(reader, index, err));
    } else {
        TRY(ptop_index_list_decode(step->argument, &reader->indexes, err));
        for (uint32_t i = 0; i < reader->indexes.len; i++)
            TRY(add_function(reader, reader->indexes.at[i], err));
        reader->has_old_js_path |=
            step->implementation == PTOP_JS && reader->view->version < PTOP_LINK_LABELS_IN_JS_PATHS;
    }
    reader->names.len = 0;
    TRY(ptop_selector_spell(reader->view->profile, reader->functions.at, reader->functions.len,
                            &reader->names, err));
    step->argument = ptop_buffer_text(&reader->names);
    return true;
}

static bool name_resource(struct reader *reader, struct step *step, struct ptop_error *err) {
    uint64_t index, stand_in;
    TRY(require_tables(reader, err) && parse_index(take_field(&step->argument), &index, err));
    const struct ptop_resource *resource = find_resource(reader, index);
    if (!resource)
        return PTOP_UNUSABLE(err, "the profile has no resource %" PRIu64, index);
    if (ptop_text_to_u64(step->argument, &stand_in)) {
        uint32_t *slot = ptop_map_slot(&reader->old_stand_ins, stand_in, err);
        TRY(slot);
        *slot = resource->stand_in.i;
    }
    step->argument = ptop_string_text(reader->view->profile, resource->name);
    return true;
}

static bool name_category(const struct ptop_link_view *view, struct step *step,
                          struct ptop_error *err) {
    uint64_t index;
    TRY(parse_index(step->argument, &index, err));
    if (index >= view->numbering->categories.len)
        return PTOP_UNUSABLE(err, "the profile has no category %" PRIu64, index);
    step->argument =
        ptop_text_of(ptop_category_name(view->profile, view->numbering->categories.at[index]));
    return true;
}

static bool read_step(struct reader *reader, struct ptop_text text, struct ptop_error *err) {
    struct step step;
    TRY(parse_step(text, &step, err));
    switch (ptop_transform_table[step.kind].argument) {
    case PTOP_ARGUMENT_FUNCTION:
    case PTOP_ARGUMENT_FUNCTIONS:
        TRY(name_functions(reader, &step, err));
        break;
    case PTOP_ARGUMENT_RESOURCE:
        TRY(name_resource(reader, &step, err));
        break;
    case PTOP_ARGUMENT_CATEGORY:
        TRY(name_category(reader->view, &step, err));
        break;
    case PTOP_ARGUMENT_NONE: /* no link has such a transform */
    case PTOP_ARGUMENT_TEXT:
        break;
    }
    return ptop_query_push(reader->view->query, step.kind, step.implementation, step.argument, err);
}

static bool read_steps(struct reader *reader, struct ptop_text list, struct ptop_error *err) {
    struct ptop_text text;
    for (uint32_t count = 0; ptop_text_split(&list, '~', &text); count++) {
        if (count == PTOP_MAX_LINK_TRANSFORMS)
            return ptop_add_warning(reader->view->profile, err,
                                    "only the link's first %" PRIu32 " transforms are applied",
                                    count);
        if (text.len && !read_step(reader, text, err))
            TRY(ptop_link_leave_out(reader->view, "transform", text, err));
    }
    return true;
}

static bool warn_of_doubts(const struct reader *reader, struct ptop_error *err) {
    if (reader->names_addresses)
        TRY(ptop_add_warning(reader->view->profile, err,
                             "the profile has no symbols, so the link's transforms may have been "
                             "made for other functions"));
    if (reader->has_old_js_path)
        TRY(ptop_add_warning(reader->view->profile, err,
                             "the JavaScript paths of a link this old leave out labels, and may "
                             "match nothing"));
    return true;
}

static const struct ptop_table_numbering *choose_tables(const struct ptop_link_view *view) {
    const struct ptop_numbering *numbering = view->numbering;
    if (view->version >= PTOP_LINK_SHARED_TABLES || !numbering->threads.len)
        return &numbering->shared;
    if (numbering->threads.len == 1)
        return &numbering->threads.at[0];
    if (view->threads.len == 1 && view->threads.at[0] < numbering->threads.len)
        return &numbering->threads.at[view->threads.at[0]];
    return NULL;
}

bool ptop_link_read_transforms(struct ptop_link_view *view, struct ptop_text list,
                               struct ptop_error *err) {
    if (view->version < PTOP_LINK_COMPACT_THREADS && memchr(list.at, ';', list.len))
        return PTOP_UNUSABLE(err, "it has a stack of transforms for each thread");
    struct reader reader = {.view = view, .tables = choose_tables(view)};
    bool ok = read_steps(&reader, list, err) && warn_of_doubts(&reader, err);
    ptop_map_free(&reader.old_stand_ins);
    free(reader.indexes.at);
    free(reader.functions.at);
    ptop_buffer_free(&reader.names);
    return ok;
}
