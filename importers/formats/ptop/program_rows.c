#include "importers/formats/ptop/program_rows.h"

#include "importers/formats/ptop/read_cells.h"

/* For a cell that has been checked and renumbered. */
#define ID(cell) \
    { (uint32_t)(cell) }

#define PUT_ROW(out, TABLE, row) \
    (native_output_prepare(out, TABLE) && native_output_add(out, &(row), sizeof(row)))

bool native_write_processes(struct native_output *out, const struct ptop_profile *profile,
                            struct written *written) {
    TRY(PTOP_RESERVE(&written->processes, profile->processes.len, out->err));
    for (uint32_t i = 0; i < profile->processes.len; i++) {
        const struct ptop_process *it = &profile->processes.at[i];
        const struct process_row row = {
            i,
            it->pid.i,
            it->parent_pid.i,
            it->name.i,
            it->command.i,
            (uint64_t)it->life.start,
            it->life.end == INT64_MAX ? 0 : (uint64_t)ptop_range_length(it->life) + 1};
        if (i >= written->processes.len || memcmp(&row, &written->processes.at[i], sizeof row) != 0)
            TRY(PUT_ROW(out, TABLE_PROCESSES, row));
        written->processes.at[i] = row;
    }
    written->processes.len = profile->processes.len;
    return true;
}

bool read_process(struct native_rows *self, const struct process_row *row) {
    const int64_t start = (int64_t)row->start,
                  length = (int64_t)PTOP_MIN(row->length_plus_one - 1, INT64_MAX);
    const struct ptop_process process = {
        ID(row->pid), ID(row->parent_pid), ID(row->name), ID(row->command),
        .life = {start, row->length_plus_one ? ptop_time_add(start, length) : INT64_MAX}};
    return (row->row <= self->profile->processes.len || NATIVE_IMPOSSIBLE(self, "row")) &&
           ptop_set_process(self->profile, (ptop_process_id)ID(row->row), process, self->err);
}

static bool write_block(struct native_output *out, const struct ptop_code_block *it) {
    struct code_block_row row = {it->library.i, it->address, it->base, it->machine, it->name.i, 0};
    return native_output_prepare(out, TABLE_CODE_BLOCKS) &&
           native_output_keep(out, (struct ptop_text){it->bytes, it->size}, &row.bytes) &&
           native_output_add(out, &row, sizeof row);
}

bool native_write_code(struct native_output *out, const struct ptop_machine_code *code,
                       struct written *written) {
    for (uint32_t i = PTOP_MAX(written->rows[TABLE_POSITIONS], 1); i < code->positions.len; i++) {
        const struct ptop_position *it = &code->positions.at[i];
        const struct position_row row = {it->caller.i, it->function.i, it->file.i, it->line};
        TRY(PUT_ROW(out, TABLE_POSITIONS, row));
    }
    written->rows[TABLE_POSITIONS] = code->positions.len;
    const uint32_t first = written->rows[TABLE_CODE_BLOCKS];
    written->rows[TABLE_CODE_BLOCKS] = code->blocks.len;
    for (uint32_t b = first; b < code->blocks.len; b++)
        TRY(write_block(out, &code->blocks.at[b]));
    for (uint32_t b = first; b < code->blocks.len; b++) {
        for (uint32_t i = 0; i < code->blocks.at[b].lines.len; i++) {
            const struct ptop_code_line *it = &code->blocks.at[b].lines.at[i];
            const struct code_line_row row = {it->offset, b, it->position.i};
            TRY(PUT_ROW(out, TABLE_CODE_LINES, row));
        }
    }
    for (uint32_t b = first; b < code->blocks.len; b++) {
        for (uint32_t i = 0; i < code->blocks.at[b].targets.len; i++) {
            const struct ptop_code_target *it = &code->blocks.at[b].targets.at[i];
            const struct code_target_row row = {it->address, b, it->name.i};
            TRY(PUT_ROW(out, TABLE_CODE_TARGETS, row));
        }
    }
    return true;
}

bool read_position(struct native_rows *self, const struct position_row *row) {
    struct ptop_machine_code *code = &self->profile->code;
    TRY(row->caller < self->ids[CELL_POSITION].len || NATIVE_IMPOSSIBLE(self, "caller"));
    const struct ptop_position position = {ID(self->ids[CELL_POSITION].at[row->caller]),
                                           ID(row->function), ID(row->file), (uint32_t)row->line};
    uint32_t depth = 1;
    for (ptop_position_id at = position.caller; at.i; at = code->positions.at[at.i].caller)
        depth++;
    ptop_position_id id;
    return (depth <= PTOP_DEEPEST_POSITION || NATIVE_IMPOSSIBLE(self, "depth")) &&
           ptop_intern_position(code, position, &id, self->err) &&
           PTOP_PUSH(&self->ids[CELL_POSITION], self->err, id.i);
}

bool read_code_block(struct native_rows *self, const struct code_block_row *row) {
    const struct ptop_text bytes = native_block_text(&self->block, row->bytes);
    const struct ptop_code_block block = {ID(row->library), ID(row->name), row->address, row->base,
                                          .machine = (uint32_t)row->machine};
    return ((bytes.len > 0 && bytes.len <= PTOP_LARGEST_CODE_BLOCK) ||
            NATIVE_IMPOSSIBLE(self, "size")) &&
           ptop_add_code_block(&self->profile->code, block, bytes, self->err);
}

bool read_code_line(struct native_rows *self, const struct code_line_row *row) {
    struct ptop_code_block *block = &self->profile->code.blocks.at[row->block];
    const bool rises =
        !block->lines.len || row->offset > block->lines.at[block->lines.len - 1].offset;
    return ((rises && row->offset < block->size) || NATIVE_IMPOSSIBLE(self, "offset")) &&
           PTOP_PUSH(&block->lines, self->err,
                     (struct ptop_code_line){(uint32_t)row->offset, ID(row->position)});
}

bool read_code_target(struct native_rows *self, const struct code_target_row *row) {
    return PTOP_PUSH(&self->profile->code.blocks.at[row->block].targets, self->err,
                     (struct ptop_code_target){row->address, ID(row->name)});
}
