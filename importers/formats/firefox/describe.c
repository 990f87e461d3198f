#include "importers/formats/firefox/describe.h"

#include <stdio.h>
#include <time.h>

#include "core/model/builder.h"

struct history {
    const char *format;
    double first_with_category_list, first_with_label_flag, newest;
};

static const struct history gecko_history = {"Gecko", 11, 14, 36};
static const struct history processed_history = {"Firefox processed", 12, 17, 75};

/* For a file without a list of its own. `bits` are the values by which old frames name them. */
static const struct {
    const char *name;
    enum ptop_color color;
    uint32_t bits[2];
} usual_categories[] = {
    {"Other", PTOP_COLOR_GREY, {0}},
    {"Idle", PTOP_COLOR_FAINT, {0}},
    {"Layout", PTOP_COLOR_PURPLE, {32}},
    {"JavaScript", PTOP_COLOR_YELLOW, {64}},
    {"GC / CC", PTOP_COLOR_ORANGE, {128, 256}},
    {"Network", PTOP_COLOR_CYAN, {512}},
    {"Graphics", PTOP_COLOR_GREEN, {1024}},
    {"DOM", PTOP_COLOR_BLUE, {0}},
};

/* For a file from before marker schemas. */
static const char *const usual_fields[][2] = {
    {"Text", "name"},          {"UserTiming", "name"},
    {"DOMEvent", "eventType"}, {"tracing", "category"},
    {"tracing", "eventType"},  {"Log", "module"},
    {"Log", "name"},           {"FileIO", "operation"},
    {"FileIO", "filename"},    {"PreferenceRead", "prefName"}};

static bool intern(const struct resolver *resolver, const char *text, ptop_string_id *out) {
    return ptop_intern_string(resolver->profile, ptop_text_of(text), out, resolver->err);
}

bool resolve_category(const struct resolver *resolver, struct row row, uint32_t column,
                      ptop_category_id *out) {
    uint32_t index = row_count(row, column);
    *out = (ptop_category_id){0};
    if (row_is_null(row, column))
        return true;
    if (resolver->has_category_bits) {
        const uint32_t bit = index;
        index = PTOP_COUNT(usual_categories) - 1;
        while (index && !(bit && (usual_categories[index].bits[0] == bit ||
                                  usual_categories[index].bits[1] == bit)))
            index--;
    } else if (resolver->meta->has_categories) {
        TRY(row_index(row, column, "categories", resolver->categories.len, true, &index));
    }
    if (index != PTOP_NO_ROW)
        *out = resolver->categories.at[index < resolver->categories.len ? index : 0];
    return true;
}

static bool add_category(struct resolver *resolver, struct ptop_category category) {
    ptop_category_id id;
    return ptop_intern_category(resolver->profile, category, &id, resolver->err) &&
           PTOP_PUSH(&resolver->categories, resolver->err, id);
}

static bool add_categories(struct resolver *resolver) {
    const struct raw_meta *meta = resolver->meta;
    struct ptop_category category = {0};
    for (uint32_t i = 0; i < meta->categories.len; i++)
        TRY(add_category(resolver, meta->categories.at[i]));
    for (size_t i = 0; !meta->has_categories && i < PTOP_COUNT(usual_categories); i++) {
        category.color = usual_categories[i].color;
        TRY(intern(resolver, usual_categories[i].name, &category.name) &&
            add_category(resolver, category));
    }
    category = (struct ptop_category){meta->grey_category, PTOP_COLOR_GREY};
    return (category.name.i || intern(resolver, usual_categories[0].name, &category.name)) &&
           ptop_intern_category(resolver->profile, category, &resolver->profile->default_category,
                                resolver->err);
}

/* Each process lists the schemas that it used, so most come several times. */
static bool add_schemas_of(const struct resolver *resolver, const struct raw_meta *meta,
                           struct ptop_map *seen) {
    for (uint32_t i = 0; i < meta->field_schemas.len; i++) {
        const struct ptop_field_schema field = meta->field_schemas.at[i];
        uint32_t *known =
            ptop_map_slot(seen, ptop_pair(field.payload_type.i, field.key.i), resolver->err);
        TRY(known &&
            (*known || PTOP_PUSH(&resolver->profile->field_schemas, resolver->err, field)));
        *known = true;
    }
    return true;
}

static bool add_schemas(const struct resolver *resolver, const struct raw_file *file) {
    struct ptop_map seen = {0};
    bool ok = add_schemas_of(resolver, &file->root.meta, &seen);
    for (uint32_t i = 0; ok && i < file->children.len; i++)
        ok = add_schemas_of(resolver, &file->children.at[i].meta, &seen);
    const bool has_none = seen.len == 0;
    ptop_map_free(&seen);
    for (size_t i = 0; ok && has_none && i < PTOP_COUNT(usual_fields); i++)
        ok = ptop_declare_field(resolver->profile, usual_fields[i][0], usual_fields[i][1], "",
                                resolver->err);
    return ok;
}

static bool add_facts(const struct resolver *resolver) {
    const struct raw_meta *meta = resolver->meta;
    for (size_t i = 0; i < RAW_FACT_COUNT; i++)
        TRY(ptop_add_fact(resolver->profile, raw_facts[i].label,
                          ptop_string_text(resolver->profile, meta->facts[i]), resolver->err));
    /* Converters put any clock here; only one from this century is a date. */
    if (!(meta->start_time > 1e12 && meta->start_time < 4e12))
        return true;
    const time_t seconds = (time_t)(meta->start_time / 1000);
    struct tm parts;
    char date[32];
    const size_t len =
        gmtime_r(&seconds, &parts) ? strftime(date, sizeof date, "%F %T UTC", &parts) : 0;
    return ptop_add_fact(resolver->profile, "Started", (struct ptop_text){date, len},
                         resolver->err);
}

bool describe_file(struct resolver *resolver, const struct raw_file *file) {
    const struct raw_meta *meta = resolver->meta = &file->root.meta;
    resolver->is_processed =
        meta->has_processed_version ||
        (file->root.threads.len && file->root.threads.at[0].tables.has_string_array);
    const struct history *history = resolver->is_processed ? &processed_history : &gecko_history;
    const double version = resolver->is_processed ? meta->processed_version : meta->version;
    resolver->has_category_bits =
        !meta->has_categories && version < history->first_with_category_list;
    resolver->has_old_labels = version < history->first_with_label_flag;
    if (!nanoseconds_of(meta->interval, &resolver->interval) || resolver->interval < 0)
        resolver->interval = 0;

    char digits[32];
    snprintf(digits, sizeof digits, "%.0f", version);
    resolver->profile->format = history->format;
    resolver->profile->samples_idle_threads = true;
    TRY(intern(resolver, digits, &resolver->profile->format_version));
    if (version > history->newest)
        TRY(ptop_add_warning(resolver->profile, resolver->err,
                             "%s version %s is newer than %.0f, the last that this ptop knows; "
                             "parts of it may be misread",
                             history->format, digits, history->newest));
    return add_categories(resolver) && add_schemas(resolver, file) && add_facts(resolver);
}
