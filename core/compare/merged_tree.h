/* core/compare/merged_tree.h: the calls of two results, merged by the names along their paths. */
#ifndef PTOP_CORE_COMPARE_MERGED_TREE_H
#define PTOP_CORE_COMPARE_MERGED_TREE_H

#include "core/compare/compare.h"
#include "core/compare/noise.h"

/* What is added up for each side, in that side's own unit. */
enum ptop_figure {
    PTOP_FIGURE_WEIGHT,
    PTOP_FIGURE_UPWARD_VARIANCE,
    PTOP_FIGURE_DOWNWARD_VARIANCE,
    PTOP_FIGURE_LEAVES, /* 0 where the side is absent */
    PTOP_FIGURES_OF_SIDE,
};
enum { PTOP_FIGURES = PTOP_SIDES * PTOP_FIGURES_OF_SIDE };

static inline size_t ptop_figure_at(uint32_t side, enum ptop_figure figure) {
    return (size_t)side * PTOP_FIGURES_OF_SIDE + figure;
}

/* One function for each name, with the library and file of the first that had it. Only grows. */
struct ptop_merged_names {
    struct ptop_profile *profile;
    struct ptop_map function_of_name;
};

struct ptop_merged_side {
    const struct ptop_result *result;
    const struct ptop_variance *leaf_variance;
    double scale; /* of its weights in the merged tree's own */
};

struct ptop_merged_tree {
    struct ptop_calls calls;
    double *self, *total; /* PTOP_FIGURES for each call */
};

/* Free *out even on failure. */
bool ptop_merged_tree_build(struct ptop_merged_names *names,
                            const struct ptop_merged_side sides[PTOP_SIDES],
                            struct ptop_merged_tree *out, struct ptop_error *err);
void ptop_merged_tree_free(struct ptop_merged_tree *merged); /* leaves it zeroed */

struct ptop_merged_function {
    double self[PTOP_FIGURES], total[PTOP_FIGURES]; /* a recursive call adds to the total once */
    ptop_category_id category;
    uint8_t inlining;
    double category_lead;
    uint32_t open_calls; /* 0 again when the sums are done */
};

/* `sums` is zeroed, and has a row for each function of the names. */
void ptop_merged_tree_sum_functions(const struct ptop_merged_tree *merged,
                                    struct ptop_merged_function *sums);

#endif
