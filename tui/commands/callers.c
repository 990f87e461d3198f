#include <stdlib.h>

#include "core/calls/call_graph.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/function_rows.h"
#include "tui/commands/output/named_functions.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

enum { TEXT_ROWS = 20 };

struct report {
    const struct ptop_result *result;
    struct ptop_function_list functions;
    struct ptop_call_graph graph;
    uint64_t limit;
    bool is_truncated;
};

static struct ptop_edges edges_shown(struct report *report, ptop_function_id function,
                                     enum ptop_relation relation) {
    struct ptop_edges edges = ptop_call_graph_edges(&report->graph, function, relation);
    report->is_truncated |= edges.len > report->limit;
    edges.len = (uint32_t)PTOP_MIN(edges.len, report->limit);
    return edges;
}

static void emit_function(struct emitter *json, struct report *report,
                          const struct ptop_function_weight *row) {
    const struct ptop_profile *profile = report->result->profile;
    emit_object(json, NULL);
    function_emit(json, profile, row);
    for (enum ptop_relation relation = 0; relation < PTOP_RELATION_COUNT; relation++) {
        const struct ptop_edges edges = edges_shown(report, row->function, relation);
        emit_list(json, relation == PTOP_CALLERS ? "callers" : "callees");
        for (uint32_t i = 0; i < edges.len; i++) {
            const struct ptop_edge *edge = &edges.at[i];
            emit_object(json, NULL);
            function_emit(json, profile,
                          &(struct ptop_function_weight){edge->self, edge->total, edge->other,
                                                         edge->category, edge->inlining});
            emit_end_object(json);
        }
        emit_end_list(json);
    }
    emit_end_object(json);
}

static void print_function(struct page *page, struct report *report,
                           const struct ptop_function_weight *row) {
    const struct ptop_result *result = report->result;
    named_functions_print_heading(page, result, row);
    for (enum ptop_relation relation = 0; relation < PTOP_RELATION_COUNT; relation++) {
        const struct ptop_edges edges = edges_shown(report, row->function, relation);
        page_end_line(page);
        page_cells(page, "%9s %6s  %s", "Total", "%",
                   relation == PTOP_CALLERS ? "Called by" : "Calls");
        page_end_line(page);
        if (edges.len == 0) {
            page_cells(page, "%18s(nothing)", "");
            page_end_line(page);
        }
        for (uint32_t i = 0; i < edges.len; i++) {
            const struct ptop_edge *edge = &edges.at[i];
            page_cells(page, "%9s %6s  ", quantity_of(edge->total, result->scope.measure.unit).text,
                       quantity_percent(edge->total, row->total).text);
            page_marked_function(page, ptop_function_name(result->profile, edge->other),
                                 inlining_mark(edge->inlining),
                                 ptop_function_library(result->profile, edge->other));
        }
    }
}

static bool write_report(struct request *request, struct report *report, struct ptop_error *err) {
    report->result = ptop_analysis_result(request->inputs[0].analysis);
    TRY(ptop_call_graph_build(report->result->profile, &report->result->calls, &report->graph,
                              err));
    if (request->settings->json) {
        TRY(context_begin_result(&request->json, &callers_command, &request->inputs[0], err));
        emit_list(&request->json, "functions");
        for (uint32_t i = 0; i < report->functions.len; i++)
            emit_function(&request->json, report, &report->functions.at[i]);
        emit_end_list(&request->json);
        emit_bool(&request->json, "truncated", report->is_truncated);
        emit_end_object(&request->json);
        return true;
    }
    TRY(named_functions_print_context(request, &report->functions, err));
    for (uint32_t i = 0; i < report->functions.len; i++)
        print_function(&request->page, report, &report->functions.at[i]);
    if (report->is_truncated)
        page_truncation(&request->page, report->limit);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct report report = {.limit = settings_limit(request->settings, TEXT_ROWS)};
    const bool ok = named_functions_find(request, &report.functions, err) &&
                    write_report(request, &report, err);
    free(report.functions.at);
    ptop_call_graph_free(&report.graph);
    return ok;
}

const struct command callers_command = {
    .name = "callers",
    .operands = "SOURCE --function F",
    .summary = "Show what calls a function, and what it calls",
    .description =
        "Lists the callers and the callees of a function, each with its share of the function's "
        "total. If several functions have that name, each is listed. A recursive call counts once "
        "for each stack. By default the text shows 20 callers and 20 callees.",
    .examples = {{"Show what calls main, and what main calls",
                  "ptop callers app.ptop --function main"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_FUNCTION) | OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .check = named_functions_check,
    .run = run,
};
