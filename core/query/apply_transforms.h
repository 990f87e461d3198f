/* core/query/apply_transforms.h: what each transform and filter does to a stage. Both change it in
 * place. */
#ifndef PTOP_CORE_QUERY_APPLY_TRANSFORMS_H
#define PTOP_CORE_QUERY_APPLY_TRANSFORMS_H

#include "core/query/weighted_stacks.h"

/* The query's transform at this position. A marker filter changes nothing here: it acted when the
 * stacks were weighed. */
bool ptop_stage_transform(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                          const struct ptop_query *query, uint32_t position,
                          struct ptop_error *err);

/* Whether the query has any of the steps that ptop_stage_filter applies. */
bool ptop_query_has_filters(const struct ptop_query *query);

/* The query's label, idle, implementation and search filters, then --own-code and the grouping. */
bool ptop_stage_filter(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                       const struct ptop_query *query, struct ptop_error *err);

#endif
