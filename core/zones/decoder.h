/* core/zones/decoder.h: one thread's words as events, with zones paired and their self time known.
 * The words are untrusted: a recorded program can overwrite them. */
#ifndef PTOP_CORE_ZONES_DECODER_H
#define PTOP_CORE_ZONES_DECODER_H

#include "core/base/time.h"
#include "core/model/phase_log.h"
#include "core/zones/words.h"

enum { PTOP_DEEPEST_ZONE = 1 << 20 };

struct ptop_open_zone {
    int64_t start;
    int64_t nested; /* the time of the finished zones directly inside it */
    int64_t argument;
    uint32_t name;
    uint32_t note;                 /* the reader's own, to set at the zone's begin */
    enum ptop_phase_origin source; /* none unless it is a phase */
    bool has_argument;
};

enum ptop_event_type {
    PTOP_EVENT_BEGIN,
    PTOP_EVENT_END,
    PTOP_EVENT_TEXT,
    PTOP_EVENT_NAME,
    PTOP_EVENT_FRAME,
    PTOP_EVENT_PLOT,
    PTOP_EVENT_MESSAGE,
    PTOP_EVENT_SKIP,
    PTOP_EVENT_GAP, /* the ends of the zones that it cut short follow */
    PTOP_EVENT_GPU,
    PTOP_EVENT_GPU_LOSS,
};

/* Only the fields of its type are set. Pointers hold until the next event. */
struct ptop_event {
    enum ptop_event_type type;
    int64_t time; /* never less than the one before */
    /* BEGIN, END, TEXT. The zones before it in the decoder's `open` enclose it. */
    struct ptop_open_zone *zone;
    uint32_t name;                 /* NAME, PLOT, SKIP, GPU */
    struct ptop_text text;         /* NAME, TEXT, MESSAGE, SKIP */
    double value;                  /* PLOT */
    enum ptop_phase_origin source; /* SKIP */
    enum ptop_frame_edge edge;
    uint64_t frame_id;
    struct ptop_range gpu_time; /* GPU; its end may lie before its start */
    uint32_t depth;             /* GPU */
    enum ptop_gpu_loss loss;    /* GPU_LOSS */
    uint32_t lost;              /* GPU_LOSS */
};

/* Start zeroed. */
struct ptop_decoder {
    const uint64_t *at, *end;
    PTOP_ARRAY(struct ptop_open_zone) open; /* outermost first */
    int64_t base, now;
    double nanoseconds_per_tick;
    uint32_t ends_owed;

    /* An end that skips open zones also ends those. An end that matches no open zone is ignored:
     * its zone may have begun before a fork, or before the recording started. */
    uint64_t cut_short, strays;
    uint32_t first_unbalanced_name;
    uint64_t damaged;
};

/* Whole events, borrowed until they are used up. */
void ptop_decoder_feed(struct ptop_decoder *decoder, const uint64_t *words, size_t count);

enum ptop_decoded { PTOP_DECODED_EVENT, PTOP_DECODED_ALL, PTOP_DECODED_FAILURE };

/* The steps of ptop_decoder_next_plain, which is inline because a collector calls it tens of
 * millions of times a second. */
static inline int64_t ptop_decoder_advance(struct ptop_decoder *decoder, uint64_t word) {
    const int64_t since = (int64_t)(ptop_word_ticks(word) * decoder->nanoseconds_per_tick);
    /* Resetting the clock can move time back by a few nanoseconds. */
    decoder->now = PTOP_MAX(decoder->now, decoder->base + since);
    return decoder->now;
}

static inline void ptop_decoder_begin(struct ptop_decoder *decoder, uint64_t word,
                                      struct ptop_event *out) {
    out->type = PTOP_EVENT_BEGIN;
    out->time = ptop_decoder_advance(decoder, word);
    out->zone = &decoder->open.at[decoder->open.len++];
    *out->zone = (struct ptop_open_zone){.start = out->time, .name = ptop_word_value(word)};
}

static inline bool ptop_decoder_is_innermost(const struct ptop_decoder *decoder, uint32_t name) {
    return decoder->open.len && decoder->open.at[decoder->open.len - 1].name == name;
}

static inline void ptop_decoder_end_innermost(struct ptop_decoder *decoder,
                                              struct ptop_event *out) {
    out->type = PTOP_EVENT_END;
    out->time = decoder->now;
    out->zone = &decoder->open.at[--decoder->open.len];
    if (decoder->open.len)
        out->zone[-1].nested += out->time - out->zone->start;
}

/* Gives the next event if it is a begin, or the end that matches. It calls nothing, so it may work
 * on a copy of the decoder that lives in registers. */
static inline bool ptop_decoder_next_plain(struct ptop_decoder *decoder, struct ptop_event *out) {
    const uint64_t word = decoder->at != decoder->end && !decoder->ends_owed ? *decoder->at : 0;
    if (ptop_word_kind(word) == PTOP_WORD_BEGIN &&
        decoder->open.len < PTOP_MIN(decoder->open.cap, PTOP_DEEPEST_ZONE)) {
        ptop_decoder_begin(decoder, word, out);
    } else if (ptop_word_kind(word) == PTOP_WORD_END &&
               ptop_decoder_is_innermost(decoder, ptop_word_value(word))) {
        ptop_decoder_advance(decoder, word);
        ptop_decoder_end_innermost(decoder, out);
    } else {
        return false;
    }
    decoder->at++;
    return true;
}

/* It fails only for lack of memory. */
enum ptop_decoded ptop_decoder_next(struct ptop_decoder *decoder, struct ptop_event *out,
                                    struct ptop_error *err);

/* For a thread that is gone: the next events end its open zones, at `time` if that is later than
 * its last event. */
void ptop_decoder_end_all(struct ptop_decoder *decoder, int64_t time);
void ptop_decoder_free(struct ptop_decoder *decoder);

/* 0 for an outermost zone. */
static inline uint32_t ptop_zone_depth(const struct ptop_decoder *decoder,
                                       const struct ptop_open_zone *zone) {
    return (uint32_t)(zone - decoder->open.at);
}

#endif
