/* core/extract/row_copier.h: copies rows of one profile into another, each when it is first asked
 * for, so that what nothing uses stays behind. Borrows both profiles. */
#ifndef PTOP_CORE_EXTRACT_ROW_COPIER_H
#define PTOP_CORE_EXTRACT_ROW_COPIER_H

#include "core/query/all_stacks.h"

struct ptop_row_copier {
    const struct ptop_profile *from;
    struct ptop_profile *into;
    struct ptop_error *err;              /* where every failure goes */
    bool omits_arguments, had_arguments; /* as in struct ptop_extract */

    struct ptop_split split;
    struct ptop_all_stacks stacks;
    /* By the input's rows; 0 until copied. */
    ptop_string_id *strings;
    ptop_function_id *functions;
    ptop_location_id *locations;
    ptop_labels_id *labels;
    ptop_stack_id *upright, *inverted; /* by node */
    PTOP_ARRAY(uint32_t) chain;        /* of nodes or labels that are yet to be copied */
    struct ptop_buffer payload;        /* of the marker that is being copied */
};

/* Free *out even on failure. */
bool ptop_row_copier_init(struct ptop_row_copier *out, const struct ptop_profile *from,
                          const struct ptop_query *query, struct ptop_profile *into,
                          struct ptop_error *err);
void ptop_row_copier_free(struct ptop_row_copier *self);

/* These replace an id of the input by that of its copy. */
bool ptop_row_copier_string(struct ptop_row_copier *self, ptop_string_id *id);
/* If arguments are left out, the copy is what `cut` (core/extract/arguments.h) keeps. */
bool ptop_row_copier_name(struct ptop_row_copier *self, ptop_string_id *id,
                          struct ptop_text (*cut)(struct ptop_text));
bool ptop_row_copier_category(struct ptop_row_copier *self, ptop_category_id *id);
/* The copy is what the query makes of the stack, and empty if the query drops it. */
bool ptop_row_copier_stack(struct ptop_row_copier *self, ptop_thread_id thread, ptop_stack_id *id);
bool ptop_row_copier_labels(struct ptop_row_copier *self, ptop_labels_id *id);

#endif
