#include "tui/state/steps.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/query/functions/groups.h"

static const enum ptop_option step_order[] = {
    PTOP_OPTION_RANGE,    PTOP_OPTION_LAST,      PTOP_OPTION_FRAME_ID,  PTOP_OPTION_LABEL,
    PTOP_OPTION_SPLIT_BY, PTOP_OPTION_TRANSFORM, PTOP_OPTION_HIDE_IDLE, PTOP_OPTION_IMPLEMENTATION,
    PTOP_OPTION_SEARCH,   PTOP_OPTION_OWN_CODE,  PTOP_OPTION_GROUP_BY,  PTOP_OPTION_INVERT,
};

static const char *const verbs[PTOP_TRANSFORM_COUNT] = {
    [PTOP_FOCUS_SUBTREE] = "focus node",
    [PTOP_FOCUS_SUBTREE_INVERTED] = "focus callers",
    [PTOP_FOCUS_FUNCTION] = "focus",
    [PTOP_FOCUS_SELF] = "focus self",
    [PTOP_FOCUS_CATEGORY] = "category",
    [PTOP_MERGE_CALL_NODE] = "merge node",
    [PTOP_MERGE_FUNCTION] = "merge",
    [PTOP_DROP_FUNCTION] = "drop",
    [PTOP_COLLAPSE_RESOURCE] = "collapse library",
    [PTOP_COLLAPSE_DIRECT_RECURSION] = "collapse direct recursion",
    [PTOP_COLLAPSE_RECURSION] = "collapse recursion",
    [PTOP_COLLAPSE_FUNCTION_SUBTREE] = "collapse",
    [PTOP_MARKER_SEARCH] = "in marker",
    [PTOP_OUTSIDE_MARKER] = "outside marker",
    [PTOP_FUNCTION_INCLUDE] = "include",
    [PTOP_STACK_PREFIX] = "starts",
    [PTOP_STACK_SUFFIX] = "ends in",
    [PTOP_MERGE_INLINED] = "merge inlined",
};

static uint32_t steps_of(const struct ptop_query *query, enum ptop_option option) {
    static const struct ptop_query everything;
    if (option == PTOP_OPTION_TRANSFORM)
        return query->transforms.len;
    if (option == PTOP_OPTION_LABEL)
        return query->labels.len;
    return !ptop_query_agree(query, &everything, option);
}

uint32_t steps_count(const struct ptop_query *query) {
    uint32_t count = 0;
    for (size_t i = 0; i < PTOP_COUNT(step_order); i++)
        count += steps_of(query, step_order[i]);
    return count;
}

/* A path goes by the node that it leads to. */
static struct ptop_text subject_of(const struct ptop_transform *transform) {
    const struct ptop_text argument = ptop_text_of(transform->argument);
    if (transform->kind != PTOP_FOCUS_SUBTREE && transform->kind != PTOP_FOCUS_SUBTREE_INVERTED &&
        transform->kind != PTOP_MERGE_CALL_NODE)
        return argument;
    size_t start = argument.len;
    while (start > 1 && (argument.at[start - 1] != ';' || argument.at[start - 2] == '\\'))
        start--;
    return ptop_text_slice(argument, start > 1 ? start : 0, argument.len);
}

static void describe(const struct ptop_query *query, struct step *step) {
    switch (step->option) {
    case PTOP_OPTION_RANGE:
        step->verb = "range";
        snprintf(step->detail, sizeof step->detail, "%.9g-%.9g ms",
                 (double)query->range.start / PTOP_NS_PER_MS,
                 (double)query->range.end / PTOP_NS_PER_MS);
        break;
    case PTOP_OPTION_LAST:
        step->verb = "last";
        snprintf(step->detail, sizeof step->detail, "%.9g s", (double)query->last / PTOP_NS_PER_S);
        break;
    case PTOP_OPTION_FRAME_ID:
        step->verb = "frame";
        snprintf(step->detail, sizeof step->detail, "%" PRIu64, query->frame_id);
        break;
    case PTOP_OPTION_TRANSFORM: {
        const struct ptop_transform *transform = &query->transforms.at[step->position];
        step->verb = verbs[transform->kind] ? verbs[transform->kind]
                                            : ptop_transform_table[transform->kind].name;
        step->subject = subject_of(transform);
        break;
    }
    case PTOP_OPTION_HIDE_IDLE:
        step->verb = "idle hidden";
        break;
    case PTOP_OPTION_IMPLEMENTATION:
        step->verb = query->implementation == PTOP_JS ? "js only" : "native only";
        break;
    case PTOP_OPTION_SEARCH:
        step->verb = "filter";
        step->subject = ptop_text_of(query->search);
        break;
    case PTOP_OPTION_LABEL:
        step->verb = "label";
        snprintf(step->detail, sizeof step->detail, "%s", query->labels.at[step->position]);
        break;
    case PTOP_OPTION_SPLIT_BY:
        step->verb = "split by";
        step->subject = ptop_query_split(query).key;
        break;
    case PTOP_OPTION_OWN_CODE:
        step->verb = "own code";
        break;
    case PTOP_OPTION_GROUP_BY:
        step->verb = "by";
        step->subject = ptop_text_of(ptop_grouping_name(query->group_by));
        break;
    default:
        step->verb = "inverted";
    }
}

struct step steps_get(const struct ptop_query *query, uint32_t position) {
    size_t i = 0;
    for (; i + 1 < PTOP_COUNT(step_order) && position >= steps_of(query, step_order[i]); i++)
        position -= steps_of(query, step_order[i]);
    struct step step = {.option = step_order[i], .position = position, .subject = {"", 0}};
    describe(query, &step);
    return step;
}

void steps_remove(struct ptop_query *query, uint32_t position) {
    const struct step step = steps_get(query, position);
    if (step.option == PTOP_OPTION_TRANSFORM)
        ptop_query_remove_transform(query, step.position);
    else if (step.option == PTOP_OPTION_LABEL)
        ptop_query_remove_label(query, step.position);
    else
        ptop_query_clear(query, step.option);
}
