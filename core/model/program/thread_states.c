#include "core/model/program/thread_states.h"

#include "core/model/builder.h"

static const struct {
    const char *name, *category;
    enum ptop_color color;
} states[PTOP_NO_STATE] = {
    [PTOP_STATE_RUNNING] = {"running", NULL, PTOP_COLOR_GREY},
    [PTOP_STATE_RUNNABLE] = {"runnable", "Waiting for a CPU", PTOP_COLOR_RED},
    [PTOP_STATE_SLEEPING] = {"sleeping", "Idle", PTOP_COLOR_FAINT},
    [PTOP_STATE_DISK] = {"disk", "Waiting for the disk", PTOP_COLOR_PURPLE},
};

const char *ptop_state_name(enum ptop_thread_state state) {
    return states[state].name;
}

enum ptop_thread_state ptop_stack_state(const struct ptop_profile *profile, ptop_stack_id stack) {
    for (ptop_labels_id id = ptop_stack_labels(profile, stack); id.i;) {
        const struct ptop_label *label = &profile->labels.at[id.i];
        id = label->rest;
        if (!ptop_text_is(ptop_string_text(profile, label->key), PTOP_STATE_LABEL))
            continue;
        for (enum ptop_thread_state state = 0; state < PTOP_NO_STATE; state++)
            if (ptop_text_is(ptop_string_text(profile, label->value), states[state].name))
                return state;
    }
    return PTOP_NO_STATE;
}

bool ptop_categorize_by_state(struct ptop_profile *profile, ptop_stack_id stack,
                              struct ptop_error *err) {
    const enum ptop_thread_state state = ptop_stack_state(profile, stack);
    if (state == PTOP_NO_STATE || !states[state].category)
        return true;
    struct ptop_category category = {.color = states[state].color};
    return ptop_intern_string(profile, ptop_text_of(states[state].category), &category.name, err) &&
           ptop_intern_category(profile, category, &profile->stacks.category[stack.i], err);
}
