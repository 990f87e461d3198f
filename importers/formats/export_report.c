/* Telling what a format did not take, so that nothing is lost unseen. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/measures.h"
#include "importers/formats/export_job.h"

PTOP_PRINTF(3, 0)
static bool add_line(struct export_job *job, struct ptop_export_lines *lines, const char *format,
                     va_list arguments) {
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    TRY(PTOP_RESERVE(lines, (size_t)lines->len + 1, job->err));
    lines->at[lines->len] = ptop_text_copy(ptop_text_of(text), job->err);
    TRY(lines->at[lines->len]);
    lines->len++;
    return true;
}

bool export_omit(struct export_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const bool ok = add_line(job, &job->report->omitted, format, arguments);
    va_end(arguments);
    return ok;
}

bool export_note(struct export_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const bool ok = add_line(job, &job->report->notes, format, arguments);
    va_end(arguments);
    return ok;
}

bool export_omit_count(struct export_job *job, uint64_t count, const char *noun, const char *rest) {
    return count == 0 ||
           export_omit(job, "%" PRIu64 " %s%s%s", count, noun, count == 1 ? "" : "s", rest);
}

struct inventory {
    uint64_t markers;
    uint32_t busy_threads;
    bool has_times, has_cpu_use, has_lines, has_categories;
};

static void count_events(const struct export_job *job, struct inventory *out) {
    const struct ptop_profile *profile = job->profile;
    for (uint32_t t = 0; t < profile->threads.len; t++) {
        const struct ptop_thread *thread = &profile->threads.at[t];
        bool is_busy = false;
        for (uint32_t s = 0; s < thread->series.len; s++) {
            const struct ptop_series *series = &thread->series.at[s];
            struct ptop_range extent;
            if (!job->holds_measure[series->measure.i] || !ptop_series_extent(series, &extent))
                continue;
            is_busy = true;
            out->has_times |= extent.start != extent.end;
            out->has_cpu_use |= series->cpu != NULL;
        }
        out->busy_threads += is_busy;
        out->markers += thread->markers.len;
    }
}

static struct inventory take_inventory(const struct export_job *job) {
    const struct ptop_profile *profile = job->profile;
    struct inventory out = {0};
    count_events(job, &out);
    for (uint32_t i = 1; i < profile->locations.len; i++) {
        const struct ptop_location *location = &profile->locations.at[i];
        out.has_lines |= location->line || profile->functions.at[location->function.i].file.i;
    }
    for (uint32_t i = 2; i < profile->stacks.len; i++)
        out.has_categories |= profile->stacks.category[i].i != profile->stacks.category[1].i;
    return out;
}

static bool list_measures(struct export_job *job) {
    for (ptop_measure_id id = {0}; id.i < job->profile->measures.len; id.i++)
        if (!job->holds_measure[id.i] && ptop_measure_has_events(job->profile, id))
            TRY(export_omit(job, "the measure %.100s", export_measure_name(job, id)));
    return true;
}

bool export_list_omissions(struct export_job *job, unsigned held) {
    const struct ptop_profile *profile = job->profile;
    const struct inventory has = take_inventory(job);
    const struct {
        enum export_part part;
        bool is_there;
        const char *words;
    } kinds[] = {
        {HOLDS_TIMES, has.has_times, "times"},
        {HOLDS_THREADS, has.busy_threads > 1, "threads"},
        {HOLDS_CPU_USE, has.has_cpu_use, "CPU use"},
        {HOLDS_LINES, has.has_lines, "files and lines"},
        {HOLDS_LIBRARIES, profile->resources.len > 1, "libraries"},
        {HOLDS_CATEGORIES, has.has_categories, "categories"},
        {HOLDS_LABELS, profile->stacks.labels != NULL, "labels"},
    };
    TRY(list_measures(job));
    TRY(held & HOLDS_FRAMES || export_omit_count(job, profile->frames.len, "frame", ""));
    TRY(held & HOLDS_MARKERS || export_omit_count(job, has.markers, "marker", ""));
    TRY(held & HOLDS_COUNTERS || export_omit_count(job, profile->counters.len, "counter", ""));
    for (size_t i = 0; i < PTOP_COUNT(kinds); i++)
        TRY(held & kinds[i].part || !kinds[i].is_there || export_omit(job, "%s", kinds[i].words));
    return true;
}

static void free_lines(struct ptop_export_lines *lines) {
    for (uint32_t i = 0; i < lines->len; i++)
        free(lines->at[i]);
    free(lines->at);
}

void ptop_export_report_free(struct ptop_export_report *report) {
    free_lines(&report->omitted);
    free_lines(&report->notes);
    *report = (struct ptop_export_report){0};
}
