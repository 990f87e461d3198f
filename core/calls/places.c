#include "core/calls/places.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/query/weighted_stacks.h"

static const char task[] = "weighing the code";

/* One for each node of the weighted stacks. Only those that lead to a leaf are linked. */
struct node {
    double self, total;
    ptop_stack_node first_child, next_sibling;
    uint32_t row_plus_one; /* 0 for a node that is not weighed */
    bool is_leaf;
};

/* Some formats give a caller the address after its call. The same address in a leaf is exact, so
 * the part of a node's weight that was sampled there is kept apart. */
struct sampled_part {
    double self, total;
};

struct weighing {
    const struct ptop_weighted_stacks *weighted;
    struct ptop_stage stage;
    ptop_place_finder *find;
    void *context;
    struct node *nodes;
    struct sampled_part *sampled; /* by node; NULL without such addresses */
    struct ptop_map row_of_key;
    PTOP_ARRAY(uint32_t) open; /* for each row, its nodes on the path being visited */
    uint32_t open_in_all;
    struct ptop_places *out;
};

static const struct ptop_location *location_of(const struct ptop_profile *profile,
                                               ptop_stack_id stack) {
    return &profile->locations.at[profile->stacks.location[stack.i].i];
}

/* The sampled address is that of the leaf, and of the functions that it was inlined in. */
static bool note_sampled(struct weighing *weighing, uint32_t leaf, struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = weighing->weighted;
    const struct ptop_leaf *it = &weighted->leaves.at[leaf];
    const struct ptop_location *sampled = location_of(weighted->profile, it->stack);
    if (!(sampled->flags & PTOP_LOCATION_RETURN_ADDRESS))
        return true;
    TRY(weighing->sampled || PTOP_NEW(weighing->sampled, weighted->len, err));
    const ptop_stack_node last = weighing->stage.node_of_leaf[leaf];
    for (ptop_stack_node n = last; n; n = weighing->stage.parent[n]) {
        const struct ptop_location *location = location_of(weighted->profile, weighted->stack[n]);
        if (location->address != sampled->address || location->library.i != sampled->library.i)
            break;
        weighing->sampled[n].total += it->weight;
        weighing->sampled[n].self += n == last ? it->weight : 0;
        if (!(location->flags & PTOP_LOCATION_INLINED))
            break;
    }
    return true;
}

static bool link_nodes(struct weighing *weighing, struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = weighing->weighted;
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        ptop_progress_report_at(task, leaf, weighted->leaves.len);
        struct node *node = &weighing->nodes[weighing->stage.node_of_leaf[leaf]];
        node->self += weighted->leaves.at[leaf].weight;
        node->is_leaf = true;
        TRY(note_sampled(weighing, leaf, err));
    }
    for (ptop_stack_node n = weighted->len - 1; n > 0; n--) {
        ptop_progress_report_at(task, weighted->len - n, weighted->len);
        struct node *node = &weighing->nodes[n];
        struct node *parent = &weighing->nodes[weighing->stage.parent[n]];
        if (!node->is_leaf && !node->first_child)
            continue;
        node->total += node->self;
        parent->total += node->total;
        node->next_sibling = parent->first_child;
        parent->first_child = n;
    }
    return true;
}

/* Gives one more than the spot's row, or 0 if it is not weighed. */
static bool add(struct weighing *weighing, const struct ptop_spot *spot, double self, double total,
                uint32_t *row_plus_one, struct ptop_error *err) {
    struct ptop_places *out = weighing->out;
    uint32_t key = PTOP_NO_ROW;
    *row_plus_one = 0;
    TRY(weighing->find(weighing->context, spot, &key, err));
    if (key == PTOP_NO_ROW)
        return true;
    uint32_t *row = ptop_map_slot(&weighing->row_of_key, key, err);
    TRY(row);
    if (*row == 0) {
        TRY(PTOP_PUSH(out, err, (struct ptop_place_weight){.key = key}) &&
            PTOP_PUSH(&weighing->open, err, 0));
        *row = out->len;
    }
    *row_plus_one = *row;
    out->at[*row - 1].self += self;
    out->at[*row - 1].total += weighing->open.at[*row - 1] ? 0 : total;
    out->self += self;
    out->total += weighing->open_in_all ? 0 : total;
    return true;
}

static bool enter(struct weighing *weighing, ptop_stack_node n, struct ptop_error *err) {
    const struct ptop_profile *profile = weighing->weighted->profile;
    struct node *node = &weighing->nodes[n];
    struct ptop_spot spot = {weighing->stage.function[n],
                             location_of(profile, weighing->weighted->stack[n]), 0};
    /* A collapsed library keeps the locations of the functions that it stands for. */
    if (spot.location->function.i != spot.function.i)
        spot.location = &profile->locations.at[0];
    spot.address = spot.location->address;
    const struct sampled_part sampled =
        weighing->sampled ? weighing->sampled[n] : (struct sampled_part){0};
    TRY(sampled.total == 0 ||
        add(weighing, &spot, sampled.self, sampled.total, &node->row_plus_one, err));
    spot.address -= (spot.location->flags & PTOP_LOCATION_RETURN_ADDRESS) && spot.address;
    TRY((sampled.total != 0 && sampled.total == node->total) ||
        add(weighing, &spot, node->self - sampled.self, node->total - sampled.total,
            &node->row_plus_one, err));
    if (node->row_plus_one) {
        weighing->open.at[node->row_plus_one - 1]++;
        weighing->open_in_all++;
    }
    return true;
}

static bool visit_nodes(struct weighing *weighing, struct ptop_error *err) {
    const struct node *nodes = weighing->nodes;
    uint32_t visited = 0;
    for (ptop_stack_node n = nodes[0].first_child; n;) {
        TRY(ptop_progress_check_at(task, ++visited, weighing->weighted->len, err));
        TRY(enter(weighing, n, err));
        ptop_stack_node next = nodes[n].first_child;
        for (; !next && n; n = weighing->stage.parent[n]) {
            if (weighing->open.len && nodes[n].row_plus_one) {
                weighing->open.at[nodes[n].row_plus_one - 1]--;
                weighing->open_in_all--;
            }
            next = nodes[n].next_sibling;
        }
        n = next;
    }
    return true;
}

static int by_key(const void *left, const void *right) {
    const struct ptop_place_weight *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

bool ptop_places_weigh(const struct ptop_analysis *analysis, ptop_place_finder *find, void *context,
                       struct ptop_places *out, struct ptop_error *err) {
    struct weighing weighing = {.find = find, .context = context, .out = out};
    *out = (struct ptop_places){0};
    const bool ok = ptop_analysis_stacks(analysis, &weighing.weighted, &weighing.stage, err) &&
                    PTOP_NEW(weighing.nodes, weighing.weighted->len, err) &&
                    link_nodes(&weighing, err) && visit_nodes(&weighing, err);
    if (out->len)
        qsort(out->at, out->len, sizeof *out->at, by_key);
    ptop_stage_free(&weighing.stage);
    free(weighing.nodes);
    free(weighing.sampled);
    free(weighing.open.at);
    ptop_map_free(&weighing.row_of_key);
    return ok;
}

static int hottest_first(const void *left, const void *right) {
    const struct ptop_place_weight *a = left, *b = right;
    if (fabs(a->total) != fabs(b->total))
        return fabs(a->total) > fabs(b->total) ? -1 : 1;
    if (fabs(a->self) != fabs(b->self))
        return fabs(a->self) > fabs(b->self) ? -1 : 1;
    return by_key(a, b);
}

void ptop_places_sort_hottest_first(struct ptop_places *places) {
    if (places->len)
        qsort(places->at, places->len, sizeof *places->at, hottest_first);
}
