#include <inttypes.h>
#include <stdlib.h>

#include "importers/code/assembly.h"
#include "tui/commands/output/context.h"
#include "tui/commands/output/function_rows.h"
#include "tui/commands/output/named_functions.h"
#include "tui/text/assembly_text.h"
#include "tui/text/quantity.h"
#include "tui/text/safe.h"
#include "tui/text/source_file.h"

enum { FIGURE_COLUMNS = 26 };

struct listing {
    const struct ptop_result *result;
    const struct ptop_function_weight *function;
    struct ptop_assembly assembly;
    struct source_file file;
    bool file_is_newer;
};

/* As text, since a JSON number need not hold 64 bits. */
static void emit_address(struct emitter *json, const char *key, uint64_t address) {
    char text[sizeof "0x0123456789abcdef"];
    snprintf(text, sizeof text, "0x%" PRIx64, address);
    emit_string(json, key, text);
}

static void emit_instruction(struct emitter *json, const struct listing *listing,
                             const struct ptop_assembly_row *row, uint32_t block) {
    emit_object(json, NULL);
    emit_address(json, "address", row->address);
    emit_string(json, "text", row->text);
    emit_number(json, "total", row->total);
    emit_number(json, "self", row->self);
    emit_count(json, "block", block);
    if (row->line)
        emit_count(json, "line", row->line);
    if (row->line && row->line <= listing->file.ends.len)
        emit_string(json, "source", source_file_show(&listing->file, row->line).text);
    emit_optional_string(json, "callee", row->callee);
    if (row->jumps_to != PTOP_NO_ROW)
        emit_address(json, "jumpsTo", listing->assembly.rows.at[row->jumps_to].address);
    if (row->is_jump_target)
        emit_bool(json, "jumpTarget", true);
    if (row->is_foreign)
        emit_bool(json, "context", true);
    if (*row->inlined) {
        emit_object(json, "inlined");
        emit_string(json, "name", row->inlined);
        emit_optional_string(json, "file", row->inlined_file);
        if (row->inlined_line)
            emit_count(json, "line", row->inlined_line);
        emit_end_object(json);
    }
    emit_end_object(json);
}

static void emit_listing(struct emitter *json, const struct listing *listing) {
    const struct ptop_assembly *assembly = &listing->assembly;
    const struct ptop_profile *profile = listing->result->profile;
    const struct ptop_assembly_row *rows = assembly->rows.at;
    emit_object(json, NULL);
    function_emit(json, profile, listing->function);
    emit_optional_string(json, "path", listing->file.path);
    if (listing->file_is_newer)
        emit_bool(json, "fileIsNewer", true);
    emit_number(json, "unlistedTotal", assembly->unlisted.total);
    emit_number(json, "unlistedSelf", assembly->unlisted.self);
    if (assembly->hot.len)
        emit_address(json, "hottest", rows[assembly->hot.at[0].key].address);
    emit_list(json, "blocks");
    for (uint32_t i = 0; i < assembly->rows.len; i++) {
        if (rows[i].kind != PTOP_ROW_BLOCK)
            continue;
        emit_object(json, NULL);
        emit_string(json, "symbol", rows[i].text);
        emit_address(json, "address", rows[i].address);
        emit_number(json, "total", rows[i].total);
        emit_number(json, "self", rows[i].self);
        emit_end_object(json);
    }
    emit_end_list(json);
    emit_list(json, "instructions");
    for (uint32_t i = 0, blocks = 0; i < assembly->rows.len; i++) {
        blocks += rows[i].kind == PTOP_ROW_BLOCK;
        if (rows[i].kind == PTOP_ROW_INSTRUCTION)
            emit_instruction(json, listing, &rows[i], blocks - 1);
    }
    emit_end_list(json);
    emit_end_object(json);
}

static void print_instruction(struct page *page, const struct listing *listing, uint32_t at,
                              int digits) {
    const struct ptop_assembly *assembly = &listing->assembly;
    const struct ptop_assembly_row *row = &assembly->rows.at[at];
    const enum ptop_unit unit = listing->result->scope.measure.unit;
    if (row->total != 0 || row->self != 0)
        page_cells(page, "%9s %6s %9s", quantity_of(row->total, unit).text,
                   quantity_percent(row->total, listing->result->weight).text,
                   row->self != 0 ? quantity_of(row->self, unit).text : "");
    else
        page_cells(page, "%*s", FIGURE_COLUMNS, "");
    const struct ptop_text code = assembly_code_text(row);
    page_cells(page, " %c%c%*" PRIx64 "  %.*s",
               assembly->hot.len && at == assembly->hot.at[0].key ? '*' : ' ',
               row->is_jump_target ? '>' : ' ', digits, row->address, (int)code.len, code.at);
    if (*row->callee) {
        page_function(page, row->callee, "");
        return;
    }
    if (row->jumps_to != PTOP_NO_ROW)
        page_cells(page, " %c", row->jumps_to <= at ? '^' : 'v');
    page_end_line(page);
}

static void print_rows(struct page *page, const struct listing *listing) {
    const struct ptop_assembly *assembly = &listing->assembly;
    const int digits = assembly_address_digits(assembly);
    for (uint32_t i = 0; i < assembly->rows.len; i++) {
        const struct ptop_assembly_row *row = &assembly->rows.at[i];
        switch (row->kind) {
        case PTOP_ROW_BLOCK:
            page_end_line(page);
            page_cells(page, "%9s %6s %9s   In ", "Total", "%", "Self");
            page_function(page, row->text, "");
            break;
        case PTOP_ROW_LINE:
            page_cells(page, "%*s line %u", FIGURE_COLUMNS, "", row->line);
            const struct shown_line shown = source_file_show(&listing->file, row->line);
            const struct ptop_text text = ptop_text_trim(ptop_text_of(shown.text));
            page_cells(page, "%s", text.len ? ": " : "");
            safe_print(page->out, text);
            page_end_line(page);
            break;
        case PTOP_ROW_INSTRUCTION:
            print_instruction(page, listing, i, digits);
            break;
        case PTOP_ROW_GAP:
            page_cells(page, "%*s ... %u other instruction%s", FIGURE_COLUMNS, "", row->skipped,
                       plural(row->skipped));
            page_end_line(page);
            break;
        }
    }
}

static void print_listing(struct page *page, const struct listing *listing) {
    const struct ptop_assembly *assembly = &listing->assembly;
    const enum ptop_unit unit = listing->result->scope.measure.unit;
    named_functions_print_heading(page, listing->result, listing->function);
    if (assembly->rows.len == 0) {
        page_field(page, "Code", "%s", assembly_no_code);
        return;
    }
    if (assembly->hot.len) {
        const struct ptop_assembly_row *hottest = &assembly->rows.at[assembly->hot.at[0].key];
        page_field(page, "Hottest", "%" PRIx64 ", with %s; it is marked with *", hottest->address,
                   quantity_of(hottest->total, unit).text);
    }
    if (assembly->unlisted.total != 0)
        page_field(page, "Unlisted", "%s, %s", quantity_of(assembly->unlisted.total, unit).text,
                   assembly_unlisted_reason(assembly));
    if (listing->file_is_newer)
        page_field(page, "Warning",
                   "the file is newer than the capture, so its lines may have moved");
    print_rows(page, listing);
}

static bool write_function(struct request *request, void *disassembler,
                           const struct ptop_function_weight *function, struct ptop_error *err) {
    const struct input *input = &request->inputs[0];
    struct listing listing = {.result = ptop_analysis_result(input->analysis),
                              .function = function};
    const struct ptop_profile *profile = listing.result->profile;
    const bool ok =
        ptop_assembly_list(disassembler, input->analysis, function->function, &listing.assembly,
                           err) &&
        source_file_read(ptop_string(profile, profile->functions.at[function->function.i].file),
                         settings_source_directories(request->settings), NULL, &listing.file, err);
    listing.file_is_newer = source_file_is_newer(&listing.file, &input->capture);
    if (ok && request->settings->json)
        emit_listing(&request->json, &listing);
    else if (ok)
        print_listing(&request->page, &listing);
    ptop_assembly_free(&listing.assembly);
    source_file_free(&listing.file);
    return ok;
}

/* Before any output, so that a missing objdump leaves no half of a JSON document. */
static bool disassemble_all(const struct request *request, struct ptop_disassembler *disassembler,
                            const struct ptop_function_list *functions, uint64_t limit,
                            struct ptop_error *err) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < functions->len && i < limit; i++) {
        struct ptop_assembly assembly;
        ok = ptop_assembly_list(disassembler, request->inputs[0].analysis,
                                functions->at[i].function, &assembly, err);
        ptop_assembly_free(&assembly);
    }
    return ok;
}

static bool run(struct request *request, struct ptop_error *err) {
    struct ptop_function_list functions;
    struct ptop_disassembler disassembler = ptop_disassembler_of(&request->inputs[0].capture);
    const bool ok = named_functions_find(request, &functions, err) &&
                    disassemble_all(request, &disassembler, &functions,
                                    named_functions_limit(request->settings), err) &&
                    named_functions_report(request, &asm_command, &functions, write_function,
                                           &disassembler, err);
    ptop_disassembler_free(&disassembler);
    free(functions.at);
    return ok;
}

const struct command asm_command = {
    .name = "asm",
    .operands = "SOURCE --function F",
    .summary = "Show what each instruction of a function costs",
    .description =
        "Lists the instructions of a function under their source lines, with the total and self "
        "weight of each. Jump targets are marked with > and the hottest instruction with *. It "
        "needs objdump. If several functions have that name, the text shows up to 10 by default.",
    .examples = {{"Show the instructions of main", "ptop asm app.ptop --function main"}},
    .input_count = 1,
    .options =
        OPTION_BIT(OPTION_FUNCTION) | OPTION_BIT(OPTION_SOURCE_DIR) | OPTION_BIT(OPTION_LIMIT),
    .takes_query = true,
    .check = named_functions_check,
    .run = run,
};
