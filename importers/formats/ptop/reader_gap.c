#include "importers/formats/ptop/reader_gap.h"

#include "core/model/recording/trim.h"

/* False for a table whose rows are not events. */
static bool find_time(const struct native_rows *rows, size_t *offset) {
    switch (rows->block.table) {
    case TABLE_SAMPLES:
        *offset = offsetof(struct sample_row, time);
        return true;
    case TABLE_SPANS:
        *offset = offsetof(struct span_row, start);
        return true;
    case TABLE_MARKERS:
        *offset = offsetof(struct marker_row, start);
        return true;
    case TABLE_READINGS:
        *offset = offsetof(struct reading_row, time);
        return true;
    case TABLE_FRAMES:
        *offset = offsetof(struct frame_row, start);
        return !ptop_has_phases(rows->profile);
    default:
        return false;
    }
}

static struct ptop_trimmed events_of(const struct native_block *block, size_t offset) {
    const uint64_t *times = block->cells.at + offset / sizeof *times;
    const size_t width = native_layouts[block->table].width;
    int64_t latest = INT64_MIN;
    for (uint32_t row = 0; row < block->rows; row++)
        latest = PTOP_MAX(latest, (int64_t)times[row * width]);
    return (struct ptop_trimmed){block->rows, ptop_time_add(latest, 1)};
}

bool native_gap_widen(struct native_gap *gap, struct native_rows *rows, struct ptop_text content,
                      struct ptop_error *err) {
    while (content.len) {
        const struct ptop_text before = content;
        size_t offset;
        TRY(native_block_decode(&content, &rows->block, err));
        if (rows->block.rows == 0)
            continue;
        if (find_time(rows, &offset))
            ptop_trimmed_add(&gap->events, events_of(&rows->block, offset));
        else
            TRY(ptop_buffer_append(&gap->blocks,
                                   ptop_text_slice(before, 0, before.len - content.len), err));
    }
    return true;
}

bool native_gap_close(struct native_gap *gap, struct native_rows *rows, struct ptop_error *err) {
    const bool ok = (gap->events.events == 0 || ptop_trim_oldest(rows->profile, 0, err)) &&
                    native_rows_read(rows, ptop_buffer_text(&gap->blocks), err);
    ptop_trimmed_add(&rows->profile->trimmed, gap->events);
    ptop_buffer_free(&gap->blocks);
    *gap = (struct native_gap){0};
    return ok;
}
