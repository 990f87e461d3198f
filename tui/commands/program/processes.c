#include "tui/commands/output/context.h"
#include "tui/text/process_text.h"
#include "tui/text/safe.h"

enum { WIDEST_PID = 12, DEEPEST_INDENT = 12 };

static uint64_t count_listed(const struct ptop_process_listing *table) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < table->len; i++)
        count += table->at[i].leads_to_selected;
    return count;
}

static void print_figures(struct page *page, const struct ptop_process_listing *table,
                          const struct process_figures *figures) {
    page_cells(page, "%8s %8s ", figures->start.text, figures->lifetime.text);
    if (process_shows_cpu(table))
        page_cells(page, "%8s ", figures->cpu.text);
    page_cells(page, "%9s %9s  ", figures->weight.text, figures->total.text);
}

/* The command line is never cut, since what tells two apart may be anywhere in it. */
static void print_process(struct page *page, const struct ptop_profile *profile,
                          const struct ptop_listed_process *row) {
    const char *arguments = process_arguments(profile, row);
    page_cells(page, "  %*s", 2 * (int)PTOP_MIN(row->depth, DEEPEST_INDENT), "");
    safe_print(page->out, ptop_string_text(profile, row->process.label));
    if (*arguments) {
        page_cells(page, "  $ ");
        safe_print(page->out, ptop_string_text(profile, row->process.command));
    }
    page_end_line(page);
}

static bool print(struct page *page, const struct input *input,
                  const struct ptop_process_listing *table, uint64_t limit,
                  struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    const struct process_figures titles = process_titles(table);
    size_t pid_width = strlen("PID");
    for (uint32_t i = 0; i < table->len; i++)
        pid_width =
            PTOP_MAX(pid_width, ptop_string_text(result->profile, table->at[i].process.pid).len);
    pid_width = PTOP_MIN(pid_width, WIDEST_PID);
    TRY(context_print(page, "Capture", input, err));
    page_end_line(page);
    print_figures(page, table, &titles);
    page_cells(page, "%-*s  Process", (int)pid_width, "PID");
    page_end_line(page);
    uint64_t shown = 0;
    for (const struct ptop_listed_process *row = table->at; row < table->at + table->len; row++) {
        if (!row->leads_to_selected || shown++ >= limit)
            continue;
        const struct process_figures figures = process_figures_of(result, row);
        print_figures(page, table, &figures);
        page_column(page, ptop_string(result->profile, row->process.pid), pid_width);
        print_process(page, result->profile, row);
    }
    if (shown > limit)
        page_truncation(page, limit);
    return true;
}

static void emit_process(struct emitter *json, const struct ptop_profile *profile,
                         const struct ptop_process_listing *table,
                         const struct ptop_listed_process *row) {
    const struct ptop_process *process = &row->process;
    emit_object(json, NULL);
    emit_string(json, "pid", ptop_string(profile, process->pid));
    emit_optional_string(json, "parentPid", ptop_string(profile, process->parent_pid));
    emit_string(json, "name", ptop_string(profile, process->name));
    emit_string(json, "label", ptop_string(profile, process->label));
    emit_optional_string(json, "command", ptop_string(profile, process->command));
    emit_count(json, "depth", row->depth);
    if (row->lifetime >= 0) {
        emit_integer(json, "startNanos",
                     ptop_time_subtract(process->life.start, profile->extent.start));
        emit_integer(json, "lifetimeNanos", row->lifetime);
    }
    if (row->lifetime >= 0 && process->life.end == INT64_MAX)
        emit_bool(json, "running", true);
    emit_count(json, "threadCount", row->thread_count);
    if (table->has_cpu_time)
        emit_number(json, "cpuNanos", row->cpu_time);
    emit_number(json, "weight", row->weight);
    emit_number(json, "totalWeight", row->total);
    emit_end_object(json);
}

static bool emit(struct emitter *json, const struct input *input,
                 const struct ptop_process_listing *table, uint64_t limit, struct ptop_error *err) {
    TRY(context_begin_result(json, &processes_command, input, err));
    emit_bool(json, "truncated", count_listed(table) > limit);
    emit_list(json, "processes");
    uint64_t shown = 0;
    for (const struct ptop_listed_process *row = table->at; row < table->at + table->len; row++)
        if (row->leads_to_selected && shown++ < limit)
            emit_process(json, ptop_analysis_result(input->analysis)->profile, table, row);
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    const uint64_t limit = settings_limit(request->settings, NO_LIMIT);
    struct ptop_process_listing table = {0};
    const bool ok =
        input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) &&
        ptop_process_listing_build(ptop_analysis_result(input->analysis), &input->capture.query,
                                   PTOP_PROCESSES_BY_START, &table, err) &&
        (request->settings->json ? emit(&request->json, input, &table, limit, err)
                                 : print(&request->page, input, &table, limit, err));
    ptop_process_listing_free(&table);
    return ok;
}

const struct command processes_command = {
    .name = "processes",
    .operands = "SOURCE",
    .summary = "List the recorded processes, with command lines and CPU time",
    .description =
        "Lists each process under its parent, with its start, its lifetime, its CPU time and its "
        "command line. Total includes the process's descendants. With another measure, a range or "
        "a filter, Self and Total count only what the query selects.",
    .examples = {{"Show which processes used the CPU time", "ptop processes app.ptop"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
