#include "core/model/phases.h"

#include <stdlib.h>

#include "core/model/profile.h"
#include "core/model/statistics.h"

const char *ptop_phase_origin_name(enum ptop_phase_origin source) {
    static const char *const names[PTOP_PHASE_ORIGIN_COUNT] = {NULL, "app", "render"};
    return names[source];
}

void ptop_phase_log_free(struct ptop_phase_log *log) {
    for (size_t source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++)
        free(log->catalog[source].at);
    free(log->phases.at);
    free(log->records.at);
    *log = (struct ptop_phase_log){0};
}

/* `durations` has room for every record, and `ends` for every phase. */
static void find_percentiles(const struct ptop_phase_log *log, struct ptop_phase_summary *summary,
                             int64_t *durations, uint32_t *ends) {
    for (uint32_t phase = 1; phase < log->phases.len; phase++)
        ends[phase] = ends[phase - 1] + summary->phases[phase - 1].count;
    for (uint32_t i = 0; i < log->records.len; i++)
        if (!log->records.at[i].skip_reason.i)
            durations[ends[log->records.at[i].phase.i]++] = log->records.at[i].duration_us;

    for (uint32_t phase = 0; phase < log->phases.len; phase++) {
        struct ptop_phase_totals *totals = &summary->phases[phase];
        int64_t *own = durations + ends[phase] - totals->count;
        if (totals->count)
            totals->p95_us = ptop_percentile(own, totals->count, 95);
        if (!log->phases.at[phase].parent_name.i) {
            /* The roots gather at the front, over phases that are done. */
            memmove(durations + summary->roots.count, own, totals->count * sizeof *own);
            summary->roots.count += totals->count;
            summary->roots.skip_count += totals->skip_count;
        }
    }
    if (summary->roots.count)
        summary->roots.p95_us = ptop_percentile(durations, summary->roots.count, 95);
}

bool ptop_phases_summarize(const struct ptop_profile *profile, struct ptop_phase_summary *out,
                           struct ptop_error *err) {
    const struct ptop_phase_log *log = &profile->phase_log;
    int64_t *durations = NULL;
    uint32_t *ends = NULL;
    *out = (struct ptop_phase_summary){0};
    const bool ok = PTOP_NEW(out->phases, log->phases.len, err) &&
                    PTOP_NEW(durations, log->records.len, err) &&
                    PTOP_NEW(ends, log->phases.len, err);
    if (ok) {
        for (uint32_t i = 0; i < log->records.len; i++) {
            const struct ptop_phase_record *record = &log->records.at[i];
            const bool skipped = record->skip_reason.i != 0;
            out->phases[record->phase.i].count += !skipped;
            out->phases[record->phase.i].skip_count += skipped;
            out->skip_count += skipped;
        }
        out->phase_count = log->records.len - out->skip_count;
        find_percentiles(log, out, durations, ends);
    } else {
        ptop_phase_summary_free(out);
    }
    free(durations);
    free(ends);
    return ok;
}

void ptop_phase_summary_free(struct ptop_phase_summary *summary) {
    free(summary->phases);
    *summary = (struct ptop_phase_summary){0};
}

ptop_phase_id ptop_phases_find(const struct ptop_profile *profile, enum ptop_phase_origin source,
                               const char *name) {
    for (uint32_t i = 0; i < profile->phase_log.phases.len; i++) {
        const struct ptop_phase *phase = &profile->phase_log.phases.at[i];
        if (phase->source == source && strcmp(ptop_string(profile, phase->name), name) == 0)
            return (ptop_phase_id){i};
    }
    return (ptop_phase_id){PTOP_NO_ROW};
}

bool ptop_phase_is_child_of(const struct ptop_profile *profile, ptop_phase_id phase,
                            enum ptop_phase_origin source, const char *name) {
    const struct ptop_phase *child = &profile->phase_log.phases.at[phase.i];
    return child->parent_name.i && ptop_phase_parent_source(child) == source &&
           strcmp(ptop_string(profile, child->parent_name), name) == 0;
}

struct identity {
    const char *parts[4]; /* NULL for an absent one */
    ptop_phase_id phase;
    bool is_right;
};

/* Where a byte of a name falls in the order of its JSON text; the end is the closing quote. */
static uint32_t json_rank(uint8_t byte) {
    static const char short_escapes[] = "\bb\ff\nn\rr\tt\"\"\\\\";
    if (byte == 0)
        return (uint32_t)'"' << 16;
    if (byte >= ' ' && byte != '"' && byte != '\\')
        return (uint32_t)byte << 16;
    const char *escape = strchr(short_escapes, byte);
    return (uint32_t)'\\' << 16 | (uint32_t)(escape ? escape[1] : 'u') << 8 | byte;
}

static int compare_parts(const char *a, const char *b) {
    if (!a || !b)
        return !a - !b; /* null follows every string */
    for (; *a && *a == *b; a++)
        b++;
    const uint32_t left = json_rank((uint8_t)*a), right = json_rank((uint8_t)*b);
    return (left > right) - (left < right);
}

static int by_json_text(const void *a, const void *b) {
    const struct identity *left = a, *right = b;
    int order = 0;
    for (size_t i = 0; order == 0 && i < PTOP_COUNT(left->parts); i++)
        order = compare_parts(left->parts[i], right->parts[i]);
    return order;
}

static void list_identities(const struct ptop_profile *profile, bool is_right,
                            struct identity *out) {
    for (uint32_t i = 0; i < profile->phase_log.phases.len; i++) {
        const struct ptop_phase *phase = &profile->phase_log.phases.at[i];
        out[i] = (struct identity){
            {ptop_phase_origin_name(phase->source), ptop_phase_origin_name(phase->parent_source),
             phase->parent_name.i ? ptop_string(profile, phase->parent_name) : NULL,
             ptop_string(profile, phase->name)},
            {i},
            is_right};
    }
}

bool ptop_phases_align(const struct ptop_profile *left, const struct ptop_profile *right,
                       struct ptop_phase_pairs *out, struct ptop_error *err) {
    const size_t count = (size_t)left->phase_log.phases.len + right->phase_log.phases.len;
    struct identity *identities;
    *out = (struct ptop_phase_pairs){0};
    TRY(PTOP_RESERVE(out, count, err) && PTOP_NEW(identities, count, err));
    list_identities(left, false, identities);
    list_identities(right, true, identities + left->phase_log.phases.len);
    qsort(identities, count, sizeof *identities, by_json_text);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_json_text(&identities[i - 1], &identities[i]) != 0)
            out->at[out->len++] = (struct ptop_phase_pair){{PTOP_NO_ROW}, {PTOP_NO_ROW}};
        struct ptop_phase_pair *pair = &out->at[out->len - 1];
        *(identities[i].is_right ? &pair->right : &pair->left) = identities[i].phase;
    }
    free(identities);
    return true;
}
