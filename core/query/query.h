/* core/query/query.h: what to look at, as a value that is tied to no capture.
 * A zeroed query asks for everything. It owns its strings; change them through these functions. */
#ifndef PTOP_CORE_QUERY_QUERY_H
#define PTOP_CORE_QUERY_QUERY_H

#include "core/base/array.h"
#include "core/base/time.h"
#include "core/model/derived.h"
#include "core/query/transform.h"

struct ptop_text_list {
    char **at;
    uint32_t len, cap;
};

struct ptop_query {
    struct ptop_text_list threads; /* selectors; none means all */
    char *measure;                 /* NULL: the default */
    bool has_range;
    struct ptop_range range; /* from the start of the profile's extent */
    int64_t last;            /* nanoseconds before the end of that extent; 0: all */
    uint64_t frame_id;       /* 0: every frame */
    char *frame_marker;
    PTOP_ARRAY(struct ptop_transform) transforms;
    enum ptop_implementation implementation;
    char *search;
    struct ptop_text_list labels; /* the terms of core/query/label_filter.h */
    char *split_by;               /* "thread", "process" or "label:KEY"; or NULL */
    enum ptop_grouping group_by;
    bool own_code, invert, hide_idle;
};

enum ptop_split_kind {
    PTOP_NO_SPLIT,
    PTOP_SPLIT_BY_THREAD,
    PTOP_SPLIT_BY_PROCESS,
    PTOP_SPLIT_BY_LABEL
};

/* "", "thread", "process", or "label:", which the key follows. */
const char *ptop_split_name(enum ptop_split_kind kind);

struct ptop_split {
    enum ptop_split_kind kind;
    struct ptop_text key; /* of a label; borrowed from the query */
};

struct ptop_split ptop_query_split(const struct ptop_query *query);

/* Whether one stack can be under different roots on different threads. */
static inline bool ptop_query_splits_threads(const struct ptop_query *query) {
    return query->split_by && ptop_query_split(query).kind != PTOP_SPLIT_BY_LABEL;
}

/* In the order of the stages that they feed. */
enum ptop_option {
    PTOP_OPTION_THREAD,
    PTOP_OPTION_MEASURE,
    PTOP_OPTION_RANGE,
    PTOP_OPTION_LAST,
    PTOP_OPTION_FRAME_MARKER,
    PTOP_OPTION_FRAME_ID,
    PTOP_OPTION_SPLIT_BY,
    PTOP_OPTION_TRANSFORM,
    PTOP_OPTION_IMPLEMENTATION,
    PTOP_OPTION_SEARCH,
    PTOP_OPTION_LABEL,
    PTOP_OPTION_OWN_CODE,
    PTOP_OPTION_GROUP_BY,
    PTOP_OPTION_INVERT,
    PTOP_OPTION_HIDE_IDLE,
    PTOP_OPTION_COUNT,
};

struct ptop_option_info {
    const char *name;        /* the long option, without its dashes */
    const char *placeholder; /* NULL for a flag */
    const char *summary;
};

extern const struct ptop_option_info ptop_option_table[PTOP_OPTION_COUNT];

/* Sets an option from its text; a thread, label or transform is added to those that are there.
 * A flag ignores `value`. On failure the query is unchanged. */
bool ptop_query_set(struct ptop_query *query, enum ptop_option option, const char *value,
                    struct ptop_error *err);
/* Back to the default: all threads, no transforms, and so on. */
void ptop_query_clear(struct ptop_query *query, enum ptop_option option);
/* Replaces the query's range or frame. The times count from the start of the capture. */
void ptop_query_select_range(struct ptop_query *query, struct ptop_range range);
bool ptop_query_push(struct ptop_query *query, enum ptop_transform_kind kind,
                     enum ptop_implementation implementation, struct ptop_text argument,
                     struct ptop_error *err);
void ptop_query_remove_transform(struct ptop_query *query, uint32_t position);
void ptop_query_remove_label(struct ptop_query *query, uint32_t position);

/* Receives each option that is set, as ptop_query_set takes it; `value` is NULL for a flag. */
typedef bool ptop_option_visitor(void *context, enum ptop_option option, const char *value,
                                 struct ptop_error *err);
bool ptop_query_visit(const struct ptop_query *query, ptop_option_visitor *visit, void *context,
                      struct ptop_error *err);

/* Sets in `query` all that `more` sets. Transforms and labels are added; threads are replaced. */
bool ptop_query_overlay(struct ptop_query *query, const struct ptop_query *more,
                        struct ptop_error *err);
/* On failure *out is a zeroed query. */
bool ptop_query_copy(const struct ptop_query *query, struct ptop_query *out,
                     struct ptop_error *err);
/* Whether two queries give this option the same value. */
bool ptop_query_agree(const struct ptop_query *a, const struct ptop_query *b,
                      enum ptop_option option);
/* Whether no option is set. */
bool ptop_query_is_empty(const struct ptop_query *query);
void ptop_query_free(struct ptop_query *query); /* leaves it zeroed */

#endif
