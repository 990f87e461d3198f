/* importers/formats/v8/lines.h: the source lines of V8's samples. */
#ifndef PTOP_IMPORTERS_FORMATS_V8_LINES_H
#define PTOP_IMPORTERS_FORMATS_V8_LINES_H

#include "importers/formats/v8/nodes.h"

/* The node's stack with its leaf on that line. Line 0 is no line. */
bool v8_stack_at_line(const struct v8_node *node, uint32_t line, struct ptop_profile *profile,
                      ptop_stack_id *out, struct ptop_error *err);

/* A node's positionTicks say how many of its samples were on each line, but not which. Its samples
 * take the lines in a scattered order, so that any stretch of time has about the same shares. */
struct v8_scatter {
    uint32_t samples; /* of the node; count them first, and leave the rest 0 */
    uint32_t stride, place;
};

/* The stack for the node's next sample. */
bool v8_scatter_next(struct v8_scatter *scatter, struct v8_nodes *nodes, const struct v8_node *node,
                     struct ptop_profile *profile, ptop_stack_id *out, struct ptop_error *err);

#endif
