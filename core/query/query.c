#include "core/query/query.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/query/functions/groups.h"
#include "core/query/label_filter.h"

const struct ptop_option_info ptop_option_table[PTOP_OPTION_COUNT] = {
    [PTOP_OPTION_THREAD] = {"thread", "SEL",
                            "Select threads by PID:TID, #N or part of a name; repeatable"},
    [PTOP_OPTION_MEASURE] = {"measure", "NAME", "Choose what to count, such as cpu, wall or zones"},
    [PTOP_OPTION_RANGE] = {"range", "A,B",
                           "Keep the time from A ms up to, but not including, B ms"},
    [PTOP_OPTION_LAST] = {"last", "SECONDS", "Keep only the last SECONDS of the capture"},
    [PTOP_OPTION_FRAME_MARKER] = {"frame-marker", "NAME",
                                  "Treat each marker or span named NAME as a frame"},
    [PTOP_OPTION_FRAME_ID] = {"frame-id", "N", "Keep only frame N"},
    [PTOP_OPTION_SPLIT_BY] = {"split-by", "WHAT",
                              "Give each thread, process or label:KEY its own root"},
    [PTOP_OPTION_TRANSFORM] = {"transform", "NAME=ARG",
                               "Apply a transform; repeatable, applied in order"},
    [PTOP_OPTION_IMPLEMENTATION] = {"implementation", "js|native",
                                    "Show only JS, Python and Java, or only native code"},
    [PTOP_OPTION_SEARCH] = {"search", "TEXT", "Keep only the stacks that match every term"},
    [PTOP_OPTION_LABEL] = {"label", "KEY=VALUE",
                           "Keep only the samples with this label; repeatable"},
    [PTOP_OPTION_OWN_CODE] = {"own-code", NULL,
                              "Add the cost of libraries to your code that calls them"},
    [PTOP_OPTION_GROUP_BY] = {"group-by", "WHAT", "Merge functions by file, library or package"},
    [PTOP_OPTION_INVERT] = {"invert", NULL, "Put leaf functions at the root"},
    [PTOP_OPTION_HIDE_IDLE] = {"hide-idle", NULL, "Drop idle samples"},
};

/* An empty value stands for the default. */
static bool replace(char **field, const char *value, struct ptop_error *err) {
    char *copy = NULL;
    TRY(!*value || (copy = ptop_text_copy(ptop_text_of(value), err)) != NULL);
    free(*field);
    *field = copy;
    return true;
}

static bool list_add(struct ptop_text_list *list, const char *value, struct ptop_error *err) {
    TRY(PTOP_RESERVE(list, (size_t)list->len + 1, err));
    TRY(list->at[list->len] = ptop_text_copy(ptop_text_of(value), err));
    list->len++;
    return true;
}

static void list_clear(struct ptop_text_list *list) {
    while (list->len)
        free(list->at[--list->len]);
}

static bool lists_agree(const struct ptop_text_list *a, const struct ptop_text_list *b) {
    TRY(a->len == b->len);
    for (uint32_t i = 0; i < a->len; i++)
        TRY(strcmp(a->at[i], b->at[i]) == 0);
    return true;
}

static bool add_label(struct ptop_query *query, const char *value, struct ptop_error *err) {
    if (!ptop_label_term_parse(ptop_text_of(value), &(struct ptop_label_term){0}))
        return PTOP_FAIL(err, PTOP_E_QUERY, "KEY=VALUE or KEY!=VALUE",
                         "ptop labels lists the keys and their values.",
                         "\"%.200s\" is not KEY=VALUE", value);
    return list_add(&query->labels, value, err);
}

const char *ptop_split_name(enum ptop_split_kind kind) {
    static const char *const names[] = {"", "thread", "process", "label:"};
    return names[kind];
}

static struct ptop_split parse_split(const char *value) {
    struct ptop_split split = {PTOP_NO_SPLIT, ptop_text_of(value)};
    if (ptop_text_is(split.key, ptop_split_name(PTOP_SPLIT_BY_THREAD)))
        split.kind = PTOP_SPLIT_BY_THREAD;
    else if (ptop_text_is(split.key, ptop_split_name(PTOP_SPLIT_BY_PROCESS)))
        split.kind = PTOP_SPLIT_BY_PROCESS;
    else if (ptop_text_strip_prefix(&split.key, ptop_split_name(PTOP_SPLIT_BY_LABEL)) &&
             split.key.len)
        split.kind = PTOP_SPLIT_BY_LABEL;
    return split;
}

struct ptop_split ptop_query_split(const struct ptop_query *query) {
    return parse_split(query->split_by ? query->split_by : "");
}

static bool set_split(struct ptop_query *query, const char *value, struct ptop_error *err) {
    if (parse_split(value).kind == PTOP_NO_SPLIT)
        return PTOP_FAIL(err, PTOP_E_QUERY, "thread, process or label:KEY",
                         "Write it as in --split-by label:tenant.", "cannot split by \"%.200s\"",
                         value);
    return replace(&query->split_by, value, err);
}

static bool add_thread(struct ptop_query *query, const char *value, struct ptop_error *err) {
    if (!*value)
        return PTOP_FAIL(err, PTOP_E_QUERY, "PID:TID, #N or part of a name",
                         "ptop threads lists the threads.", "the thread selector is empty");
    return list_add(&query->threads, value, err);
}

static bool set_range(struct ptop_query *query, const char *value, struct ptop_error *err) {
    struct ptop_text end = ptop_text_of(value), start = {"", 0};
    struct ptop_range range;
    ptop_text_split(&end, ',', &start);
    if (!end.at || !ptop_time_parse_ms(ptop_text_trim(start), &range.start) ||
        !ptop_time_parse_ms(ptop_text_trim(end), &range.end) || range.start >= range.end)
        return PTOP_FAIL(err, PTOP_E_QUERY, "A,B in milliseconds, with A less than B",
                         "Write it as in --range 100,250.5.", "\"%.200s\" is not a range", value);
    query->has_range = true;
    query->range = range;
    return true;
}

/* Seconds are read and written as milliseconds are, and so to the microsecond. */
enum { MS_PER_S = PTOP_NS_PER_S / PTOP_NS_PER_MS };

static bool set_last(struct ptop_query *query, const char *value, struct ptop_error *err) {
    int64_t last;
    if (!ptop_time_parse_ms(ptop_text_of(value), &last) || last <= 0 || last > INT64_MAX / MS_PER_S)
        return PTOP_FAIL(err, PTOP_E_QUERY, "seconds, above 0", "Write it as in --last 2.5.",
                         "\"%.200s\" is not a number of seconds", value);
    query->last = last * MS_PER_S;
    return true;
}

static bool set_frame_id(struct ptop_query *query, const char *value, struct ptop_error *err) {
    const uint64_t largest_safe_integer = (UINT64_C(1) << 53) - 1;
    uint64_t id;
    if (!ptop_text_to_u64(ptop_text_of(value), &id) || id < 1 || id > largest_safe_integer)
        return PTOP_FAIL(err, PTOP_E_QUERY, "a whole number from 1 to 2^53-1",
                         "ptop frames lists the frames.", "\"%.200s\" is not a frame id", value);
    query->frame_id = id;
    return true;
}

static bool add_transform(struct ptop_query *query, const char *value, struct ptop_error *err) {
    TRY(PTOP_RESERVE(&query->transforms, (size_t)query->transforms.len + 1, err));
    TRY(ptop_transform_parse(ptop_text_of(value), &query->transforms.at[query->transforms.len],
                             err));
    query->transforms.len++;
    return true;
}

bool ptop_query_set(struct ptop_query *query, enum ptop_option option, const char *value,
                    struct ptop_error *err) {
    switch (option) {
    case PTOP_OPTION_THREAD:
        return add_thread(query, value, err);
    case PTOP_OPTION_MEASURE:
        return replace(&query->measure, value, err);
    case PTOP_OPTION_RANGE:
        return set_range(query, value, err);
    case PTOP_OPTION_LAST:
        return set_last(query, value, err);
    case PTOP_OPTION_FRAME_MARKER:
        return replace(&query->frame_marker, value, err);
    case PTOP_OPTION_FRAME_ID:
        return set_frame_id(query, value, err);
    case PTOP_OPTION_TRANSFORM:
        return add_transform(query, value, err);
    case PTOP_OPTION_IMPLEMENTATION:
        return ptop_implementation_parse(ptop_text_of(value), &query->implementation) ||
               PTOP_FAIL(err, PTOP_E_QUERY, "js, native or combined", "Pass one of those words.",
                         "\"%.200s\" is not an implementation", value);
    case PTOP_OPTION_SEARCH:
        return replace(&query->search, value, err);
    case PTOP_OPTION_LABEL:
        return add_label(query, value, err);
    case PTOP_OPTION_SPLIT_BY:
        return set_split(query, value, err);
    case PTOP_OPTION_GROUP_BY:
        return ptop_grouping_parse(ptop_text_of(value), &query->group_by) ||
               PTOP_FAIL(err, PTOP_E_QUERY, "file, library, package or function",
                         "Pass one of those words.", "cannot group by \"%.200s\"", value);
    case PTOP_OPTION_OWN_CODE:
        query->own_code = true;
        break;
    case PTOP_OPTION_INVERT:
        query->invert = true;
        break;
    case PTOP_OPTION_HIDE_IDLE:
        query->hide_idle = true;
        break;
    case PTOP_OPTION_COUNT:
        break;
    }
    return true;
}

static void clear_text(char **field) {
    free(*field);
    *field = NULL;
}

void ptop_query_clear(struct ptop_query *query, enum ptop_option option) {
    switch (option) {
    case PTOP_OPTION_THREAD:
        list_clear(&query->threads);
        break;
    case PTOP_OPTION_MEASURE:
        clear_text(&query->measure);
        break;
    case PTOP_OPTION_RANGE:
        query->has_range = false;
        query->range = (struct ptop_range){0};
        break;
    case PTOP_OPTION_LAST:
        query->last = 0;
        break;
    case PTOP_OPTION_FRAME_MARKER:
        clear_text(&query->frame_marker);
        break;
    case PTOP_OPTION_FRAME_ID:
        query->frame_id = 0;
        break;
    case PTOP_OPTION_TRANSFORM:
        while (query->transforms.len)
            clear_text(&query->transforms.at[--query->transforms.len].argument);
        break;
    case PTOP_OPTION_IMPLEMENTATION:
        query->implementation = PTOP_COMBINED;
        break;
    case PTOP_OPTION_SEARCH:
        clear_text(&query->search);
        break;
    case PTOP_OPTION_LABEL:
        list_clear(&query->labels);
        break;
    case PTOP_OPTION_SPLIT_BY:
        clear_text(&query->split_by);
        break;
    case PTOP_OPTION_GROUP_BY:
        query->group_by = PTOP_GROUP_BY_FUNCTION;
        break;
    case PTOP_OPTION_OWN_CODE:
        query->own_code = false;
        break;
    case PTOP_OPTION_INVERT:
        query->invert = false;
        break;
    case PTOP_OPTION_HIDE_IDLE:
        query->hide_idle = false;
        break;
    case PTOP_OPTION_COUNT:
        break;
    }
}

void ptop_query_select_range(struct ptop_query *query, struct ptop_range range) {
    ptop_query_clear(query, PTOP_OPTION_FRAME_ID);
    query->has_range = true;
    query->range = range;
}

bool ptop_query_push(struct ptop_query *query, enum ptop_transform_kind kind,
                     enum ptop_implementation implementation, struct ptop_text argument,
                     struct ptop_error *err) {
    TRY(PTOP_RESERVE(&query->transforms, (size_t)query->transforms.len + 1, err));
    char *copy = ptop_text_copy(argument, err);
    TRY(copy);
    query->transforms.at[query->transforms.len++] =
        (struct ptop_transform){.kind = kind, .implementation = implementation, .argument = copy};
    return true;
}

void ptop_query_remove_transform(struct ptop_query *query, uint32_t position) {
    struct ptop_transform *removed = &query->transforms.at[position];
    free(removed->argument);
    memmove(removed, removed + 1, (--query->transforms.len - position) * sizeof *removed);
}

void ptop_query_remove_label(struct ptop_query *query, uint32_t position) {
    char **removed = &query->labels.at[position];
    free(*removed);
    memmove(removed, removed + 1, (--query->labels.len - position) * sizeof *removed);
}

static bool visit_all(const struct ptop_query *query, ptop_option_visitor *visit, void *context,
                      struct ptop_buffer *text, struct ptop_error *err) {
    for (uint32_t i = 0; i < query->threads.len; i++)
        TRY(visit(context, PTOP_OPTION_THREAD, query->threads.at[i], err));
    TRY(!query->measure || visit(context, PTOP_OPTION_MEASURE, query->measure, err));
    if (query->has_range)
        TRY(ptop_time_append_ms(text, query->range.start, err) &&
            ptop_buffer_append(text, ptop_text_of(","), err) &&
            ptop_time_append_ms(text, query->range.end, err) &&
            visit(context, PTOP_OPTION_RANGE, text->at, err));
    text->len = 0;
    if (query->last)
        TRY(ptop_time_append_ms(text, query->last / MS_PER_S, err) &&
            visit(context, PTOP_OPTION_LAST, text->at, err));
    TRY(!query->frame_marker || visit(context, PTOP_OPTION_FRAME_MARKER, query->frame_marker, err));
    text->len = 0;
    if (query->frame_id)
        TRY(ptop_buffer_printf(text, err, "%" PRIu64, query->frame_id) &&
            visit(context, PTOP_OPTION_FRAME_ID, text->at, err));
    TRY(!query->split_by || visit(context, PTOP_OPTION_SPLIT_BY, query->split_by, err));
    for (uint32_t i = 0; i < query->transforms.len; i++) {
        text->len = 0;
        TRY(ptop_transform_spell(&query->transforms.at[i], text, err) &&
            visit(context, PTOP_OPTION_TRANSFORM, text->at, err));
    }
    if (query->implementation != PTOP_COMBINED)
        TRY(visit(context, PTOP_OPTION_IMPLEMENTATION,
                  ptop_implementation_name(query->implementation), err));
    TRY(!query->search || visit(context, PTOP_OPTION_SEARCH, query->search, err));
    for (uint32_t i = 0; i < query->labels.len; i++)
        TRY(visit(context, PTOP_OPTION_LABEL, query->labels.at[i], err));
    TRY(!query->own_code || visit(context, PTOP_OPTION_OWN_CODE, NULL, err));
    if (query->group_by != PTOP_GROUP_BY_FUNCTION)
        TRY(visit(context, PTOP_OPTION_GROUP_BY, ptop_grouping_name(query->group_by), err));
    TRY(!query->invert || visit(context, PTOP_OPTION_INVERT, NULL, err));
    return !query->hide_idle || visit(context, PTOP_OPTION_HIDE_IDLE, NULL, err);
}

bool ptop_query_visit(const struct ptop_query *query, ptop_option_visitor *visit, void *context,
                      struct ptop_error *err) {
    struct ptop_buffer text = {0};
    const bool ok = visit_all(query, visit, context, &text, err);
    ptop_buffer_free(&text);
    return ok;
}

static bool set_option(void *query, enum ptop_option option, const char *value,
                       struct ptop_error *err) {
    return ptop_query_set(query, option, value ? value : "", err);
}

bool ptop_query_overlay(struct ptop_query *query, const struct ptop_query *more,
                        struct ptop_error *err) {
    if (more->threads.len)
        ptop_query_clear(query, PTOP_OPTION_THREAD);
    return ptop_query_visit(more, set_option, query, err);
}

bool ptop_query_copy(const struct ptop_query *query, struct ptop_query *out,
                     struct ptop_error *err) {
    *out = (struct ptop_query){0};
    if (ptop_query_overlay(out, query, err))
        return true;
    ptop_query_free(out);
    return false;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool ptop_query_agree(const struct ptop_query *a, const struct ptop_query *b,
                      enum ptop_option option) {
    uint32_t i = 0;
    switch (option) {
    case PTOP_OPTION_THREAD:
        return lists_agree(&a->threads, &b->threads);
    case PTOP_OPTION_MEASURE:
        return same_text(a->measure, b->measure);
    case PTOP_OPTION_RANGE:
        return a->has_range == b->has_range &&
               (!a->has_range ||
                (a->range.start == b->range.start && a->range.end == b->range.end));
    case PTOP_OPTION_LAST:
        return a->last == b->last;
    case PTOP_OPTION_FRAME_MARKER:
        return same_text(a->frame_marker, b->frame_marker);
    case PTOP_OPTION_FRAME_ID:
        return a->frame_id == b->frame_id;
    case PTOP_OPTION_TRANSFORM:
        while (i < a->transforms.len && i < b->transforms.len &&
               ptop_transform_equal(&a->transforms.at[i], &b->transforms.at[i]))
            i++;
        return i == a->transforms.len && i == b->transforms.len;
    case PTOP_OPTION_IMPLEMENTATION:
        return a->implementation == b->implementation;
    case PTOP_OPTION_SEARCH:
        return same_text(a->search, b->search);
    case PTOP_OPTION_LABEL:
        return lists_agree(&a->labels, &b->labels);
    case PTOP_OPTION_SPLIT_BY:
        return same_text(a->split_by, b->split_by);
    case PTOP_OPTION_GROUP_BY:
        return a->group_by == b->group_by;
    case PTOP_OPTION_OWN_CODE:
        return a->own_code == b->own_code;
    case PTOP_OPTION_INVERT:
        return a->invert == b->invert;
    case PTOP_OPTION_HIDE_IDLE:
        return a->hide_idle == b->hide_idle;
    case PTOP_OPTION_COUNT:
        break;
    }
    return true;
}

bool ptop_query_is_empty(const struct ptop_query *query) {
    for (enum ptop_option option = PTOP_OPTION_THREAD; option < PTOP_OPTION_COUNT; option++)
        TRY(ptop_query_agree(query, &(struct ptop_query){0}, option));
    return true;
}

void ptop_query_free(struct ptop_query *query) {
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        ptop_query_clear(query, option);
    free(query->threads.at);
    free(query->labels.at);
    free(query->transforms.at);
    *query = (struct ptop_query){0};
}
