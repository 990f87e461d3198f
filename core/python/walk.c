#include "core/python/walk.h"

#include "core/base/array.h"
#include "core/python/objects.h"

enum {
    SMALLEST_PAGE = 4096,
    MOST_STEPS = 8192,
};

static uint64_t word_at(const struct ptop_python_walk *walk, uint64_t object, int64_t offset) {
    return object ? ptop_python_word(walk->memory, object + (uint64_t)offset) : 0;
}

bool ptop_python_walk_start(struct ptop_python_walk *out, const struct ptop_python *python,
                            struct ptop_python_memory memory, uint64_t thread_state) {
    out->python = python;
    out->memory = memory;
    out->is_at_entry = false;
    out->steps = 0;
    out->window_start = out->window_end = 0;
    const uint64_t top = word_at(out, thread_state, python->offsets.top);
    out->cframe = python->offsets.cframe_caller ? top : 0;
    out->frame = out->cframe ? word_at(out, top, python->offsets.cframe_top) : top;
    return out->frame != 0;
}

/* NULL if it cannot be read. */
static const uint8_t *copy_frame(struct ptop_python_walk *walk) {
    const uint64_t start = walk->frame, end = start + (uint64_t)walk->python->offsets.locals + 8;
    if (start < SMALLEST_PAGE || start % 8 || end < start)
        return NULL;
    if (start < walk->window_start || end > walk->window_end) {
        walk->window_start = PTOP_MAX(end - sizeof walk->window, start - start % SMALLEST_PAGE);
        walk->window_end =
            walk->window_start + walk->memory.read(walk->memory.context, walk->window,
                                                   walk->window_start, end - walk->window_start);
    }
    return end <= walk->window_end ? walk->window + (start - walk->window_start) : NULL;
}

/* Moves to the entry before this one. False if its top frame is not the one that the walk has
 * reached, as when the evaluator has yet to fill in its cframe. */
static bool leave_cframe(struct ptop_python_walk *walk) {
    const struct ptop_python_offsets *at = &walk->python->offsets;
    const uint64_t reached = walk->frame;
    walk->cframe = word_at(walk, walk->cframe, at->cframe_caller);
    walk->frame = word_at(walk, walk->cframe, at->cframe_top);
    return walk->cframe && walk->frame == reached;
}

static struct ptop_python_step enter(struct ptop_python_walk *walk, uint64_t anchor) {
    walk->is_at_entry = false;
    const bool is_sound = !walk->cframe || leave_cframe(walk);
    return (struct ptop_python_step){is_sound ? PTOP_STEP_ENTRY : PTOP_STEP_TORN,
                                     .address = anchor};
}

struct ptop_python_step ptop_python_walk_next(struct ptop_python_walk *walk) {
    const struct ptop_python_offsets *at = &walk->python->offsets;
    const uint8_t minor = walk->python->minor;
    if (walk->is_at_entry)
        return enter(walk, walk->cframe);
    if (walk->frame == 0)
        return (struct ptop_python_step){.kind = PTOP_STEP_ROOT};
    const uint8_t *frame = ++walk->steps < MOST_STEPS ? copy_frame(walk) : NULL;
    if (!frame) {
        const bool may_go_on = walk->cframe && walk->steps < MOST_STEPS;
        if (may_go_on)
            leave_cframe(walk);
        return (struct ptop_python_step){.kind = may_go_on ? PTOP_STEP_TORN : PTOP_STEP_LOST};
    }
    const struct ptop_python_step call = {
        PTOP_STEP_CALL, at->copy_index ? (uint32_t)ptop_python_member(frame, at->copy_index) : 0,
        walk->frame, ptop_python_member(frame, at->code) & ~(uint64_t)PTOP_PYTHON_TAG_BITS,
        ptop_python_member(frame, at->instruction)};
    walk->frame = ptop_python_member(frame, at->caller);
    if (minor >= 12 && frame[at->entry] >= PTOP_PYTHON_OWNED_BY_EVALUATOR)
        return enter(walk, call.address);
    walk->is_at_entry = minor < 11 || (minor == 11 && frame[at->entry]);
    return call;
}
