/* core/compare/compare.h: two results of one query, aligned by function name.
 *
 * The merged tree is itself a ptop_result, over a small profile of names, in which a call weighs
 * |left| + |right|. So the code that walks or searches one result also works on a comparison. The
 * comparison borrows both results. One thread at a time may use it. */
#ifndef PTOP_CORE_COMPARE_COMPARE_H
#define PTOP_CORE_COMPARE_COMPARE_H

#include "core/compare/runs.h"

enum { PTOP_LEFT, PTOP_RIGHT, PTOP_SIDES };

enum ptop_compare_mode {
    PTOP_COMPARE_ABSOLUTE,
    PTOP_COMPARE_PER_FRAME,
    PTOP_COMPARE_SHARE, /* fractions of each side's kept weight: 1 is all of it */
    PTOP_COMPARE_MODE_COUNT,
};

enum ptop_compare_order {
    PTOP_ORDER_BY_DELTA,  /* the largest change first, and those within noise after the others */
    PTOP_ORDER_BY_WEIGHT, /* by |left| + |right| */
};

struct ptop_compare_options {
    enum ptop_compare_mode mode;
    enum ptop_compare_order order;
    /* NULL, or for each side the runs that its result is the merge of. Figures are then for one
     * run. They are borrowed, and must not change. */
    const struct ptop_runs *runs;
};

/* One quantity on both sides, in the basis's mode and unit. */
struct ptop_change {
    double value[PTOP_SIDES]; /* 0 on a side where the row is absent */
    double delta;             /* right minus left */
    double noise;             /* the largest |delta| that chance would explain */
    bool is_within_noise;
};

struct ptop_compared {
    ptop_function_id function; /* of the merged tree's profile */
    ptop_category_id category; /* likewise */
    uint8_t inlining;          /* enum ptop_inlining, over both sides */
    bool is_present[PTOP_SIDES];
    struct ptop_change total, self;
};

struct ptop_compared_list {
    struct ptop_compared *at; /* in the order asked for, which goes by self weight */
    uint32_t len, cap;
};

/* What the figures mean. */
struct ptop_compare_basis {
    /* The mode that was asked for, with two exceptions: shares are used when the units cannot be
     * compared, and absolute weights replace per-frame weights when a side has no frames. */
    enum ptop_compare_mode mode;
    bool is_comparable;
    enum ptop_unit unit[PTOP_SIDES]; /* equal if comparable; samples of a known period are time */
    uint32_t frames[PTOP_SIDES];     /* in the scope */
    uint32_t runs[PTOP_SIDES];
    struct ptop_change whole; /* of everything that the query keeps */
};

/* "absolute", "per-frame" or "share". */
const char *ptop_compare_mode_name(enum ptop_compare_mode mode);

struct ptop_run ptop_run_of(const struct ptop_result *result);

struct ptop_comparison;

/* On failure *out is NULL. */
bool ptop_comparison_new(struct ptop_comparison **out, struct ptop_error *err);
void ptop_comparison_free(struct ptop_comparison *comparison); /* accepts NULL */

/* Costs nothing when neither result nor the options changed. The tree is inverted if the left
 * result is. After a failure there is no result until a run succeeds. */
bool ptop_comparison_run(struct ptop_comparison *comparison, const struct ptop_result *left,
                         const struct ptop_result *right, struct ptop_compare_options options,
                         struct ptop_error *err);

/* These belong to the comparison, and hold until the result's serial changes. The result's
 * profile, and its function ids, last as long as the comparison. Its scope has only a measure. */
const struct ptop_result *ptop_comparison_result(const struct ptop_comparison *comparison);
const struct ptop_compare_basis *ptop_comparison_basis(const struct ptop_comparison *comparison);
/* Children come in the order asked for, which goes by total weight. */
bool ptop_comparison_tree(struct ptop_comparison *comparison, struct ptop_tree **out,
                          struct ptop_error *err);
bool ptop_comparison_functions(struct ptop_comparison *comparison,
                               const struct ptop_compared_list **out, struct ptop_error *err);

/* Of any node of the tree that ptop_comparison_tree gave. Takes constant time. */
struct ptop_compared ptop_comparison_node(const struct ptop_comparison *comparison,
                                          ptop_node_id node);
/* A function of that name in one side's own profile. False if that side has none. */
bool ptop_comparison_origin(const struct ptop_comparison *comparison, ptop_function_id function,
                            uint32_t side, ptop_function_id *out);

#endif
