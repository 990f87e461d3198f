/* core/zones/words.h: what instrumented code writes: one thread's events as 64-bit words. The same
 * words go to the collector, to a report and to a bounded capture. Writer and decoder come from one
 * build, so this format may change. */
#ifndef PTOP_CORE_ZONES_WORDS_H
#define PTOP_CORE_ZONES_WORDS_H

#include <stddef.h>
#include <stdint.h>

/* An event's first word holds its kind, a 28-bit value, and 32 bits that are mostly a time: the
 * ticks since the last CLOCK. Text is padded to whole words. */
enum ptop_word_kind {
    PTOP_WORD_PADDING,
    PTOP_WORD_BEGIN,    /* value: the name */
    PTOP_WORD_END,      /* value: the name */
    PTOP_WORD_CLOCK,    /* then: the nanoseconds at tick 0; a double, nanoseconds for each tick */
    PTOP_WORD_NAME,     /* value: bytes of text; in place of a time, the id; then: the text */
    PTOP_WORD_ARGUMENT, /* of the innermost zone; then: the number */
    PTOP_WORD_TEXT,     /* of the innermost zone; value: bytes of text; then: the text */
    PTOP_WORD_PHASE,    /* the innermost zone is a phase; value: its enum ptop_phase_origin */
    PTOP_WORD_FRAME,    /* value: enum ptop_frame_edge; then: the frame's id, or 0 */
    PTOP_WORD_PLOT,     /* value: the name; then: a double */
    PTOP_WORD_MESSAGE,  /* value: bytes of text; then: the text */
    PTOP_WORD_SKIP,     /* value: bytes of text; then: source << 32 | name; the reason */
    PTOP_WORD_GAP,      /* events are missing here; value: how many open zones they ended */
    PTOP_WORD_GPU,      /* a whole zone; value: the name; then: its depth, start and end */
    PTOP_WORD_GPU_LOSS, /* value: enum ptop_gpu_loss; then: how many zones */
};

enum ptop_gpu_loss {
    PTOP_GPU_NO_LOSS,
    PTOP_GPU_UNWANTED, /* the recording is not running; neither of these two is written */
    PTOP_GPU_NO_CONTEXT,
    PTOP_GPU_NO_TIMER,
    PTOP_GPU_NOT_CURRENT,
    PTOP_GPU_POOL_FULL,
    PTOP_GPU_CLOCK_JUMP,
    PTOP_GPU_LOSS_COUNT,
};

enum ptop_frame_edge {
    PTOP_FRAME_MARK, /* ends one frame and begins the next */
    PTOP_FRAME_BEGIN,
    PTOP_FRAME_END,
};

enum {
    PTOP_MOST_NAMES = 1 << 20,
    PTOP_MOST_TEXT_BYTES = 1024,
    PTOP_CLOCK_WORDS = 3,
    PTOP_GPU_WORDS = 4,
    PTOP_LONGEST_EVENT_WORDS = 2 + PTOP_MOST_TEXT_BYTES / 8,
};

static inline uint64_t ptop_word(enum ptop_word_kind kind, uint32_t value, uint32_t ticks) {
    return (uint64_t)ticks << 32 | value << 4 | kind;
}

static inline enum ptop_word_kind ptop_word_kind(uint64_t word) {
    return (enum ptop_word_kind)(word & 15);
}

static inline uint32_t ptop_word_value(uint64_t word) {
    return (uint32_t)word >> 4;
}

static inline uint32_t ptop_word_ticks(uint64_t word) {
    return (uint32_t)(word >> 32);
}

static inline size_t ptop_text_words(size_t bytes) {
    return (bytes + 7) / 8;
}

/* The length of the event that starts with this word. */
static inline size_t ptop_event_words(uint64_t word) {
    switch (ptop_word_kind(word)) {
    case PTOP_WORD_CLOCK:
        return PTOP_CLOCK_WORDS;
    case PTOP_WORD_GPU:
        return PTOP_GPU_WORDS;
    case PTOP_WORD_GPU_LOSS:
    case PTOP_WORD_ARGUMENT:
    case PTOP_WORD_FRAME:
    case PTOP_WORD_PLOT:
        return 2;
    case PTOP_WORD_NAME:
    case PTOP_WORD_TEXT:
    case PTOP_WORD_MESSAGE:
        return 1 + ptop_text_words(ptop_word_value(word));
    case PTOP_WORD_SKIP:
        return 2 + ptop_text_words(ptop_word_value(word));
    default:
        return 1;
    }
}

#endif
