#include "importers/formats/firefox/meta.h"

#include <stdlib.h>

#include "core/base/path.h"
#include "core/model/builder.h"

static const struct table_layout extension_layout = {
    .names = {[EXTENSION_ID] = "id", [EXTENSION_NAME] = "name", [EXTENSION_URL] = "baseURL"}};

struct word {
    const char *text;
    uint32_t meaning;
};

static uint32_t meaning_of(const struct word *words, size_t count, const char *text) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(words[i].text, text) == 0)
            return words[i].meaning;
    return 0;
}

bool meta_read_text(struct ptop_json *json, struct ptop_profile *profile, ptop_string_id *out) {
    const enum ptop_json_type type = ptop_json_peek(json);
    struct ptop_text text = {"", 0};
    TRY(type == PTOP_JSON_STRING   ? ptop_json_string(json, &text)
        : type == PTOP_JSON_NUMBER ? ptop_json_raw(json, &text)
                                   : ptop_json_skip(json));
    return ptop_intern_string(profile, text, out, json->err);
}

/* Reads an object for the texts under `count` of its keys. */
static bool read_texts(struct ptop_json *json, struct ptop_profile *profile,
                       const char *const *keys, size_t count, ptop_string_id *out) {
    memset(out, 0, count * sizeof *out);
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);) {
        size_t i = 0;
        while (i < count && !ptop_text_is(key, keys[i]))
            i++;
        TRY(i < count ? meta_read_text(json, profile, &out[i]) : ptop_json_skip(json));
    }
    return !json->failed;
}

static bool read_categories(struct ptop_json *json, struct ptop_profile *profile,
                            struct raw_meta *meta) {
    static const struct word colors[] = {
        {"transparent", PTOP_COLOR_FAINT}, {"red", PTOP_COLOR_RED},
        {"lightred", PTOP_COLOR_RED},      {"orange", PTOP_COLOR_ORANGE},
        {"yellow", PTOP_COLOR_YELLOW},     {"green", PTOP_COLOR_GREEN},
        {"lightgreen", PTOP_COLOR_GREEN},  {"lightblue", PTOP_COLOR_CYAN},
        {"blue", PTOP_COLOR_BLUE},         {"purple", PTOP_COLOR_PURPLE},
        {"magenta", PTOP_COLOR_MAGENTA},   {"brown", PTOP_COLOR_BROWN}};
    static const char *const keys[] = {"name", "color"};
    meta->has_categories = true;
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        ptop_string_id texts[PTOP_COUNT(keys)];
        TRY(read_texts(json, profile, keys, PTOP_COUNT(keys), texts));
        const char *color = ptop_string(profile, texts[1]);
        if (!meta->grey_category.i && strcmp(color, "grey") == 0)
            meta->grey_category = texts[0];
        const struct ptop_category category = {texts[0],
                                               meaning_of(colors, PTOP_COUNT(colors), color)};
        TRY(PTOP_PUSH(&meta->categories, json->err, category));
    }
    return !json->failed;
}

static bool read_fields(struct ptop_json *json, struct ptop_profile *profile,
                        struct raw_meta *meta) {
    static const struct word formats[] = {{"unique-string", PTOP_FIELD_STRING_INDEX},
                                          {"flow-id", PTOP_FIELD_STRING_INDEX},
                                          {"terminating-flow-id", PTOP_FIELD_STRING_INDEX},
                                          {"seconds", PTOP_FIELD_SECONDS},
                                          {"duration", PTOP_FIELD_MILLISECONDS},
                                          {"time", PTOP_FIELD_MILLISECONDS},
                                          {"milliseconds", PTOP_FIELD_MILLISECONDS},
                                          {"microseconds", PTOP_FIELD_MICROSECONDS},
                                          {"nanoseconds", PTOP_FIELD_NANOSECONDS},
                                          {"bytes", PTOP_FIELD_BYTES},
                                          {"percentage", PTOP_FIELD_FRACTION}};
    static const char *const keys[] = {"key", "label", "format"};
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json)) {
        ptop_string_id texts[PTOP_COUNT(keys)];
        TRY(read_texts(json, profile, keys, PTOP_COUNT(keys), texts));
        const struct ptop_field_schema field = {
            .key = texts[0],
            .label = texts[1],
            .format = meaning_of(formats, PTOP_COUNT(formats), ptop_string(profile, texts[2]))};
        TRY(!field.key.i || PTOP_PUSH(&meta->field_schemas, json->err, field));
    }
    return !json->failed;
}

static bool read_marker_schema(struct ptop_json *json, struct ptop_profile *profile,
                               struct raw_meta *meta) {
    const uint32_t first = meta->field_schemas.len;
    ptop_string_id type = {0};
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);) {
        if (ptop_text_is(key, "name"))
            TRY(meta_read_text(json, profile, &type));
        else if ((ptop_text_is(key, "fields") || ptop_text_is(key, "data")) &&
                 ptop_json_peek(json) == PTOP_JSON_ARRAY)
            TRY(read_fields(json, profile, meta));
        else
            TRY(ptop_json_skip(json));
    }
    for (uint32_t i = first; i < meta->field_schemas.len; i++)
        meta->field_schemas.at[i].payload_type = type;
    return !json->failed;
}

static bool read_fact(struct ptop_json *json, struct ptop_profile *profile, struct raw_meta *meta,
                      struct ptop_text key) {
    for (size_t i = 0; i < RAW_FACT_COUNT; i++)
        if (ptop_text_is(key, raw_facts[i].key))
            return meta_read_text(json, profile, &meta->facts[i]);
    return ptop_json_skip(json);
}

const struct raw_fact raw_facts[RAW_FACT_COUNT] = {{"product", "Product"},
                                                   {"misc", "Version"},
                                                   {"appBuildID", "Build"},
                                                   {"importedFrom", "Imported from"},
                                                   {"arguments", "Arguments"},
                                                   {"oscpu", "System"},
                                                   {"device", "Device"},
                                                   {"CPUName", "Processor"},
                                                   {"logicalCPUs", "Logical CPUs"},
                                                   {"completeness", "Completeness"}};

static bool read_member(struct ptop_json *json, const struct ptop_import *import,
                        struct raw_meta *meta, struct ptop_text key) {
    static const char *const cpu_key[] = {"threadCPUDelta"};
    struct ptop_profile *profile = import->profile;
    if (ptop_json_peek(json) == PTOP_JSON_NULL)
        return ptop_json_skip(json);
    if (ptop_text_is(key, "version"))
        return ptop_json_number(json, &meta->version);
    if (ptop_text_is(key, "preprocessedProfileVersion"))
        return meta->has_processed_version = ptop_json_number(json, &meta->processed_version);
    if (ptop_text_is(key, "startTime"))
        return meta->has_start_time = ptop_json_number(json, &meta->start_time);
    if (ptop_text_is(key, "profilingStartTime"))
        return meta->has_profiling_start = ptop_json_number(json, &meta->profiling_start);
    if (ptop_text_is(key, "interval"))
        return ptop_json_number(json, &meta->interval);
    if (ptop_text_is(key, "sampleUnits"))
        return read_texts(json, profile, cpu_key, 1, &meta->cpu_unit);
    if (ptop_text_is(key, "categories"))
        return read_categories(json, profile, meta);
    if (ptop_text_is(key, "extensions") && ptop_json_peek(json) == PTOP_JSON_OBJECT)
        return table_read(json, import, &extension_layout, &meta->extensions);
    if (!ptop_text_is(key, "markerSchema"))
        return read_fact(json, profile, meta, key);
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json))
        TRY(read_marker_schema(json, profile, meta));
    return !json->failed;
}

bool meta_read(struct ptop_json *json, const struct ptop_import *import, struct raw_meta *meta) {
    meta_free(meta);
    meta->present = true;
    TRY(ptop_json_enter_object(json));
    for (struct ptop_text key; ptop_json_next_key(json, &key);)
        TRY(read_member(json, import, meta, key));
    return !json->failed;
}

void meta_free(struct raw_meta *meta) {
    free(meta->categories.at);
    free(meta->field_schemas.at);
    table_free(&meta->extensions);
    *meta = (struct raw_meta){0};
}

/* From its digits, because a double cannot hold every address. */
static uint64_t address_of(const struct ptop_profile *profile, ptop_string_id digits) {
    uint64_t address;
    return ptop_text_to_u64(ptop_string_text(profile, digits), &address) ? address : 0;
}

static bool read_library(struct ptop_json *json, struct ptop_profile *profile,
                         struct raw_libraries *libraries) {
    enum { NAME, PATH, DEBUG_NAME, BREAKPAD_ID, CODE_ID, START, END, OFFSET, KEY_COUNT };
    static const char *const keys[KEY_COUNT] = {"name",   "path",  "debugName", "breakpadId",
                                                "codeId", "start", "end",       "offset"};
    ptop_string_id texts[KEY_COUNT];
    TRY(read_texts(json, profile, keys, KEY_COUNT, texts));
    if (!texts[PATH].i) {
        /* The oldest files have the whole path as the name. */
        struct ptop_text name = ptop_string_text(profile, texts[NAME]);
        const size_t base = ptop_foreign_folder_length(name);
        texts[PATH] = texts[NAME];
        TRY(ptop_intern_string(profile, ptop_text_slice(name, base, name.len), &texts[NAME],
                               json->err));
    }
    const struct raw_library library = {
        {texts[NAME], texts[PATH], texts[DEBUG_NAME], texts[BREAKPAD_ID], texts[CODE_ID]},
        address_of(profile, texts[START]),
        address_of(profile, texts[END]),
        address_of(profile, texts[OFFSET])};
    return PTOP_PUSH(libraries, json->err, library);
}

static bool read_library_list(struct ptop_json *json, struct ptop_profile *profile,
                              struct raw_libraries *libraries) {
    libraries->len = 0;
    TRY(ptop_json_enter_array(json));
    while (ptop_json_next_item(json))
        TRY(read_library(json, profile, libraries));
    return !json->failed;
}

bool meta_read_libraries(struct ptop_json *json, struct ptop_profile *profile,
                         struct raw_libraries *libraries) {
    if (ptop_json_peek(json) == PTOP_JSON_NULL)
        return ptop_json_skip(json);
    if (ptop_json_peek(json) != PTOP_JSON_STRING)
        return read_library_list(json, profile, libraries);

    /* Gecko 3 wrote the list as JSON inside a string. */
    ptop_string_id quoted;
    TRY(meta_read_text(json, profile, &quoted));
    struct ptop_json inner;
    ptop_json_open_text(&inner, ptop_string_text(profile, quoted), json->err);
    const bool ok = read_library_list(&inner, profile, libraries) && ptop_json_finish(&inner);
    ptop_json_close(&inner);
    if (!ok)
        ptop_json_locate(json, json->err);
    return ok;
}
