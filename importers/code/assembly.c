#include "importers/code/assembly.h"

#include <stdlib.h>

/* So many instructions of another function are shown on each side of the function's own. */
enum { CONTEXT = 4 };

#define UNLISTED (PTOP_NO_ROW - 1)

struct listed_block {
    struct ptop_place_weight weight; /* its key is a row of the disassembler's `found` */
    uint32_t first;                  /* of `all` */
};

struct job {
    struct ptop_disassembler *disassembler;
    ptop_function_id function;
    struct listed_block blocks[PTOP_MOST_LISTED_BLOCKS];
    uint32_t block_count;
    PTOP_ARRAY(struct ptop_assembly_row) all; /* every instruction of the blocks */
    uint32_t *row_of;                         /* by `all`; PTOP_NO_ROW for one that is not shown */
    struct ptop_assembly *out;
    struct ptop_error *err;
};

static bool find_block(void *context, const struct ptop_spot *spot, uint32_t *key,
                       struct ptop_error *err) {
    struct job *job = context;
    struct ptop_code_place place;
    if (spot->function.i != job->function.i)
        return true;
    TRY(ptop_find_code(job->disassembler, spot, &place, err));
    *key = place.found == PTOP_NO_ROW ? UNLISTED : place.found;
    return true;
}

static bool find_instruction(void *context, const struct ptop_spot *spot, uint32_t *key,
                             struct ptop_error *err) {
    struct job *job = context;
    struct ptop_code_place place;
    if (spot->function.i != job->function.i)
        return true;
    TRY(ptop_find_code(job->disassembler, spot, &place, err));
    *key = UNLISTED;
    for (uint32_t i = 0; i < job->block_count; i++) {
        if (job->blocks[i].weight.key != place.found)
            continue;
        const uint32_t row = ptop_instructions_find(
            &job->disassembler->found.at[place.found].instructions, place.offset);
        *key = row == PTOP_NO_ROW ? UNLISTED : job->blocks[i].first + row;
    }
    return true;
}

/* By its name, since the position may come from a binary and not from the capture. */
static void describe_position(const struct job *job, const struct ptop_profile *owner,
                              ptop_position_id innermost, struct ptop_assembly_row *row) {
    const struct ptop_profile *profile = job->disassembler->profile;
    const struct ptop_function *wanted = &profile->functions.at[job->function.i];
    const struct ptop_position *positions = owner->code.positions.at;
    ptop_position_id own = innermost;
    while (own.i && !(ptop_text_equal(ptop_string_text(owner, positions[own.i].function),
                                      ptop_string_text(profile, wanted->name)) &&
                      ptop_text_equal(ptop_string_text(owner, positions[own.i].file),
                                      ptop_string_text(profile, wanted->file))))
        own = positions[own.i].caller;
    row->is_foreign = !own.i;
    row->line = own.i ? positions[own.i].line : 0;
    if (own.i && own.i != innermost.i) {
        row->inlined = ptop_string(owner, positions[innermost.i].function);
        row->inlined_file = ptop_string(owner, positions[innermost.i].file);
        row->inlined_line = positions[innermost.i].line;
    }
}

static struct ptop_assembly_row blank_row(enum ptop_assembly_row_kind kind) {
    return (struct ptop_assembly_row){kind,          .text = "",         .callee = "",
                                      .inlined = "", .inlined_file = "", .jumps_to = PTOP_NO_ROW};
}

static bool add_instructions(struct job *job, const struct ptop_found_code *code) {
    const struct ptop_code_block *block = ptop_found_block(code);
    const uint32_t first = job->all.len;
    bool has_own = false;
    for (uint32_t i = 0; i < code->instructions.len; i++) {
        const struct ptop_instruction *it = &code->instructions.at[i];
        struct ptop_assembly_row row = blank_row(PTOP_ROW_INSTRUCTION);
        row.address = block->base + block->address + it->offset;
        row.library = code->library;
        row.text = code->instructions.texts.at + it->text;
        row.is_jump_target = it->is_jump_target;
        if (it->jumps_to != PTOP_NO_ROW)
            row.jumps_to = first + it->jumps_to;
        else if (it->operand)
            row.callee = ptop_string(code->owner, (ptop_string_id){ptop_map_get(
                                                      &code->name_of_target, it->operand_address)});
        describe_position(job, code->owner, ptop_code_block_position(block, it->offset), &row);
        has_own |= !row.is_foreign;
        TRY(PTOP_PUSH(&job->all, job->err, row));
    }
    /* Without lines, nothing tells which part of the block is the function. */
    for (uint32_t i = first; !has_own && i < job->all.len; i++)
        job->all.at[i].is_foreign = false;
    return true;
}

static bool choose_blocks(struct job *job, const struct ptop_analysis *analysis) {
    struct ptop_places blocks;
    bool ok = ptop_places_weigh(analysis, find_block, job, &blocks, job->err);
    ptop_places_sort_hottest_first(&blocks);
    for (uint32_t i = 0; ok && i < blocks.len; i++) {
        if (blocks.at[i].key == UNLISTED || job->out->block_count++ >= PTOP_MOST_LISTED_BLOCKS)
            continue;
        struct ptop_found_code *code = &job->disassembler->found.at[blocks.at[i].key];
        job->blocks[job->block_count++] = (struct listed_block){blocks.at[i], job->all.len};
        ok = ptop_disassemble(code, job->err) && add_instructions(job, code);
    }
    free(blocks.at);
    return ok;
}

static bool weigh(struct job *job, const struct ptop_analysis *analysis) {
    struct ptop_assembly *out = job->out;
    TRY(ptop_places_weigh(analysis, find_instruction, job, &out->hot, job->err));
    out->self = out->hot.self;
    out->total = out->hot.total;
    if (out->hot.len && out->hot.at[out->hot.len - 1].key == UNLISTED)
        out->unlisted = out->hot.at[--out->hot.len];
    for (uint32_t i = 0; i < out->hot.len; i++) {
        struct ptop_assembly_row *row = &job->all.at[out->hot.at[i].key];
        row->self = out->hot.at[i].self;
        row->total = out->hot.at[i].total;
        row->is_foreign = false;
    }
    return true;
}

static bool is_near_own(const struct job *job, uint32_t at, uint32_t first, uint32_t end) {
    for (uint32_t i = at - PTOP_MIN(CONTEXT, at - first); i < end && i <= at + CONTEXT; i++)
        if (!job->all.at[i].is_foreign)
            return true;
    return false;
}

static bool add_gap(struct job *job) {
    struct ptop_assembly *out = job->out;
    TRY(out->rows.at[out->rows.len - 1].kind == PTOP_ROW_GAP ||
        PTOP_PUSH(&out->rows, job->err, blank_row(PTOP_ROW_GAP)));
    out->rows.at[out->rows.len - 1].skipped++;
    return true;
}

static bool add_block_rows(struct job *job, const struct listed_block *listed) {
    const struct ptop_found_code *code = &job->disassembler->found.at[listed->weight.key];
    const struct ptop_code_block *block = ptop_found_block(code);
    const uint32_t end = listed->first + code->instructions.len;
    struct ptop_assembly *out = job->out;
    struct ptop_assembly_row head = blank_row(PTOP_ROW_BLOCK), line = blank_row(PTOP_ROW_LINE);
    head.self = listed->weight.self;
    head.total = listed->weight.total;
    head.address = block->base + block->address;
    head.text = ptop_string(code->owner, block->name);
    head.library = code->library;
    TRY(PTOP_PUSH(&out->rows, job->err, head));
    for (uint32_t i = listed->first; i < end; i++) {
        const struct ptop_assembly_row *row = &job->all.at[i];
        job->row_of[i] = PTOP_NO_ROW;
        if (!is_near_own(job, i, listed->first, end)) {
            line.line = 0;
            TRY(add_gap(job));
            continue;
        }
        if (row->line && row->line != line.line) {
            line.line = row->line;
            TRY(PTOP_PUSH(&out->rows, job->err, line));
        }
        job->row_of[i] = out->rows.len;
        TRY(PTOP_PUSH(&out->rows, job->err, *row));
    }
    return true;
}

static bool add_rows(struct job *job) {
    struct ptop_assembly *out = job->out;
    TRY(PTOP_NEW(job->row_of, job->all.len, job->err));
    for (uint32_t i = 0; i < job->block_count; i++)
        TRY(add_block_rows(job, &job->blocks[i]));
    for (uint32_t i = 0; i < out->rows.len; i++)
        if (out->rows.at[i].jumps_to != PTOP_NO_ROW)
            out->rows.at[i].jumps_to = job->row_of[out->rows.at[i].jumps_to];
    for (uint32_t i = 0; i < out->hot.len; i++)
        out->hot.at[i].key = job->row_of[out->hot.at[i].key];
    ptop_places_sort_hottest_first(&out->hot);
    return true;
}

bool ptop_assembly_list(struct ptop_disassembler *disassembler,
                        const struct ptop_analysis *analysis, ptop_function_id function,
                        struct ptop_assembly *out, struct ptop_error *err) {
    struct job job = {disassembler, function, .out = out, .err = err};
    *out = (struct ptop_assembly){0};
    const bool ok = choose_blocks(&job, analysis) && weigh(&job, analysis) && add_rows(&job);
    free(job.all.at);
    free(job.row_of);
    return ok;
}

void ptop_assembly_free(struct ptop_assembly *assembly) {
    free(assembly->rows.at);
    free(assembly->hot.at);
    *assembly = (struct ptop_assembly){0};
}

bool ptop_has_only_addresses(const struct ptop_profile *profile, ptop_function_id function) {
    bool has_address = false;
    for (uint32_t i = 1; i < profile->locations.len; i++) {
        const struct ptop_location *location = &profile->locations.at[i];
        if (location->function.i != function.i)
            continue;
        TRY(location->line == 0);
        const struct ptop_library *library = &profile->libraries.at[location->library.i];
        has_address |= location->flags & PTOP_LOCATION_HAS_ADDRESS &&
                       (profile->code.blocks.len || library->build_id.i || library->breakpad_id.i);
    }
    return has_address;
}
