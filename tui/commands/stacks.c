#include <stdlib.h>

#include "core/base/json_text.h"
#include "core/calls/self_weights.h"
#include "tui/commands/output/context.h"
#include "tui/text/safe.h"

struct stack_list {
    struct ptop_self_weights ends;
    PTOP_ARRAY(const char *) names; /* of the stack being written, leaf first */
};

static bool gather(const struct ptop_calls *calls, struct stack_list *list,
                   struct ptop_error *err) {
    TRY(ptop_self_weights_list(calls, &list->ends, err));
    /* No stack is deeper than this, so writing cannot fail halfway. */
    return PTOP_RESERVE(&list->names, calls->len, err);
}

static void trace(const struct ptop_result *result, ptop_call_id call, struct stack_list *list) {
    list->names.len = 0;
    for (; call.i != 0; call = result->calls.parent[call.i])
        list->names.at[list->names.len++] =
            ptop_function_name(result->profile, result->calls.function[call.i]);
}

static const char *name_at(const struct stack_list *list, uint32_t position, bool leaf_first) {
    return list->names.at[leaf_first ? position : list->names.len - 1 - position];
}

/* Readers of folded stacks know no escape for the separator, so a colon stands in for it. */
static void print_folded_name(FILE *out, const char *name) {
    struct ptop_text rest = ptop_text_of(name), part;
    for (bool is_first = true; ptop_text_split(&rest, ';', &part); is_first = false) {
        if (!is_first)
            fputc(':', out);
        safe_print(out, part);
    }
}

static void print_stack(FILE *out, const struct stack_list *list, double weight, bool leaf_first) {
    for (uint32_t i = 0; i < list->names.len; i++) {
        if (i > 0)
            fputc(';', out);
        print_folded_name(out, name_at(list, i, leaf_first));
    }
    fputc(' ', out);
    struct ptop_json_scratch scratch;
    const struct ptop_text digits = ptop_json_real(weight, &scratch);
    fwrite(digits.at, 1, digits.len, out);
    fputc('\n', out);
}

static void emit_stack(struct emitter *json, const struct stack_list *list, double weight,
                       bool leaf_first) {
    emit_object(json, NULL);
    emit_list(json, "stack");
    for (uint32_t i = 0; i < list->names.len; i++)
        emit_string(json, NULL, name_at(list, i, leaf_first));
    emit_end_list(json);
    emit_number(json, "weight", weight);
    emit_end_object(json);
}

static void write_stacks(struct request *request, const struct ptop_result *result,
                         struct stack_list *list) {
    const bool as_json = request->settings->json;
    const uint64_t limit = settings_limit(request->settings, NO_LIMIT);
    if (as_json)
        emit_list(&request->json, NULL);
    for (uint32_t i = 0; i < list->ends.len && i < limit && !ferror(request->page.out); i++) {
        trace(result, list->ends.at[i].call, list);
        if (as_json)
            emit_stack(&request->json, list, list->ends.at[i].weight, result->inverted);
        else
            print_stack(request->page.out, list, list->ends.at[i].weight, result->inverted);
    }
    if (as_json)
        emit_end_list(&request->json);
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    TRY(input_analyse(input, PTOP_MERGE_BY_NAME, err));
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    struct stack_list list = {0};
    const bool done = gather(&result->calls, &list, err);
    if (done) {
        context_warn(input);
        write_stacks(request, result, &list);
    }
    free(list.ends.at);
    free(list.names.at);
    return done;
}

const struct command stacks_command = {
    .name = "stacks",
    .operands = "SOURCE",
    .summary = "Print folded stacks, for scripts and flame graph tools",
    .description = "Prints one line for each stack, with its self weight, heaviest first. A stack "
                   "starts at the root, or with --invert at the leaf. Names are never shortened, "
                   "and times are in nanoseconds. Functions that have the same name are merged. In "
                   "the text, a semicolon within a name becomes a colon. If the capture is "
                   "incomplete, a warning goes to standard error.",
    .examples = {{"Print the stacks that contain main", "ptop stacks app.ptop --search main"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
