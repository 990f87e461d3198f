/* core/query/apply_transforms.h: what each transform and filter does to a stage. Both change it in
 * place. */
#ifndef PTOP_CORE_QUERY_APPLY_TRANSFORMS_H
#define PTOP_CORE_QUERY_APPLY_TRANSFORMS_H

#include "core/query/weighted_stacks.h"

/* A marker filter changes nothing here: it acted when the stacks were weighed. */
bool ptop_stage_transform(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                          const struct ptop_transform *transform, struct ptop_error *err);

/* The query's idle, implementation and search filters, in that order. */
bool ptop_stage_filter(const struct ptop_weighted_stacks *weighted, struct ptop_stage *stage,
                       const struct ptop_query *query, struct ptop_error *err);

#endif
