#include "core/compare/runs.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"

enum { TRIMMED_PART = 5 };

struct estimate {
    double mean;
    double variance; /* of one run, as far as the trimmed mean is concerned */
    double kept;
};

/* Student's t that chance exceeds once in a hundred. Fewer degrees of freedom err on the safe side.
 */
static double critical_t(double freedom) {
    static const struct {
        double freedom, t;
    } table[] = {{1, 31.821}, {2, 6.965},  {3, 4.541},  {4, 3.747},  {5, 3.365},
                 {6, 3.143},  {7, 2.998},  {8, 2.896},  {9, 2.821},  {10, 2.764},
                 {12, 2.681}, {15, 2.602}, {20, 2.528}, {30, 2.457}, {60, 2.390}};
    size_t row = 0;
    while (row + 1 < PTOP_COUNT(table) && table[row + 1].freedom <= freedom + 1e-9)
        row++;
    return table[row].t;
}

static bool lowest_first(const void *a, const void *b) {
    return *(const double *)a < *(const double *)b;
}

/* The spread is that of the runs when the trimmed ones are moved to the nearest that is kept. */
static struct estimate estimate_of(const double *sorted, uint32_t count) {
    const uint32_t first = count / TRIMMED_PART, last = count - 1 - first;
    struct estimate out = {.kept = last - first + 1};
    double middle = 0, squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        out.mean += i >= first && i <= last ? sorted[i] / out.kept : 0;
        middle += sorted[PTOP_MAX(first, PTOP_MIN(i, last))] / count;
    }
    for (uint32_t i = 0; i < count; i++)
        squares += pow(sorted[PTOP_MAX(first, PTOP_MIN(i, last))] - middle, 2);
    out.variance = count > 1 ? squares / (out.kept - 1) : 0;
    return out;
}

static bool estimate_side(const struct ptop_runs *runs, bool is_per_frame, struct estimate *out,
                          struct ptop_error *err) {
    double *values;
    TRY(PTOP_NEW(values, runs->len, err));
    for (uint32_t i = 0; i < runs->len; i++)
        values[i] = runs->at[i].weight / (is_per_frame ? runs->at[i].frames : 1);
    const bool sorted = ptop_sort(values, runs->len, sizeof *values, lowest_first, err);
    *out = estimate_of(values, runs->len);
    free(values);
    return sorted;
}

bool ptop_runs_compare(const struct ptop_runs sides[2], bool is_per_frame,
                       struct ptop_run_difference *out, struct ptop_error *err) {
    struct estimate a, b;
    TRY(estimate_side(&sides[0], is_per_frame, &a, err) &&
        estimate_side(&sides[1], is_per_frame, &b, err));
    *out = (struct ptop_run_difference){.value = {a.mean, b.mean}};
    /* A single run is taken to vary as the other side's do. */
    if (a.kept == 1 || b.kept == 1) {
        out->noise = critical_t(a.kept + b.kept - 2) *
                     sqrt((a.variance + b.variance) * (1 / a.kept + 1 / b.kept));
        return true;
    }
    const double of_a = a.variance / a.kept, of_b = b.variance / b.kept;
    if (of_a + of_b > 0)
        out->noise = sqrt(of_a + of_b) *
                     critical_t(pow(of_a + of_b, 2) /
                                (of_a * of_a / (a.kept - 1) + of_b * of_b / (b.kept - 1)));
    return true;
}

uint32_t ptop_runs_count_frames(const struct ptop_runs *runs) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < runs->len; i++) {
        if (runs->at[i].frames == 0)
            return 0;
        count += runs->at[i].frames;
    }
    return (uint32_t)PTOP_MIN(count, UINT32_MAX);
}
