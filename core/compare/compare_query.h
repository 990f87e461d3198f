/* core/compare/compare_query.h: one query, fitted to each of two captures. */
#ifndef PTOP_CORE_COMPARE_COMPARE_QUERY_H
#define PTOP_CORE_COMPARE_COMPARE_QUERY_H

#include "core/model/profile.h"
#include "core/query/query.h"

/* The query to run on `own` when it is compared with `other`:
 * - a thread selector that fits only `other` stands for the threads of the same names;
 * - a measure that only `other` has gives way to the default;
 * - without a measure, if only one side has the other's default, both use that one.
 * Whatever still does not fit, such as a frame id, fails when the query is run.
 * On failure *out is a zeroed query. */
bool ptop_compare_query(const struct ptop_profile *own, const struct ptop_profile *other,
                        const struct ptop_query *query, struct ptop_query *out,
                        struct ptop_error *err);

#endif
