#include "tui/commands/output/context.h"
#include "tui/commands/output/frame_set.h"

static enum frame_order order_of(const struct request *request) {
    return request->settings->slowest_first ? FRAMES_SLOWEST_FIRST : FRAMES_BY_ID;
}

static bool print(struct request *request, const struct frame_set *set, uint64_t limit,
                  struct ptop_error *err) {
    struct page *page = &request->page;
    TRY(context_print(page, "Capture", &request->inputs[0], err));
    if (set->list.kept == 0) {
        page_field(page, "Frames", "%s",
                   set->result->scope.frames.len > 0
                       ? "none in this range"
                       : "none; --frame-marker NAME makes frames of markers or spans");
        return true;
    }
    frame_set_print_statistics(page, set);
    frame_set_print_histogram(page, set);
    frame_set_print_rows(page, set, order_of(request), limit);
    if (set->list.kept > limit)
        page_truncation(page, limit);
    return true;
}

static bool emit(struct request *request, const struct frame_set *set, uint64_t limit,
                 struct ptop_error *err) {
    struct emitter *json = &request->json;
    TRY(context_begin_result(json, &frames_command, &request->inputs[0], err));
    frame_set_emit_statistics(json, set);
    emit_bool(json, "truncated", set->list.kept > limit);
    frame_set_emit_rows(json, "frames", set, order_of(request), limit);
    emit_end_object(json);
    return true;
}

static bool run(struct request *request, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    struct input *input = &request->inputs[0];
    TRY(input_analyse(input, PTOP_MERGE_BY_FUNCTION, err));
    struct frame_set set;
    const uint64_t limit = settings_limit(settings, NO_LIMIT);
    const bool done = frame_set_select(input, settings->frame_budget, &set, err) &&
                      frame_set_judge(&set, order_of(request), limit, err) &&
                      (settings->json ? emit : print)(request, &set, limit, err);
    frame_set_free(&set);
    return done;
}

const struct command frames_command = {
    .name = "frames",
    .operands = "SOURCE",
    .summary = "List the frames, and mark those that took too long",
    .description = "Lists the frames with their start and duration. It marks the frames that took "
                   "longer than --budget or lost events, and names the main cause of each slow "
                   "frame. The percentiles and the histogram leave out frames that lost events. "
                   "Transforms and filters do not change a frame's duration.",
    .examples = {{"List the 10 slowest frames", "ptop frames game.json --slowest --limit 10"},
                 {"Mark the frames that miss 120 frames a second",
                  "ptop frames game.json --budget 8.33"}},
    .input_count = 1,
    .options = OPTION_BIT(OPTION_LIMIT) | OPTION_BIT(OPTION_BUDGET) | OPTION_BIT(OPTION_SLOWEST),
    .takes_query = true,
    .run = run,
};
