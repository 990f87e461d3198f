/* core/query/prepare.h: makes a profile ready for a query.
 *
 * A split's roots and a grouping's files, libraries or packages are functions in the profile's own
 * table, flagged as made. So their ids last as long as any other, through undo and while a live
 * capture grows, and views need no second table. No stack of the profile refers to them. */
#ifndef PTOP_CORE_QUERY_PREPARE_H
#define PTOP_CORE_QUERY_PREPARE_H

#include "core/model/profile.h"
#include "core/query/query.h"

/* Call it before running a query on a profile, and again when either has changed. It does only the
 * work that is still missing. */
bool ptop_query_prepare(struct ptop_profile *profile, const struct ptop_query *query,
                        struct ptop_error *err);

/* Whether the query tells own code from library code anywhere. */
bool ptop_query_needs_owners(const struct ptop_query *query);

/* Fails if the profile was not prepared for the query. */
bool ptop_query_require_prepared(const struct ptop_profile *profile, const struct ptop_query *query,
                                 struct ptop_error *err);

#endif
