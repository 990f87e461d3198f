#include <stdlib.h>

#include "core/calls/lines.h"
#include "importers/code/assembly.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/function_rows.h"
#include "tui/commands/output/named_functions.h"
#include "tui/text/quantity.h"
#include "tui/text/safe.h"
#include "tui/text/source_file.h"

enum { LINES_AROUND = 3 };

struct listing {
    const struct ptop_result *result;
    const struct ptop_function_weight *function;
    struct ptop_lines lines;
    struct source_file file;
    bool file_is_newer;
};

static void emit_line(struct emitter *json, const struct source_file *file,
                      const struct ptop_line_weight *row) {
    emit_object(json, NULL);
    if (row->line)
        emit_count(json, "line", row->line);
    else
        emit_null(json, "line");
    emit_number(json, "total", row->total);
    emit_number(json, "self", row->self);
    if (row->line && row->line <= file->ends.len)
        emit_string(json, "text", source_file_show(file, row->line).text);
    emit_end_object(json);
}

static void emit_listing(struct emitter *json, const struct listing *listing) {
    const struct ptop_lines *lines = &listing->lines;
    emit_object(json, NULL);
    function_emit(json, listing->result->profile, listing->function);
    emit_optional_string(json, "path", listing->file.path);
    if (listing->file_is_newer)
        emit_bool(json, "fileIsNewer", true);
    emit_list(json, "lines");
    for (uint32_t i = 0; i < lines->known.len; i++)
        emit_line(json, &listing->file, &lines->known.at[i]);
    if (lines->unknown.total != 0 || lines->unknown.self != 0)
        emit_line(json, &listing->file, &lines->unknown);
    emit_end_list(json);
    emit_end_object(json);
}

/* `weight` is NULL for a line that is only there to be read. */
static void print_line(struct page *page, const struct listing *listing, uint32_t line,
                       const struct ptop_line_weight *weight) {
    const enum ptop_unit unit = listing->result->scope.measure.unit;
    if (weight)
        page_cells(page, "%9s %6s %9s", quantity_of(weight->total, unit).text,
                   quantity_percent(weight->total, listing->result->weight).text,
                   quantity_of(weight->self, unit).text);
    else
        page_cells(page, "%26s", "");
    const struct shown_line shown = source_file_show(&listing->file, line);
    if (line)
        page_cells(page, " %6u%s", line, *shown.text ? "  " : "");
    else
        page_cells(page, " %6s", "none");
    safe_print(page->out, ptop_text_of(shown.text));
    page_end_line(page);
}

static void print_lines(struct page *page, const struct listing *listing) {
    const struct ptop_lines *lines = &listing->lines;
    const uint32_t in_file = listing->file.ends.len;
    uint32_t printed = 0;
    for (uint32_t i = 0; i < lines->known.len; i++) {
        const uint32_t line = lines->known.at[i].line;
        const uint32_t before = line <= in_file ? PTOP_MIN(LINES_AROUND, line - printed - 1) : 0;
        const uint32_t next = i + 1 < lines->known.len ? lines->known.at[i + 1].line : UINT32_MAX;
        if (printed && in_file && line - before > printed + 1) {
            page_cells(page, "%33s", "...");
            page_end_line(page);
        }
        for (uint32_t above = line - before; above < line; above++)
            print_line(page, listing, above, NULL);
        print_line(page, listing, line, &lines->known.at[i]);
        for (printed = line;
             printed < in_file && printed - line < LINES_AROUND && printed + 1 < next;)
            print_line(page, listing, ++printed, NULL);
    }
    if (lines->unknown.total != 0)
        print_line(page, listing, 0, &lines->unknown);
}

static void print_listing(struct page *page, const struct listing *listing, const char *name) {
    const struct ptop_lines *lines = &listing->lines;
    const struct source_file *file = &listing->file;
    named_functions_print_heading(page, listing->result, listing->function);
    if (lines->known.len == 0) {
        page_field(page, "Lines", "the capture has none for this function%s",
                   ptop_has_only_addresses(listing->result->profile, listing->function->function)
                       ? "; try ptop asm"
                       : "");
        return;
    }
    if (file->withheld)
        page_field(page, "Text", "%s does not look like source code; to show it, give --source-dir",
                   file->withheld);
    else if (*name && !file->path)
        page_field(page, "Text", "the file %s; if the tree has moved, give --source-dir",
                   file->fault);
    else if (file->path && strcmp(file->path, name) != 0)
        page_field(page, "Text", "%s", file->path);
    if (file->path && lines->known.at[lines->known.len - 1].line > file->ends.len)
        page_field(page, "Warning", "some lines lie past the end: the file has changed since");
    else if (listing->file_is_newer)
        page_field(page, "Warning",
                   "the file is newer than the capture, so its lines may have moved");
    page_end_line(page);
    page_cells(page, "%9s %6s %9s %6s", "Total", "%", "Self", "Line");
    page_end_line(page);
    print_lines(page, listing);
}

static bool write_function(struct request *request, void *context,
                           const struct ptop_function_weight *function, struct ptop_error *err) {
    (void)context;
    const struct ptop_analysis *analysis = request->inputs[0].analysis;
    struct listing listing = {.result = ptop_analysis_result(analysis), .function = function};
    const struct ptop_profile *profile = listing.result->profile;
    const char *name = ptop_string(profile, profile->functions.at[function->function.i].file);
    const bool ok = ptop_lines_weigh(analysis, function->function, PTOP_LINES_OF_FUNCTION,
                                     &listing.lines, err) &&
                    source_file_read(name, settings_source_directories(request->settings), NULL,
                                     &listing.file, err);
    listing.file_is_newer = ok && source_file_is_newer(&listing.file, &request->inputs[0].capture);
    if (ok && request->settings->json)
        emit_listing(&request->json, &listing);
    else if (ok)
        print_listing(&request->page, &listing, name);
    free(listing.lines.known.at);
    source_file_free(&listing.file);
    return ok;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct ptop_function_list functions;
    const bool ok =
        named_functions_find(request, &functions, err) &&
        named_functions_report(request, &source_command, &functions, write_function, NULL, err);
    free(functions.at);
    return ok;
}

const struct command source_command = {
    .name = "source",
    .operands = "SOURCE --function F",
    .summary = "Show what each line of a function costs",
    .description = "Lists the lines of a function with their total and self weight. It prints the "
                   "text of each line if it finds the source file. If several functions have that "
                   "name, the text shows up to 10 by default.",
    .examples = {{"Show the lines of main", "ptop source app.ptop --function main"}},
    .input_count = 1,
    .options =
        OPTION_BIT(OPTION_FUNCTION) | OPTION_BIT(OPTION_SOURCE_DIR) | OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .check = named_functions_check,
    .run = run,
};
