/* Which of the extract's measures each of an input's adds to. */
#include <stdio.h>

#include "core/compare/noise.h"
#include "core/extract/job.h"
#include "core/model/builder.h"
#include "core/model/measures.h"

static bool is_wanted(const struct extract_job *job, uint32_t row) {
    return !job->query->measure || row == job->scope.measure_id.i;
}

static bool is_a_count(enum ptop_unit unit) {
    return unit == PTOP_UNIT_SAMPLES || unit == PTOP_UNIT_COUNT;
}

/* Of measures of one name. Not every format tells samples from other things that it counts. */
static bool can_add(const struct ptop_measure *a, const struct ptop_measure *b) {
    return (a->unit == b->unit || (is_a_count(a->unit) && is_a_count(b->unit))) &&
           a->kind == b->kind;
}

/* The default measure, or for `counts` the first that counts samples. */
static uint32_t main_measure(const struct ptop_profile *profile, ptop_measure_id usual,
                             bool counts) {
    if (!counts || usual.i == PTOP_NO_ROW ||
        profile->measures.at[usual.i].unit == PTOP_UNIT_SAMPLES)
        return usual.i;
    for (uint32_t row = 0; row < profile->measures.len; row++)
        if (profile->measures.at[row].unit == PTOP_UNIT_SAMPLES)
            return row;
    return PTOP_NO_ROW;
}

/* Formats have different names for much the same thing. */
static bool join_by_unit(struct extract_job *job) {
    for (int counts = false; counts <= true; counts++) {
        const uint32_t own = main_measure(job->from, job->scope.measure_id, counts);
        const uint32_t known = main_measure(job->into, job->into->default_measure, counts);
        if (own == PTOP_NO_ROW || known == PTOP_NO_ROW || !is_wanted(job, own))
            continue;
        const struct ptop_measure *a = &job->from->measures.at[own];
        const struct ptop_measure *b = &job->into->measures.at[known];
        if (a->unit != b->unit || a->kind != b->kind)
            continue;
        job->measures[own].i = known;
        return ptop_add_warning(
            job->into, job->err, "the measure %.100s of %.200s is added to %.100s",
            ptop_string(job->from, a->name), job->name, ptop_string(job->into, b->name));
    }
    return true;
}

/* One whose name is taken by another sort of measure is named for its sort too. */
static bool add_measure(struct extract_job *job, uint32_t row) {
    const struct ptop_measure *measure = &job->from->measures.at[row];
    struct ptop_buffer name = {0};
    bool ok = ptop_buffer_append(&name, ptop_string_text(job->from, measure->name), job->err);
    for (ptop_measure_id known; ok &&
                                (known = ptop_find_measure(job->into, name.at)).i != PTOP_NO_ROW &&
                                !can_add(measure, &job->into->measures.at[known.i]);)
        ok = ptop_buffer_printf(&name, job->err, "-%s",
                                measure->kind == PTOP_SPANS ? "spans"
                                                            : ptop_unit_name(measure->unit));
    ok = ok && ptop_intern_measure(job->into, name.at, *measure, &job->measures[row], job->err);
    ptop_buffer_free(&name);
    return ok;
}

/* Makes the measure an aggregated one, whose rows state their variance, and multiplies them. */
static bool restate_rows(struct extract_job *job, ptop_measure_id id, double factor) {
    struct ptop_measure *known = &job->into->measures.at[id.i];
    for (uint32_t t = 0; t < job->into->threads.len; t++) {
        const struct ptop_thread *thread = &job->into->threads.at[t];
        for (uint32_t s = 0; s < thread->series.len; s++) {
            struct ptop_series *series = &thread->series.at[s];
            if (series->measure.i != id.i || series->duration || !series->len)
                continue;
            const struct ptop_series before = *series;
            TRY(series->weight || PTOP_NEW(series->weight, series->cap, job->err));
            for (uint32_t i = 0; i < series->len; i++) {
                TRY(ptop_series_set_variance(
                    series, i, ptop_sample_variance(known, &before, i) * factor * factor,
                    job->err));
                series->weight[i] = ptop_sample_weight(&before, i) * factor;
            }
        }
    }
    known->method = PTOP_AGGREGATED;
    return true;
}

/* Rows that were obtained in different ways can share a measure if each states its variance. */
static bool join_methods(struct extract_job *job, uint32_t row) {
    const enum ptop_method known = job->into->measures.at[job->measures[row].i].method;
    return known == job->from->measures.at[row].method || known == PTOP_AGGREGATED ||
           restate_rows(job, job->measures[row], 1);
}

double extract_sample_factor(const struct ptop_measure *from, const struct ptop_measure *into) {
    const double own = (double)from->interval, known = (double)into->interval;
    /* Some formats give the interval that was measured, which varies. */
    const double tolerance = 1.25;
    if (from->unit != PTOP_UNIT_SAMPLES || from->kind != PTOP_SAMPLES || own <= 0 || known <= 0 ||
        (own < known * tolerance && known < own * tolerance))
        return 1;
    return own / known;
}

/* The shortest interval is the unit, so that no sample weighs less than 1 and is rounded away. */
static bool join_intervals(struct extract_job *job, uint32_t row) {
    const struct ptop_measure *measure = &job->from->measures.at[row];
    struct ptop_measure *known = &job->into->measures.at[job->measures[row].i];
    const double factor = extract_sample_factor(measure, known);
    if (factor == 1)
        return true;
    if (factor < 1 || known->method != PTOP_AGGREGATED)
        TRY(restate_rows(job, job->measures[row],
                         factor < 1 ? (double)known->interval / (double)measure->interval : 1));
    known->interval = PTOP_MIN(known->interval, measure->interval);
    return true;
}

/* The default is the first input's, unless more inputs share another. */
static bool count_sources(struct extract_job *job) {
    struct ptop_extract *extract = job->extract;
    ptop_measure_id *best = &job->into->default_measure;
    while (extract->inputs_of_measure.len < job->into->measures.len)
        TRY(PTOP_PUSH(&extract->inputs_of_measure, job->err, 0));
    uint32_t *inputs = extract->inputs_of_measure.at;
    for (uint32_t row = 0; row < job->from->measures.len; row++)
        if (is_wanted(job, row))
            inputs[job->measures[row].i]++;
    if (best->i == PTOP_NO_ROW && job->scope.measure_id.i != PTOP_NO_ROW)
        *best = job->measures[job->scope.measure_id.i];
    for (ptop_measure_id id = {0}; id.i < job->into->measures.len; id.i++)
        *best = inputs[id.i] > inputs[best->i] ? id : *best;
    return true;
}

bool extract_measures(struct extract_job *job) {
    const struct ptop_profile *from = job->from;
    TRY(PTOP_NEW(job->measures, from->measures.len, job->err));
    bool shares_a_name = false;
    for (uint32_t row = 0; row < from->measures.len; row++) {
        const struct ptop_measure *measure = &from->measures.at[row];
        const ptop_measure_id known =
            ptop_find_measure(job->into, ptop_string(from, measure->name));
        shares_a_name |= is_wanted(job, row) && known.i != PTOP_NO_ROW &&
                         can_add(measure, &job->into->measures.at[known.i]);
        job->measures[row].i = PTOP_NO_ROW;
    }
    TRY(shares_a_name || join_by_unit(job));
    for (uint32_t row = 0; row < from->measures.len; row++)
        TRY(!is_wanted(job, row) ||
            ((job->measures[row].i != PTOP_NO_ROW || add_measure(job, row)) &&
             join_intervals(job, row) && join_methods(job, row)));
    return count_sources(job);
}
