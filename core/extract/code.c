/* The machine code that the copied stacks run through. */
#include <stdlib.h>

#include "core/extract/job.h"

struct wanted_block {
    const struct ptop_code_block *block;
    ptop_library_id library; /* in the extract */
};

struct code_job {
    struct extract_job *job;
    bool keeps_all_names;
    struct ptop_code_index own, copied; /* the second has those of earlier inputs */
    bool *is_seen;                      /* by block */
    ptop_position_id *positions;        /* by the input's rows; none until copied */
    PTOP_ARRAY(struct wanted_block) wanted;
};

/* Code names its callees and what was inlined, and so might give away a function or a thread that
 * the query drops. A query that only cuts the time hides neither. */
static bool copy_name(struct code_job *self, ptop_string_id *id) {
    struct extract_job *job = self->job;
    if (self->keeps_all_names)
        return ptop_row_copier_string(&job->copy, id);
    if (!ptop_strings_find(&job->into->strings, ptop_string_text(job->from, *id), id))
        id->i = 0;
    return true;
}

static bool copy_position(struct code_job *self, ptop_position_id *id) {
    ptop_position_id chain[PTOP_DEEPEST_POSITION];
    const struct ptop_position *positions = self->job->from->code.positions.at;
    size_t len = 0;
    for (ptop_position_id at = *id; at.i && !self->positions[at.i].i && len < PTOP_COUNT(chain);
         at = positions[at.i].caller)
        chain[len++] = at;
    while (len-- > 0) {
        struct ptop_position position = positions[chain[len].i];
        position.caller = self->positions[position.caller.i];
        TRY(copy_name(self, &position.function) && copy_name(self, &position.file) &&
            ptop_intern_position(&self->job->into->code, position, &self->positions[chain[len].i],
                                 self->job->err));
    }
    *id = self->positions[id->i];
    return true;
}

static bool copy_block(struct code_job *self, struct wanted_block wanted) {
    struct ptop_machine_code *code = &self->job->into->code;
    struct ptop_error *err = self->job->err;
    struct ptop_code_block head = *wanted.block;
    head.library = wanted.library;
    TRY(copy_name(self, &head.name) &&
        ptop_add_code_block(code, head, (struct ptop_text){head.bytes, head.size}, err));
    struct ptop_code_block *copy = &code->blocks.at[code->blocks.len - 1];
    for (uint32_t i = 0; i < head.lines.len; i++) {
        struct ptop_code_line line = head.lines.at[i];
        TRY(copy_position(self, &line.position) && PTOP_PUSH(&copy->lines, err, line));
    }
    for (uint32_t i = 0; i < head.targets.len; i++) {
        struct ptop_code_target target = head.targets.at[i];
        TRY(copy_name(self, &target.name) &&
            (!target.name.i || PTOP_PUSH(&copy->targets, err, target)));
    }
    return true;
}

static bool choose_blocks(struct code_job *self) {
    const struct extract_job *job = self->job;
    for (uint32_t i = 1; i < job->from->locations.len; i++) {
        const struct ptop_location *location = &job->from->locations.at[i];
        const ptop_location_id copy = job->copy.locations[i];
        const struct ptop_code_block *block =
            copy.i ? ptop_code_index_find(&self->own, location->library, location->address) : NULL;
        if (!block || self->is_seen[block - job->from->code.blocks.at])
            continue;
        self->is_seen[block - job->from->code.blocks.at] = true;
        const ptop_library_id library = job->into->locations.at[copy.i].library;
        TRY(ptop_code_index_find(&self->copied, library, location->address) ||
            PTOP_PUSH(&self->wanted, job->err, (struct wanted_block){block, library}));
    }
    return true;
}

bool extract_code(struct extract_job *job) {
    const struct ptop_machine_code *code = &job->from->code;
    if (code->blocks.len == 0)
        return true;
    struct code_job self = {job, .keeps_all_names =
                                     !job->transforms_stacks && job->query->threads.len == 0};
    bool ok = ptop_code_index_build(code, &self.own, job->err) &&
              ptop_code_index_build(&job->into->code, &self.copied, job->err) &&
              PTOP_NEW(self.is_seen, code->blocks.len, job->err) &&
              PTOP_NEW(self.positions, (size_t)code->positions.len + 1, job->err) &&
              choose_blocks(&self);
    for (uint32_t i = 0; ok && i < self.wanted.len; i++)
        ok = copy_block(&self, self.wanted.at[i]);
    free(self.own.at);
    free(self.copied.at);
    free(self.is_seen);
    free(self.positions);
    free(self.wanted.at);
    return ok;
}
