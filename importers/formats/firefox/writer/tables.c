/* The tables that all threads share. */
#include <stdlib.h>

#include "importers/formats/firefox/writer/parts.h"

static void put_optional(struct output *out, uint32_t value) {
    if (value)
        put_integer(out, value);
    else
        put(out, "null");
}

static void put_flag(struct output *out, uint32_t flag) {
    put(out, flag ? "true" : "false");
}

static void put_optional_text(struct export_job *job, const char *before, ptop_string_id text) {
    put(job->out, before);
    if (text.i)
        put_json(job->out, "", export_text(job, text));
    else
        put(job->out, "null");
}

static void put_library(struct export_job *job, const struct ptop_library *library) {
    struct output *out = job->out;
    const ptop_string_id debug_name = library->debug_name.i ? library->debug_name : library->name;
    put_json(out, "{\"arch\":\"\",\"name\":", export_text(job, library->name));
    put_json(out, ",\"path\":", export_text(job, library->path));
    put_json(out, ",\"debugName\":", export_text(job, debug_name));
    put_json(out, ",\"debugPath\":", export_text(job, library->path));
    put_json(out, ",\"breakpadId\":", export_text(job, library->breakpad_id));
    put_optional_text(job, ",\"codeId\":", library->build_id);
    put(out, "}");
}

static void put_stacks(struct output *out, const struct ptop_stacks *stacks) {
    begin_table(out, "stackTable", stacks->len - 1);
    PUT_COLUMN(out, "frame", i, 1, stacks->len, put_row(out, stacks->location[i].i, "0"));
    PUT_COLUMN(out, "prefixOffset", i, 1, stacks->len,
               put_integer(out, stacks->parent[i].i ? i - stacks->parent[i].i : 0));
    put(out, "}");
}

static bool has_address(const struct ptop_location *location) {
    return location->flags & PTOP_LOCATION_HAS_ADDRESS && location->library.i &&
           location->address <= INT32_MAX;
}

/* In this version a caller's address lies within its call. */
static void put_address(struct output *out, const struct ptop_location *location, bool is_caller) {
    const bool steps_back =
        is_caller && location->flags & PTOP_LOCATION_RETURN_ADDRESS && location->address;
    put_integer(out, has_address(location) ? (int64_t)location->address - steps_back : -1);
}

static void put_category(struct export_job *job, ptop_category_id category) {
    if (category.i)
        put_integer(job->out, firefox_category(job, category));
    else
        put(job->out, "null");
}

static void put_frame_places(struct export_job *job, const bool *is_caller) {
    struct output *out = job->out;
    const struct ptop_location *at = job->profile->locations.at;
    const uint32_t end = job->profile->locations.len;
    PUT_COLUMN(out, "address", i, 1, end, put_address(out, &at[i], is_caller[i]));
    PUT_COLUMN(out, "lib", i, 1, end,
               put_row(out, has_address(&at[i]) ? at[i].library.i : 0, "-1"));
    PUT_COLUMN(out, "line", i, 1, end, put_optional(out, at[i].line));
    PUT_COLUMN(out, "inlineDepth", i, 1, end,
               put_integer(out, (at[i].flags & PTOP_LOCATION_INLINED) != 0));
}

static bool put_frames(struct export_job *job) {
    struct output *out = job->out;
    const struct ptop_stacks *stacks = &job->profile->stacks;
    const struct ptop_location *at = job->profile->locations.at;
    const uint32_t end = job->profile->locations.len;
    bool *is_caller;
    TRY(PTOP_NEW(is_caller, end, job->err));
    for (uint32_t i = 1; i < stacks->len; i++)
        is_caller[stacks->location[stacks->parent[i].i].i] = true;
    begin_table(out, "frameTable", end - 1);
    PUT_COLUMN(out, "func", i, 1, end, put_row(out, at[i].function.i, "0"));
    PUT_COLUMN(out, "category", i, 1, end, put_category(job, at[i].category));
    PUT_COLUMN(out, "subcategory", i, 1, end, put(out, at[i].category.i ? "0" : "null"));
    put_frame_places(job, is_caller);
    put_repeated(out, "column", end - 1, "null");
    put_repeated(out, "nativeSymbol", end - 1, "null");
    put_repeated(out, "innerWindowID", end - 1, "0");
    put_repeated(out, "originalLocation", end - 1, "null");
    put(out, "}");
    free(is_caller);
    return true;
}

static uint64_t source_key(const struct ptop_function *function) {
    return ptop_pair(function->file.i, function->file_identity.i);
}

/* Numbers the sources from 1 in the map. */
static bool put_sources(struct export_job *job, struct ptop_map *sources) {
    struct output *out = job->out;
    PTOP_ARRAY(const struct ptop_function *) firsts = {0};
    bool ok = true;
    for (uint32_t i = 1; ok && i < job->profile->functions.len; i++) {
        const struct ptop_function *function = &job->profile->functions.at[i];
        if (!function->file.i || ptop_map_get(sources, source_key(function)))
            continue;
        uint32_t *row = ptop_map_slot(sources, source_key(function), job->err);
        ok = row && PTOP_PUSH(&firsts, job->err, function);
        if (ok)
            *row = firsts.len;
    }
    begin_table(out, "sources", firsts.len);
    PUT_COLUMN(out, "id", i, 0, firsts.len,
               put_optional_text(job, "", firsts.at[i]->file_identity));
    PUT_COLUMN(out, "filename", i, 0, firsts.len, put_integer(out, firsts.at[i]->file.i));
    put_repeated(out, "startLine", firsts.len, "1");
    put_repeated(out, "startColumn", firsts.len, "1");
    put_repeated(out, "sourceMapURL", firsts.len, "null");
    put_repeated(out, "content", firsts.len, "null");
    put(out, "}");
    free(firsts.at);
    return ok;
}

static void put_function_places(struct export_job *job, const struct ptop_map *sources) {
    struct output *out = job->out;
    const struct ptop_function *at = job->profile->functions.at;
    const uint32_t end = job->profile->functions.len;
    PUT_COLUMN(out, "resource", i, 1, end, put_row(out, at[i].resource.i, "-1"));
    PUT_COLUMN(out, "source", i, 1, end,
               put_row(out, ptop_map_get(sources, source_key(&at[i])), "null"));
    PUT_COLUMN(out, "lineNumber", i, 1, end, put_optional(out, at[i].line));
    PUT_COLUMN(out, "columnNumber", i, 1, end, put_optional(out, at[i].column));
}

static void put_functions(struct export_job *job, const struct ptop_map *sources) {
    struct output *out = job->out;
    const struct ptop_function *at = job->profile->functions.at;
    const uint32_t end = job->profile->functions.len;
    begin_table(out, "funcTable", end - 1);
    PUT_COLUMN(out, "name", i, 1, end, put_integer(out, at[i].name.i));
    PUT_COLUMN(out, "isJS", i, 1, end, put_flag(out, at[i].flags & PTOP_FUNCTION_JS));
    PUT_COLUMN(out, "relevantForJS", i, 1, end,
               put_flag(out, at[i].flags & PTOP_FUNCTION_RELEVANT_FOR_JS));
    put_function_places(job, sources);
    put_repeated(out, "originalLocation", end - 1, "null");
    put(out, "}");
}

static void put_resources(struct export_job *job) {
    struct output *out = job->out;
    const struct ptop_resource *at = job->profile->resources.at;
    const uint32_t end = job->profile->resources.len;
    begin_table(out, "resourceTable", end - 1);
    PUT_COLUMN(out, "name", i, 1, end, put_integer(out, at[i].name.i));
    PUT_COLUMN(out, "type", i, 1, end, put_integer(out, at[i].type));
    put_repeated(out, "host", end - 1, "null");
    put(out, "}");
}

bool firefox_put_tables(struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    struct output *out = job->out;
    PUT_COLUMN(out, "libs", i, 1, profile->libraries.len,
               put_library(job, &profile->libraries.at[i]));
    put(out, ",\n\"shared\":{\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],"
             "\"name\":[],\"functionSize\":[]},"
             "\"sourceLocationTable\":{\"length\":0,\"source\":[],\"line\":[],\"column\":[]}");
    struct ptop_map sources = {0};
    const bool ok = put_frames(job) && put_sources(job, &sources);
    if (ok) {
        put_stacks(out, &profile->stacks);
        put_functions(job, &sources);
        put_resources(job);
        PUT_COLUMN(out, "stringArray", i, 0, profile->strings.texts.len,
                   put_json(out, "", profile->strings.texts.at[i]));
        put(out, "}");
    }
    ptop_map_free(&sources);
    return ok;
}
