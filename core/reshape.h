/* core/reshape.h: what each transform and filter does to a stage. Both change it in place. */
#ifndef PTOP_CORE_RESHAPE_H
#define PTOP_CORE_RESHAPE_H

#include "core/forest.h"

/* A marker filter changes nothing here: it acted when the forest was built. */
bool ptop_stage_transform(const struct ptop_forest *forest, struct ptop_stage *stage,
                          const struct ptop_transform *transform, struct ptop_error *err);

/* The query's idle, implementation and search filters, in that order. */
bool ptop_stage_filter(const struct ptop_forest *forest, struct ptop_stage *stage,
                       const struct ptop_query *query, struct ptop_error *err);

#endif
