#include "tui/commands/output/named_functions.h"

#include <stdlib.h>

#include "core/query/check_names.h"
#include "core/query/function_selector.h"
#include "tui/commands/output/context.h"
#include "tui/text/inlining.h"
#include "tui/text/quantity.h"

bool named_functions_check(const struct settings *settings, struct ptop_error *err) {
    return (settings->function && *settings->function) ||
           PTOP_FAIL(err, PTOP_E_ARGUMENTS, "--function NAME", "ptop functions lists the names.",
                     "no function is named");
}

/* The fault is with --function, not with the transform that stands in for it. */
static bool check_name(const struct ptop_capture *capture, struct ptop_transform *naming,
                       struct ptop_error *err) {
    const struct ptop_profile *profile = capture->profile;
    if (ptop_transform_check_names(&profile, 1, &capture->query, naming, err))
        return true;
    const struct ptop_error cause = *err;
    struct ptop_text message = ptop_text_of(cause.message);
    if (!ptop_text_strip_prefix(&message, ptop_transform_table[naming->kind].name))
        return false;
    return PTOP_FAIL(err, cause.code, cause.expected, cause.hint, "--function%s", message.at);
}

bool named_functions_find(struct request *request, struct ptop_function_list *out,
                          struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    const struct ptop_profile *profile = input->capture.profile;
    const struct ptop_function_list *all;
    *out = (struct ptop_function_list){0};
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    TRY(ptop_analysis_functions(input->analysis, &all, err));
    /* The name is spelt as in any transform that takes one function. */
    struct ptop_transform naming = {
        .kind = PTOP_FOCUS_FUNCTION,
        .argument = ptop_text_copy(ptop_text_of(request->settings->function), err)};
    struct ptop_selection named = {0};
    bool ok = naming.argument && check_name(&input->capture, &naming, err) &&
              ptop_selector_resolve(profile, &naming, &named, err);
    for (uint32_t i = 0; ok && i < all->len; i++)
        /* A group or a root may share its name with a function. */
        if (ptop_selection_has(&named, 0, all->at[i].function) ||
            strcmp(ptop_function_name(profile, all->at[i].function), request->settings->function) ==
                0)
            ok = PTOP_PUSH(out, err, all->at[i]);
    ptop_selection_free(&named);
    free(naming.argument);
    return ok;
}

bool named_functions_print_context(struct request *request, const struct ptop_function_list *list,
                                   struct ptop_error *err) {
    TRY(context_print(&request->page, "Capture", &request->inputs[0], err));
    if (list->len == 0) {
        page_end_line(&request->page);
        page_words(&request->page, "No stack that the query keeps contains %s.",
                   request->settings->function);
    }
    return true;
}

void named_functions_print_heading(struct page *page, const struct ptop_result *result,
                                   const struct ptop_function_weight *row) {
    const enum ptop_unit unit = result->scope.measure.unit;
    const struct ptop_function *function = &result->profile->functions.at[row->function.i];
    const char *library = ptop_function_library(result->profile, row->function);
    const char *file = ptop_string(result->profile, function->file);
    page_end_line(page);
    page_field(page, "Function", "%s%s%s%s", ptop_function_name(result->profile, row->function),
               inlining_mark(row->inlining), *library ? " in " : "", library);
    if (*file && function->line)
        page_field(page, "File", "%s:%u", file, function->line);
    else if (*file)
        page_field(page, "File", "%s", file);
    page_field(page, "Weight", "total %s (%s%%), self %s", quantity_of(row->total, unit).text,
               quantity_percent(row->total, result->weight).text,
               quantity_of(row->self, unit).text);
}

uint64_t named_functions_limit(const struct settings *settings) {
    enum { TEXT_FUNCTIONS = 10 };
    return settings_limit(settings, TEXT_FUNCTIONS);
}

bool named_functions_report(struct request *request, const struct command *command,
                            const struct ptop_function_list *list, named_function_writer *write,
                            void *context, struct ptop_error *err) {
    const uint64_t limit = named_functions_limit(request->settings);
    if (request->settings->json) {
        TRY(context_begin_result(&request->json, command, &request->inputs[0], err));
        emit_bool(&request->json, "truncated", list->len > limit);
        emit_list(&request->json, "functions");
    } else {
        TRY(named_functions_print_context(request, list, err));
    }
    for (uint32_t i = 0; i < list->len && i < limit; i++)
        TRY(write(request, context, &list->at[i], err));
    if (request->settings->json) {
        emit_end_list(&request->json);
        emit_end_object(&request->json);
    } else if (list->len > limit) {
        page_truncation(&request->page, limit);
    }
    return true;
}
