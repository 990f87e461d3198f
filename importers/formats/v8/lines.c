#include "importers/formats/v8/lines.h"

#include "core/base/bisect.h"
#include "core/model/builder.h"

bool v8_stack_at_line(const struct v8_node *node, uint32_t line, struct ptop_profile *profile,
                      ptop_stack_id *out, struct ptop_error *err) {
    *out = node->stack;
    if (!line || !node->location.i)
        return true;
    struct ptop_location location = profile->locations.at[node->location.i];
    ptop_location_id id;
    location.line = line;
    return ptop_intern_location(profile, &location, &id, err) &&
           ptop_intern_stack(profile, profile->stacks.parent[node->stack.i], id, out, err);
}

static bool are_coprime(uint32_t a, uint32_t b) {
    while (b) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

/* A coprime stride visits each place once, and one near the golden ratio spreads them evenly. */
static uint32_t stride_for(uint32_t places) {
    uint32_t stride = (uint32_t)(places * 0.618) + 1;
    while (!are_coprime(stride, places))
        stride++;
    return stride;
}

bool v8_scatter_next(struct v8_scatter *scatter, struct v8_nodes *nodes, const struct v8_node *node,
                     struct ptop_profile *profile, ptop_stack_id *out, struct ptop_error *err) {
    *out = node->stack;
    const uint32_t count = node->end_tick - node->first_tick;
    if (!count)
        return true;
    if (!scatter->stride)
        scatter->stride = stride_for(scatter->samples);
    scatter->place = (uint32_t)(((uint64_t)scatter->place + scatter->stride) % scatter->samples);

    /* V8 may count more ticks than it keeps samples; then each line keeps its share. */
    struct v8_tick *ticks = &nodes->ticks.at[node->first_tick];
    const double tick =
        (scatter->place + 0.5) * PTOP_MAX(1.0, ticks[count - 1].end / scatter->samples);
    uint32_t row;
    PTOP_BISECT(row, count, ticks[row].end <= tick);
    if (row == count)
        return true;
    TRY(ticks[row].stack.i ||
        v8_stack_at_line(node, ticks[row].line, profile, &ticks[row].stack, err));
    *out = ticks[row].stack;
    return true;
}
