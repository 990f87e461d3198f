/* core/query/label_filter.h: the terms of --label, which are KEY=VALUE or KEY!=VALUE.
 * A value may be a /PATTERN/. A sample must match one term of each key that has any with "=", and
 * none of those with "!=". */
#ifndef PTOP_CORE_QUERY_LABEL_FILTER_H
#define PTOP_CORE_QUERY_LABEL_FILTER_H

#include "core/model/profile.h"
#include "core/query/query.h"

/* Borrows its text. */
struct ptop_label_term {
    struct ptop_text key, value;
    bool excludes;
};

/* False if the text has no key or no equals sign. */
bool ptop_label_term_parse(struct ptop_text text, struct ptop_label_term *out);

/* For each set of labels, whether the query keeps it. The caller frees *out, even on failure. */
bool ptop_labels_kept(const struct ptop_profile *profile, const struct ptop_query *query,
                      bool **out, struct ptop_error *err);

/* Fails, offering the nearest names, unless one of the profiles has such a label. A term whose
 * value's `at` is NULL asks only for the key. */
bool ptop_label_check(const struct ptop_profile *const *profiles, size_t count,
                      struct ptop_label_term term, struct ptop_error *err);

#endif
