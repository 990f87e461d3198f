#include "importers/formats/firefox/link/view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/measures.h"
#include "core/query/threads.h"
#include "importers/formats/firefox/link/transforms.h"
#include "importers/io/http/url.h"

static bool read_version(struct ptop_link_view *view, struct ptop_text value,
                         struct ptop_error *err) {
    uint64_t version;
    if (!ptop_text_to_u64(value, &version))
        return PTOP_UNUSABLE(err, "it is not a number");
    view->version = version;
    return version <= PTOP_LINK_NEWEST ||
           ptop_add_warning(view->profile, err,
                            "the link has version %" PRIu64 ", and is read as version %d", version,
                            PTOP_LINK_NEWEST);
}

static bool decode_threads(const struct ptop_link_view *view, struct ptop_text value,
                           struct ptop_index_list *out, struct ptop_error *err) {
    /* A link that was written by hand may have no version and yet use the later spelling. */
    if (view->version >= PTOP_LINK_COMPACT_THREADS ||
        !ptop_index_list_decode_decimal(value, out, err))
        TRY(ptop_index_list_decode(value, out, err));
    for (uint32_t i = 0; i < out->len; i++)
        if (out->at[i] >= view->profile->threads.len)
            return PTOP_UNUSABLE(err, "the profile has no thread %" PRIu32, out->at[i]);
    return true;
}

static bool read_threads(struct ptop_link_view *view, struct ptop_text value,
                         struct ptop_error *err) {
    if (!decode_threads(view, value, &view->threads, err)) {
        view->threads.len = 0;
        return false;
    }
    for (uint32_t i = 0; i < view->threads.len; i++)
        TRY(ptop_thread_select(view->profile, (ptop_thread_id){view->threads.at[i]}, view->query,
                               err));
    return true;
}

static bool parse_time(struct ptop_text digits, int64_t unit, int64_t *ns) {
    uint64_t count;
    return ptop_text_to_u64(digits, &count) && !__builtin_mul_overflow(count, unit, ns);
}

/* START, a letter for the unit, and LENGTH. A start of 0 is left out. */
static bool parse_range(struct ptop_text text, struct ptop_range *out) {
    int64_t sign = ptop_text_strip_prefix(&text, "-") ? -1 : 1;
    size_t letter = 0;
    while (letter < text.len && !strchr("mun", text.at[letter]))
        letter++;
    TRY(letter < text.len);
    int64_t unit = text.at[letter] == 'm'   ? PTOP_NS_PER_MS
                   : text.at[letter] == 'u' ? PTOP_NS_PER_US
                                            : 1;
    int64_t start = 0, length;
    TRY(!letter || parse_time(ptop_text_slice(text, 0, letter), sign * unit, &start));
    TRY(parse_time(ptop_text_slice(text, letter + 1, text.len), unit, &length));
    *out = (struct ptop_range){start, ptop_time_add(start, PTOP_MAX(length, 1))};
    return true;
}

static bool parse_seconds(struct ptop_text text, int64_t *ns) {
    return ptop_time_parse_ms(text, ns) && !__builtin_mul_overflow(*ns, 1000, ns);
}

/* START_END, in seconds, as links before version 5 have it. */
static bool parse_old_range(struct ptop_text text, struct ptop_range *out) {
    struct ptop_text start, end, more;
    return ptop_text_split(&text, '_', &start) && ptop_text_split(&text, '_', &end) &&
           !ptop_text_split(&text, '_', &more) && parse_seconds(start, &out->start) &&
           parse_seconds(end, &out->end);
}

static bool read_range(struct ptop_link_view *view, struct ptop_text value,
                       struct ptop_error *err) {
    struct ptop_text last = value, entry;
    while (ptop_text_split(&value, '~', &entry))
        last = entry;
    struct ptop_range range;
    if (!parse_range(last, &range) && !parse_old_range(last, &range))
        return PTOP_UNUSABLE(err, "it is not a range such as 1200m50");
    if (view->numbering->has_time_zero) {
        int64_t shift = ptop_time_subtract(view->numbering->time_zero, view->profile->extent.start);
        range =
            (struct ptop_range){ptop_time_add(range.start, shift), ptop_time_add(range.end, shift)};
    }
    if (!ptop_range_length(range))
        return PTOP_UNUSABLE(err, "it is empty");
    view->query->has_range = true;
    view->query->range = range;
    return true;
}

static bool read_search(struct ptop_link_view *view, struct ptop_text value,
                        struct ptop_error *err) {
    return ptop_query_set(view->query, PTOP_OPTION_SEARCH, value.at, err);
}

static bool read_implementation(struct ptop_link_view *view, struct ptop_text value,
                                struct ptop_error *err) {
    return ptop_query_set(view->query, PTOP_OPTION_IMPLEMENTATION, value.at, err);
}

static bool read_summary(struct ptop_link_view *view, struct ptop_text value,
                         struct ptop_error *err) {
    static const struct {
        const char *summary, *measure;
    } measures[] = {
        {"js-allocations", "js-alloc-bytes"},
        {"native-allocations", "alloc-bytes"},
        {"native-retained-allocations", "leaked-bytes"},
        {"native-deallocations-sites", "freed-bytes"},
    };
    if (ptop_text_is(value, "timing"))
        return true;
    const char *wanted = NULL;
    for (size_t i = 0; i < PTOP_COUNT(measures); i++)
        if (ptop_text_is(value, measures[i].summary))
            wanted = measures[i].measure;
    if (wanted && ptop_has_measure(view->profile, wanted))
        return ptop_query_set(view->query, PTOP_OPTION_MEASURE, wanted, err);
    return PTOP_UNUSABLE(err, "choose one of the profile's measures with --measure");
}

static bool read_unversioned_filters(struct ptop_link_view *view, struct ptop_text value,
                                     struct ptop_error *err) {
    (void)view, (void)value;
    return PTOP_UNUSABLE(err, "open the link in a browser, which brings it up to date");
}

static bool read_network_search(struct ptop_link_view *view, struct ptop_text value,
                                struct ptop_error *err) {
    (void)view, (void)value;
    return PTOP_UNUSABLE(err, "requests are markers here, so search the markers for it");
}

static bool read_symbol_server(struct ptop_link_view *view, struct ptop_text value,
                               struct ptop_error *err) {
    (void)value;
    /* The server's URL may hold credentials, so the warning does not quote it. */
    return ptop_add_warning(view->profile, err,
                            "the link's symbolServer is not applied: use --symbol-dir");
}

/* Hiding tracks changes a result only where the link selects no thread. */
static bool read_hidden_tracks(struct ptop_link_view *view, struct ptop_text value,
                               struct ptop_error *err) {
    (void)value;
    return view->threads.len || PTOP_UNUSABLE(err, "choose the threads with --thread");
}

/* In the order in which they are read. The value is not empty, and ends in a NUL. */
static const struct {
    const char *key;
    bool (*read)(struct ptop_link_view *view, struct ptop_text value, struct ptop_error *err);
} readers[] = {
    {"v", read_version},
    {"thread", read_threads},
    {"range", read_range},
    {"transforms", ptop_link_read_transforms},
    {"callTreeFilters", read_unversioned_filters},
    {"search", read_search},
    {"implementation", read_implementation},
    {"ctSummary", read_summary},
    {"networkSearch", read_network_search},
    {"symbolServer", read_symbol_server},
    {"tabID", read_hidden_tracks},
    {"hiddenGlobalTracks", read_hidden_tracks},
    {"hiddenLocalTracksByPid", read_hidden_tracks},
    {"hiddenThreads", read_hidden_tracks},
};

static bool find_setting(struct ptop_text settings, const char *key, struct ptop_text *value) {
    while (ptop_text_split(&settings, '&', value))
        if (ptop_text_strip_prefix(value, key) &&
            (!value->len || ptop_text_strip_prefix(value, "=")))
            return true;
    return false;
}

static bool has_flag(struct ptop_text settings, const char *key) {
    struct ptop_text ignored;
    return find_setting(settings, key, &ignored);
}

static bool read_values(struct ptop_link_view *view, struct ptop_text settings,
                        struct ptop_buffer *decoded, struct ptop_error *err) {
    for (size_t i = 0; i < PTOP_COUNT(readers); i++) {
        struct ptop_text value;
        if (!find_setting(settings, readers[i].key, &value) || !value.len)
            continue;
        decoded->len = 0;
        TRY(ptop_url_decode(decoded, value, true, err));
        value = ptop_buffer_text(decoded);
        TRY(readers[i].read(view, value, err) ||
            ptop_link_leave_out(view, readers[i].key, value, err));
    }
    return true;
}

bool ptop_link_read_view(struct ptop_text settings, const struct ptop_numbering *numbering,
                         struct ptop_profile *profile, struct ptop_query *query,
                         struct ptop_error *err) {
    query->invert = has_flag(settings, "invertCallstack");
    query->hide_idle = has_flag(settings, "hideIdleSamples");
    /* What links before version 3 have in place of implementation=js. */
    if (has_flag(settings, "jsOnly") || has_flag(settings, "hidePlatformDetails"))
        query->implementation = PTOP_JS;

    if (!query->invert && has_flag(settings, "invertFlameGraph"))
        TRY(ptop_add_warning(
            profile, err,
            "the link's invertFlameGraph is not applied: use --invert, which inverts every view"));

    struct ptop_link_view view = {.profile = profile, .numbering = numbering, .query = query};
    struct ptop_buffer decoded = {0};
    bool ok = read_values(&view, settings, &decoded, err);
    ptop_buffer_free(&decoded);
    free(view.threads.at);
    return ok;
}

bool ptop_link_read_marker_search(struct ptop_text settings, struct ptop_buffer *out,
                                  struct ptop_error *err) {
    struct ptop_text value;
    return !find_setting(settings, "markerSearch", &value) ||
           ptop_url_decode(out, value, true, err);
}
