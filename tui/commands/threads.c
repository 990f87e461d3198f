#include <inttypes.h>
#include <stdlib.h>

#include "core/calls/thread_table.h"
#include "tui/commands/output/context.h"
#include "tui/text/quantity.h"
#include "tui/text/thread_text.h"

enum { WIDEST_IDS = 24 };

static bool print(struct page *page, const struct input *input,
                  const struct ptop_thread_table *rows, struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    const struct ptop_profile *profile = result->profile;
    const enum ptop_unit unit = result->scope.measure.unit;
    size_t ids_width = strlen("PID:TID");
    for (uint32_t i = 0; i < rows->len; i++)
        ids_width = PTOP_MAX(
            ids_width,
            strlen(thread_ids_of(profile, &profile->threads.at[rows->at[i].thread.i]).text));
    ids_width = PTOP_MIN(ids_width, WIDEST_IDS);

    TRY(context_print(page, "Capture", input, err));
    page_end_line(page);
    page_cells(page, "%4s  %-*s %9s %9s %9s  %s", "#", (int)ids_width, "PID:TID", "Weight",
               rows->is_filtered ? "Kept" : "Not idle", "CPU", "Thread (process)");
    page_end_line(page);
    for (uint32_t i = 0; i < rows->len; i++) {
        const struct ptop_thread_row *row = &rows->at[i];
        const struct ptop_thread *thread = &profile->threads.at[row->thread.i];
        page_cells(page, "%4" PRIu32 "  ", row->thread.i);
        page_column(page, thread_ids_of(profile, thread).text, ids_width);
        page_cells(page, " %9s %9s %9s  ", quantity_of(row->load.weight, unit).text,
                   quantity_of(rows->is_filtered ? row->kept : row->load.busy, unit).text,
                   row->cpu_time > 0 ? quantity_time(row->cpu_time).text : "-");
        page_name(page, ptop_string(profile, thread->name),
                  ptop_string(profile, ptop_thread_process_label(profile, row->thread)));
    }
    if (rows->len < result->scope.threads.len)
        page_truncation(page, rows->len);
    return true;
}

static bool emit(struct emitter *json, const struct input *input,
                 const struct ptop_thread_table *rows, struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    const struct ptop_profile *profile = result->profile;
    TRY(context_begin_result(json, &threads_command, input, err));
    emit_bool(json, "truncated", rows->len < result->scope.threads.len);
    emit_list(json, "threads");
    for (uint32_t i = 0; i < rows->len; i++) {
        const struct ptop_thread_row *row = &rows->at[i];
        const struct ptop_thread *thread = &profile->threads.at[row->thread.i];
        emit_object(json, NULL);
        emit_count(json, "index", row->thread.i);
        emit_string(json, "pid", ptop_string(profile, thread->pid));
        emit_string(json, "tid", ptop_string(profile, thread->tid));
        emit_string(json, "name", ptop_string(profile, thread->name));
        emit_optional_string(json, "processName", ptop_string(profile, thread->process_name));
        emit_count(json, "eventCount", row->load.events);
        emit_count(json, "markerCount", thread->markers.len);
        emit_number(json, "weight", row->load.weight);
        emit_number(json, "busyWeight", row->load.busy);
        emit_number(json, "keptWeight", row->kept);
        if (row->cpu_time > 0)
            emit_number(json, "cpuNanos", row->cpu_time);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    struct ptop_thread_table rows = {0};
    const bool done =
        input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) &&
        ptop_thread_table_build(ptop_analysis_result(input->analysis), &input->capture.query,
                                settings_limit(request->settings, NO_LIMIT), &rows, err) &&
        (request->settings->json ? emit(&request->json, input, &rows, err)
                                 : print(&request->page, input, &rows, err));
    free(rows.at);
    return done;
}

const struct command threads_command = {
    .name = "threads",
    .operands = "SOURCE",
    .summary = "List the threads, and how busy each was",
    .description = "Lists the threads in the order of the file, with the weight and the CPU time "
                   "of each. Give a thread's number or ids to --thread to select it. With a range, "
                   "a transform or a filter, it also prints how much of each weight remains.",
    .examples = {{"List the threads", "ptop threads app.ptop"},
                 {"Then show the calls of the first thread", "ptop tree app.ptop --thread '#0'"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
