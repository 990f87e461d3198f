#include "core/model/labels.h"

#include "core/model/builder.h"
#include "core/model/program/thread_states.h"

bool ptop_add_label(struct ptop_profile *profile, const char *key, const char *value,
                    ptop_labels_id *labels, struct ptop_error *err) {
    struct ptop_label label = {.rest = *labels};
    return ptop_intern_string(profile, ptop_text_of(key), &label.key, err) &&
           ptop_intern_string(profile, ptop_text_of(value), &label.value, err) &&
           ptop_intern_label(profile, &label, labels, err);
}

bool ptop_set_stack_labels(struct ptop_profile *profile, ptop_stack_id stack, ptop_labels_id labels,
                           struct ptop_error *err) {
    struct ptop_stacks *stacks = &profile->stacks;
    if (!labels.i)
        return true;
    TRY(stacks->labels || PTOP_NEW(stacks->labels, stacks->cap, err));
    stacks->labels[stack.i] = labels;
    return ptop_categorize_by_state(profile, stack, err);
}

bool ptop_label_stack(struct ptop_profile *profile, ptop_labels_id labels, ptop_stack_id *stack,
                      struct ptop_error *err) {
    const ptop_stack_id plain = *stack;
    struct ptop_stacks *stacks = &profile->stacks;
    if (!labels.i || !plain.i)
        return true;
    uint32_t *row = ptop_map_slot(&profile->labelled_stacks, ptop_pair(plain.i, labels.i), err);
    TRY(row);
    if (!*row) {
        TRY(ptop_add_stack(profile, stacks->parent[plain.i], stacks->location[plain.i], stack,
                           err));
        stacks->category[stack->i] = stacks->category[plain.i];
        TRY(ptop_set_stack_labels(profile, *stack, labels, err));
        *row = stack->i;
    }
    stack->i = *row;
    return true;
}
