#include "importers/formats/ptop/read_cells.h"

/* Gives the number of values that a cell of this type can have, unless it can have any. */
static bool is_bounded(const struct native_rows *self, enum cell_type type, uint64_t *count) {
    const struct ptop_profile *profile = self->profile;
    switch (type) {
    case CELL_STACK:
        *count = profile->stacks.len;
        return true;
    case CELL_THREAD:
        *count = profile->threads.len;
        return true;
    case CELL_COUNTER:
        *count = profile->counters.len;
        return true;
    case CELL_PHASE:
        *count = profile->phase_log.phases.len;
        return true;
    case CELL_CODE_BLOCK:
        *count = profile->code.blocks.len;
        return true;
    case CELL_AMOUNT:
    case CELL_LINE:
        *count = UINT64_C(1) << (type == CELL_LINE ? 32 : 63);
        return true;
    case CELL_NUMBER:
    case CELL_SERIAL:
    case CELL_TEXT:
        return false;
    default:
        *count = self->ids[type].len;
        return true;
    }
}

bool native_cells_resolve(struct native_rows *self) {
    const struct native_layout *layout = &native_layouts[self->block.table];
    const size_t end = (size_t)self->block.rows * layout->width;
    for (unsigned column = 0; column < layout->width; column++) {
        const enum cell_type type = layout->columns[column].type;
        uint64_t count;
        if (!is_bounded(self, type, &count))
            continue;
        const uint32_t *ids = (int)type < RENUMBERED_TYPES ? self->ids[type].at : NULL;
        uint64_t *cells = self->block.cells.at;
        const size_t width = layout->width;
        for (size_t i = column; i < end; i += width) {
            if (cells[i] >= count)
                return NATIVE_IMPOSSIBLE(self, layout->columns[column].name);
            if (ids)
                cells[i] = ids[cells[i]];
        }
    }
    return true;
}
