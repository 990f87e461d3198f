#include "core/calls/label_table.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/query/weighted_stacks.h"

static const char task[] = "adding up labels";

struct sums {
    double weight, kept;
    bool is_used;
};

/* Each row of the labels ends up with the weight of all the sets that hold it. */
static void add_up(const struct ptop_result *result, struct sums *sums) {
    const struct ptop_profile *profile = result->profile;
    const struct ptop_weighted_stacks *weighted = result->weighted;
    for (uint32_t i = 0; i < weighted->leaves.len; i++) {
        ptop_progress_report_at(task, i, weighted->leaves.len);
        const struct ptop_leaf *leaf = &weighted->leaves.at[i];
        struct sums *own = &sums[ptop_stack_labels(profile, leaf->stack).i];
        own->weight += leaf->weight;
        own->kept += result->calls.of_leaf[i].i ? leaf->weight : 0;
        own->is_used = true;
    }
    for (uint32_t row = profile->labels.len - 1; row > 0; row--) {
        struct sums *rest = &sums[profile->labels.at[row].rest.i];
        rest->weight += sums[row].weight;
        rest->kept += sums[row].kept;
        rest->is_used |= sums[row].is_used;
    }
}

static bool collect(const struct ptop_profile *profile, const struct sums *sums,
                    struct ptop_map *positions, struct ptop_label_table *out,
                    struct ptop_error *err) {
    for (uint32_t row = 1; row < profile->labels.len; row++) {
        TRY(ptop_progress_check_at(task, row, profile->labels.len, err));
        const struct ptop_label *label = &profile->labels.at[row];
        if (!sums[row].is_used)
            continue;
        uint32_t *plus_one = ptop_map_slot(positions, ptop_pair(label->key.i, label->value.i), err);
        TRY(plus_one);
        if (!*plus_one) {
            TRY(PTOP_PUSH(out, err,
                          (struct ptop_label_row){.key = ptop_string(profile, label->key),
                                                  .value = ptop_string(profile, label->value),
                                                  .unit = ptop_string(profile, label->unit)}));
            *plus_one = out->len;
        }
        out->at[*plus_one - 1].weight += sums[row].weight;
        out->at[*plus_one - 1].kept += sums[row].kept;
    }
    return true;
}

static bool by_key_then_weight(const void *left, const void *right) {
    const struct ptop_label_row *a = left, *b = right;
    if (a->key != b->key)
        return strcmp(a->key, b->key) < 0;
    return fabs(a->weight) != fabs(b->weight) ? fabs(a->weight) > fabs(b->weight)
                                              : strcmp(a->value, b->value) < 0;
}

bool ptop_label_table_build(const struct ptop_result *result, struct ptop_label_table *out,
                            struct ptop_error *err) {
    *out = (struct ptop_label_table){0};
    struct sums *sums;
    TRY(PTOP_NEW(sums, result->profile->labels.len, err));
    add_up(result, sums);
    struct ptop_map positions = {0};
    const bool ok = collect(result->profile, sums, &positions, out, err) &&
                    ptop_sort(out->at, out->len, sizeof *out->at, by_key_then_weight, err);
    ptop_map_free(&positions);
    free(sums);
    return ok;
}
