/* core/query/check_names.h: checks the names that a user typed into a query. A query runs without
 * this, and then a name that the profile lacks matches nothing. */
#ifndef PTOP_CORE_QUERY_CHECK_NAMES_H
#define PTOP_CORE_QUERY_CHECK_NAMES_H

#include "core/model/profile.h"
#include "core/query/query.h"

/* Fails, offering the nearest names, on a function, library or category that none of the profiles
 * has. They must be prepared for the query.
 *
 * A name that only ptop shows (a shortened name, or a root or group of the query) is rewritten in
 * its explicit form. The choice is made here, once, so that it holds on both sides of a comparison
 * and does not change with later options. */
bool ptop_transform_check_names(const struct ptop_profile *const *profiles, size_t count,
                                const struct ptop_query *query, struct ptop_transform *transform,
                                struct ptop_error *err);

/* Fails on a label, or the key of a split, that none of the profiles has. */
bool ptop_query_check_labels(const struct ptop_profile *const *profiles, size_t count,
                             const struct ptop_query *query, struct ptop_error *err);

#endif
