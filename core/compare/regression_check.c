#include "core/compare/regression_check.h"

bool ptop_regression_check_side(const struct ptop_result *result, const char *side,
                                struct ptop_error *err) {
    const struct ptop_completeness *completeness = &result->completeness;
    const char *reason = ptop_string(result->profile, completeness->reason);
    if (completeness->status != PTOP_COMPLETE)
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "two complete captures",
                         "Capture it again: what was lost could hide a slowdown, or feign one.",
                         "cannot tell whether it is slower: the %s capture is incomplete (%s%s%s)",
                         side, ptop_status_name(completeness->status), *reason ? ": " : "", reason);
    if (result->profile->damage.i)
        return PTOP_FAIL(
            err, PTOP_E_INCOMPATIBLE, "two undamaged captures",
            "Repair it or capture it again: what was passed over could hide a slowdown.",
            "cannot tell whether it is slower: the %s capture is damaged (%s)", side,
            ptop_string(result->profile, result->profile->damage));
    if (!(result->weight > 0))
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "samples or spans on both sides",
                         "Check the capture and the query with ptop summary.",
                         "cannot tell whether it is slower: the %s side has no weight", side);
    return true;
}

static bool check_measures(const struct ptop_compare_basis *basis, const struct ptop_result *left,
                           const struct ptop_result *right, struct ptop_error *err) {
    const char *left_name = ptop_string(left->profile, left->scope.measure.name);
    const char *right_name = ptop_string(right->profile, right->scope.measure.name);
    if (basis->is_comparable && strcmp(left_name, right_name) == 0)
        return true;
    return PTOP_FAIL(
        err, PTOP_E_INCOMPATIBLE, "one measure, in one unit, on both sides",
        "Capture both in the same way, or name a measure that both have with --measure.",
        "cannot tell whether it is slower: the left measures %.200s in %s, the right %.200s in %s",
        left_name, ptop_unit_name(basis->unit[PTOP_LEFT]), right_name,
        ptop_unit_name(basis->unit[PTOP_RIGHT]));
}

bool ptop_regression_check_run(struct ptop_comparison *comparison, const struct ptop_result *left,
                               const struct ptop_result *right, const struct ptop_runs *runs,
                               double limit, struct ptop_regression_check *out,
                               struct ptop_error *err) {
    const struct ptop_compare_options options = {.mode = PTOP_COMPARE_PER_FRAME, .runs = runs};
    TRY(ptop_regression_check_side(left, "left", err) &&
        ptop_regression_check_side(right, "right", err));
    TRY(ptop_comparison_run(comparison, left, right, options, err));
    const struct ptop_compare_basis *basis = ptop_comparison_basis(comparison);
    TRY(check_measures(basis, left, right, err));
    const double one_percent = basis->whole.value[PTOP_LEFT] / 100;
    *out = (struct ptop_regression_check){.mode = basis->mode,
                                          .limit = limit,
                                          .has_runs = runs != NULL,
                                          .change = basis->whole.delta / one_percent,
                                          .noise = basis->whole.noise / one_percent};
    out->is_slower = out->change > (runs ? PTOP_MAX(limit, out->noise) : limit + out->noise);
    return true;
}
