/* core/model/labels.h: keys and values that a program attached to its samples.
 *
 * The labels of a sample are those of its row in the stack table. Samples that differ only in their
 * labels end on different rows with the same parent and location. So whatever keeps or drops
 * samples by their stack can also do so by their labels. A row does not inherit its parent's
 * labels. */
#ifndef PTOP_CORE_MODEL_LABELS_H
#define PTOP_CORE_MODEL_LABELS_H

#include "core/base/error.h"
#include "core/model/ids.h"

struct ptop_profile;

enum ptop_label_flag { PTOP_LABEL_IS_NUMBER = 1 /* the value is a whole number, in decimal */ };

/* A set of labels is a list, and its id is the row of its last label. A key may occur twice. */
struct ptop_label {
    ptop_labels_id rest; /* the earlier labels of the set; always an earlier row */
    ptop_string_id key, value;
    ptop_string_id unit; /* of a number */
    uint32_t flags;      /* enum ptop_label_flag */
};

/* Gives the set that is `label->rest` followed by this label. */
bool ptop_intern_label(struct ptop_profile *profile, const struct ptop_label *label,
                       ptop_labels_id *out, struct ptop_error *err);
/* Adds a label with a text value to *labels. */
bool ptop_add_label(struct ptop_profile *profile, const char *key, const char *value,
                    ptop_labels_id *labels, struct ptop_error *err);

/* Replaces a stack that has no labels by the same stack with these. The empty stack stays. */
bool ptop_label_stack(struct ptop_profile *profile, ptop_labels_id labels, ptop_stack_id *stack,
                      struct ptop_error *err);
/* For a row that was just added with ptop_add_stack. */
bool ptop_set_stack_labels(struct ptop_profile *profile, ptop_stack_id stack, ptop_labels_id labels,
                           struct ptop_error *err);

#endif
