#include "tui/commands/output/context.h"
#include "tui/commands/output/function_rows.h"

enum { TEXT_ROWS = 40 };

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    const struct ptop_function_list *list;
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    TRY(ptop_analysis_functions(input->analysis, &list, err));
    const uint64_t limit = settings_limit(request->settings, TEXT_ROWS);

    if (request->settings->json) {
        TRY(context_begin_result(&request->json, &functions_command, input, err));
        emit_bool(&request->json, "truncated", list->len > limit);
        function_rows_emit(&request->json, input->capture.profile, list, limit);
        emit_end_object(&request->json);
    } else {
        TRY(context_print(&request->page, "Capture", input, err));
        function_rows_print(&request->page, ptop_analysis_result(input->analysis), list, limit);
        if (list->len > limit)
            page_truncation(&request->page, limit);
    }
    return true;
}

const struct command functions_command = {
    .name = "functions",
    .operands = "SOURCE",
    .summary = "The functions, by self weight",
    .description = "Lists the functions by self weight. A stack adds to a function's total once, "
                   "however often it holds that function. Text stops at 40 rows by default.",
    .source_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
