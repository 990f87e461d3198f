#include <stdlib.h>

#include "core/calls/label_table.h"
#include "tui/commands/output/context.h"
#include "tui/text/quantity.h"

enum { TEXT_VALUES = 20 };

/* The limit is for each key, so that one with many values does not hide the others. */
static bool is_within_limit(const struct ptop_label_table *table, uint32_t row, uint64_t limit) {
    return row < limit || table->at[row - limit].key != table->at[row].key;
}

static bool starts_key(const struct ptop_label_table *table, uint32_t row) {
    return row == 0 || table->at[row - 1].key != table->at[row].key;
}

static bool print(struct page *page, const struct input *input,
                  const struct ptop_label_table *table, uint64_t limit, struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(input->analysis);
    const enum ptop_unit unit = result->scope.measure.unit;
    const bool is_filtered = result->weight != result->scope_weight;
    TRY(context_print(page, "Capture", input, err));
    if (table->len == 0) {
        page_end_line(page);
        page_words(page, "No sample has a label.");
    }
    for (uint32_t i = 0; i < table->len; i++) {
        const struct ptop_label_row *row = &table->at[i];
        if (starts_key(table, i)) {
            page_end_line(page);
            page_cells(page, "%9s %6s %*s ", "Weight", "%", is_filtered ? 10 : 0,
                       is_filtered ? "Kept " : "");
            page_name(page, row->key, "");
        }
        if (is_within_limit(table, i, limit)) {
            page_cells(page, "%9s %6s ", quantity_of(row->weight, unit).text,
                       quantity_percent(row->weight, result->scope_weight).text);
            if (is_filtered)
                page_cells(page, "%9s ", quantity_of(row->kept, unit).text);
            page_cells(page, "   ");
            page_name(page, row->value, row->unit);
        } else if (is_within_limit(table, i - 1, limit)) {
            page_truncation(page, limit);
        }
    }
    return true;
}

static bool emit(struct emitter *json, const struct input *input,
                 const struct ptop_label_table *table, uint64_t limit, struct ptop_error *err) {
    bool is_truncated = false;
    for (uint32_t i = 0; i < table->len; i++)
        is_truncated |= !is_within_limit(table, i, limit);
    TRY(context_begin_result(json, &labels_command, input, err));
    emit_bool(json, "truncated", is_truncated);
    emit_list(json, "labels");
    for (uint32_t i = 0; i < table->len; i++) {
        const struct ptop_label_row *row = &table->at[i];
        if (!is_within_limit(table, i, limit))
            continue;
        emit_object(json, NULL);
        emit_string(json, "key", row->key);
        emit_string(json, "value", row->value);
        emit_optional_string(json, "unit", row->unit);
        emit_number(json, "weight", row->weight);
        emit_number(json, "keptWeight", row->kept);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct input *input = &request->inputs[0];
    const uint64_t limit = settings_limit(request->settings, TEXT_VALUES);
    struct ptop_label_table table = {0};
    const bool done = input_analyse(input, PTOP_MERGE_BY_FUNCTION, err) &&
                      ptop_label_table_build(ptop_analysis_result(input->analysis), &table, err) &&
                      (request->settings->json ? emit(&request->json, input, &table, limit, err)
                                               : print(&request->page, input, &table, limit, err));
    free(table.at);
    return done;
}

const struct command labels_command = {
    .name = "labels",
    .operands = "SOURCE",
    .summary = "List the labels of the samples, with their weights",
    .description =
        "Lists each label key with its values, heaviest first. Use them with --label and "
        "--split-by. With a transform or a filter, it also prints how much of each weight remains. "
        "--limit applies to the values of each key. By default the text shows 20.",
    .examples = {{"Show how long the threads ran, slept and waited, after record --wall",
                  "ptop labels app.ptop --measure wall"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .run = run,
};
