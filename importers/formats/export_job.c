#include "importers/formats/export_job.h"

#include <stdlib.h>
#include <time.h>

#include "core/model/facts.h"

int64_t export_start_date(const struct ptop_profile *profile) {
    struct ptop_text date = ptop_fact(profile, "Started");
    if (!date.len)
        date = ptop_fact(profile, "Recorded"); /* as the reader of pprof calls it */
    struct tm parts = {0};
    const char *rest = strptime(date.at, "%F %T UTC", &parts);
    const int64_t seconds = rest && !*rest ? timegm(&parts) : 0;
    return seconds > 0 && seconds < INT64_MAX / PTOP_NS_PER_S ? seconds : 0;
}

bool export_analyse(struct export_job *job, struct ptop_analysis **out) {
    const ptop_measure_id measure = job->profile->default_measure;
    struct ptop_query query = {0};
    if (measure.i != PTOP_NO_ROW) {
        job->holds_measure[measure.i] = true;
        query.measure = (char *)export_measure_name(job, measure);
    }
    return ptop_analysis_new(job->profile, PTOP_MERGE_BY_NAME, out, job->err) &&
           ptop_analysis_run(*out, &query, job->err);
}

static int by_time(const void *left, const void *right, void *context) {
    const int64_t *times = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return times[a] != times[b] ? (times[a] < times[b] ? -1 : 1) : (a > b) - (a < b);
}

bool export_order_samples(const struct ptop_series *series, uint32_t **out,
                          struct ptop_error *err) {
    TRY(PTOP_NEW(*out, series->len, err));
    bool is_sorted = true;
    for (uint32_t row = 0; row < series->len; row++) {
        (*out)[row] = row;
        is_sorted &= row == 0 || series->time[row - 1] <= series->time[row];
    }
    if (!is_sorted)
        qsort_r(*out, series->len, sizeof **out, by_time, series->time);
    return true;
}
