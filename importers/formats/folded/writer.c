/* Folded stacks: a line for each call path that has weight of its own. */
#include <stdlib.h>

#include "importers/formats/export_job.h"
#include "importers/formats/folded/reader.h"

static void put_stack(struct export_job *job, const struct ptop_calls *calls, ptop_call_id call,
                      ptop_function_id *path) {
    const double weight = calls->self[call.i];
    uint32_t depth = 0;
    for (; call.i; call = calls->parent[call.i])
        path[depth++] = calls->function[call.i];
    for (uint32_t i = depth; i-- > 0;) {
        struct ptop_text name = export_text(job, job->profile->functions.at[path[i].i].name);
        if (i == depth - 1 && ptop_text_strip_prefix(&name, "#"))
            put(job->out, "\\x23"); /* else the line is a comment */
        put_spelt(job->out, name, AS_FOLDED_NAME);
        put(job->out, i ? ";" : " ");
    }
    put_real(job->out, weight);
    put(job->out, "\n");
}

/* Whether there are lines, and none has a caller. */
static bool is_flat(const struct ptop_calls *calls) {
    bool has_lines = false;
    for (uint32_t call = 1; call < calls->len; call++) {
        TRY(calls->self[call] == 0 || !calls->parent[call].i);
        has_lines |= calls->self[call] != 0;
    }
    return has_lines;
}

static bool put_stacks(struct export_job *job, const struct ptop_result *result) {
    const struct ptop_calls *calls = &result->calls;
    ptop_function_id *path;
    TRY(PTOP_NEW(path, calls->len, job->err));
    if (is_flat(calls))
        put(job->out, PTOP_FOLDED_HEADING "\n");
    if (job->losses.len) {
        put(job->out, "# ");
        put_spelt(job->out, job->losses, AS_ONE_LINE);
        put(job->out, "\n");
    }
    for (ptop_call_id call = {1}; call.i < calls->len && !job->out->failed; call.i++)
        if (calls->self[call.i] != 0)
            put_stack(job, calls, call, path);
    free(path);
    bool has_semicolon = false;
    for (uint32_t call = 1; call < calls->len && !has_semicolon; call++)
        has_semicolon = strchr(ptop_function_name(job->profile, calls->function[call]), ';');
    const enum ptop_unit unit = result->scope.measure.unit;
    TRY(unit == PTOP_UNIT_SAMPLES || unit == PTOP_UNIT_COUNT ||
        export_note(job, "the counts are %s", ptop_unit_name(unit)));
    return !has_semicolon || export_note(job, "a semicolon in a name has become a colon");
}

bool export_folded(struct export_job *job) {
    struct ptop_analysis *analysis = NULL;
    const bool ok = export_analyse(job, &analysis) &&
                    put_stacks(job, ptop_analysis_result(analysis)) &&
                    export_list_omissions(job, 0);
    ptop_analysis_free(analysis);
    return ok;
}
