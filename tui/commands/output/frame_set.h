/* tui/commands/output/frame_set.h: the frames that a query shows, held against the budget. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_FRAME_SET_H
#define PTOP_TUI_COMMANDS_OUTPUT_FRAME_SET_H

#include "core/frames/histogram.h"
#include "core/frames/slow_frame.h"
#include "tui/cli/command.h"

struct frame_set {
    const struct ptop_result *result;   /* borrowed */
    struct ptop_frames frames;          /* in order of id until they are sorted */
    struct ptop_distribution durations; /* of the frames that lost no events */
    struct ptop_histogram histogram;    /* of the same */
    struct ptop_explainer *explainer;   /* NULL when there are no frames */
    int64_t budget;
    uint32_t over_budget, affected;
};

/* The input must have been analysed. Free *out even on failure. */
bool frame_set_select(const struct input *input, int64_t budget, struct frame_set *out,
                      struct ptop_error *err);
void frame_set_free(struct frame_set *set);
void frame_set_sort_slowest_first(struct frame_set *set);

void frame_set_print_statistics(struct page *page, const struct frame_set *set);
void frame_set_print_histogram(struct page *page, const struct frame_set *set);
void frame_set_print_rows(struct page *page, const struct frame_set *set, uint64_t limit);

void frame_set_emit_statistics(struct emitter *json, const struct frame_set *set);
void frame_set_emit_frame(struct emitter *json, const char *key, const struct frame_set *set,
                          uint32_t position);
void frame_set_emit_rows(struct emitter *json, const char *key, const struct frame_set *set,
                         uint64_t limit);

#endif
