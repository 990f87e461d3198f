/* importers/formats/v8/nodes.h: a call tree whose nodes name each other by id, and come in any
 * order. */
#ifndef PTOP_IMPORTERS_FORMATS_V8_NODES_H
#define PTOP_IMPORTERS_FORMATS_V8_NODES_H

#include "core/model/profile.h"

struct v8_node {
    uint64_t id, parent_id;    /* 0: none */
    uint32_t parent;           /* a row, or PTOP_NO_ROW until parent_id is followed */
    ptop_location_id location; /* none: the node adds nothing to a stack */
    ptop_stack_id stack;
    double own_weight;             /* for a file without samples */
    uint32_t first_tick, end_tick; /* its rows of the ticks */
};

/* An entry of positionTicks. */
struct v8_tick {
    uint32_t line;
    double end;          /* the node's ticks on this line and those listed before it */
    ptop_stack_id stack; /* none until a sample needs it */
};

struct v8_link {
    uint64_t child_id;
    uint32_t parent;
};

struct v8_nodes {
    PTOP_ARRAY(struct v8_node) rows;
    PTOP_ARRAY(struct v8_link) links; /* from a node to a child that it lists */
    PTOP_ARRAY(struct v8_tick) ticks;
    struct ptop_map by_id; /* a row plus one */
};

/* Gives each node its stack. A node whose parent is missing becomes a root; a cycle is refused. */
bool v8_nodes_resolve(struct v8_nodes *nodes, struct ptop_profile *profile, struct ptop_error *err);
/* After that; NULL when no node has the id. */
const struct v8_node *v8_nodes_find(const struct v8_nodes *nodes, uint64_t id);
void v8_nodes_free(struct v8_nodes *nodes);

#endif
