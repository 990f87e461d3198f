/* tui/commands/output/frame_set.h: the frames that a query shows, compared with the budget. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_FRAME_SET_H
#define PTOP_TUI_COMMANDS_OUTPUT_FRAME_SET_H

#include "core/frames/answer.h"
#include "core/frames/frame_list.h"
#include "tui/cli/command.h"

enum frame_order { FRAMES_BY_ID, FRAMES_SLOWEST_FIRST };

struct frame_set {
    const struct ptop_result *result; /* borrowed */
    struct ptop_frame_list list;
    struct ptop_explainer *explainer; /* NULL when there are no frames */
    int64_t budget;
    PTOP_ARRAY(struct ptop_frame_verdict) verdicts; /* of the slow frames */
    struct ptop_map verdict_rows;                   /* by id, to a row + 1 */
};

/* The input must have been analysed. Free *out even on failure. */
bool frame_set_select(const struct input *input, int64_t budget, struct frame_set *out,
                      struct ptop_error *err);
/* Finds the main causes of the frames that are going to be written. */
bool frame_set_judge(struct frame_set *set, enum frame_order order, uint64_t limit,
                     struct ptop_error *err);
void frame_set_free(struct frame_set *set);

void frame_set_print_statistics(struct page *page, const struct frame_set *set);
void frame_set_print_histogram(struct page *page, const struct frame_set *set);
/* The set must have frames. */
void frame_set_print_rows(struct page *page, const struct frame_set *set, enum frame_order order,
                          uint64_t limit);

void frame_set_emit_statistics(struct emitter *json, const struct frame_set *set);
void frame_set_emit_frame(struct emitter *json, const char *key, const struct frame_set *set,
                          const struct ptop_frame_entry *frame);
void frame_set_emit_rows(struct emitter *json, const char *key, const struct frame_set *set,
                         enum frame_order order, uint64_t limit);

#endif
