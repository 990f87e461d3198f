#include "record/target/library/events.h"

#include "record/target/library/names.h"

void ptop_zone_begin(ptop_id zone) {
    if (anybody_listens())
        stream_write(PTOP_WORD_BEGIN, zone);
}

void ptop_zone_end(ptop_id zone) {
    if (anybody_listens())
        stream_write(PTOP_WORD_END, zone);
}

static __attribute__((noinline)) ptop_id enter_by_name(ptop_id *cache, const char *name) {
    const ptop_id id = stream_is_heard() ? ptop_id_of(name) : 0;
    if (cache && id)
        __atomic_store_n(cache, id, __ATOMIC_RELAXED);
    return id ? stream_write(PTOP_WORD_BEGIN, id) : 0;
}

ptop_id ptop_zone_enter_(ptop_id *cache, const char *name) {
    const ptop_id id = cache ? __atomic_load_n(cache, __ATOMIC_RELAXED) : 0;
    return __builtin_expect(id != 0, 1) ? stream_write(PTOP_WORD_BEGIN, id)
                                        : enter_by_name(cache, name);
}

static void write_pair(uint64_t *at, uint64_t first, uint64_t second) {
    at[0] = first;
    at[1] = second;
    stream_commit(at + 2);
}

static void commit_with_text(uint64_t *at, struct ptop_text text) {
    const size_t words = ptop_text_words(text.len);
    if (words)
        at[words - 1] = 0;
    memcpy(at, text.at, text.len);
    stream_commit(at + words);
}

void ptop_zone_argument(int64_t argument) {
    uint64_t *at = anybody_listens() ? stream_reserve_untimed(2) : NULL;
    if (at)
        write_pair(at, ptop_word(PTOP_WORD_ARGUMENT, 0, 0), (uint64_t)argument);
}

void ptop_zone_text(const char *text) {
    if (!anybody_listens())
        return;
    const struct ptop_text kept = text_within_bounds(text);
    uint64_t *at = stream_reserve_untimed(1 + ptop_text_words(kept.len));
    if (at) {
        *at = ptop_word(PTOP_WORD_TEXT, (uint32_t)kept.len, 0);
        commit_with_text(at + 1, kept);
    }
}

void ptop_message(const char *text) {
    if (!anybody_listens())
        return;
    const struct ptop_text kept = text_within_bounds(text);
    uint32_t ticks;
    uint64_t *at = stream_reserve(0, 1 + ptop_text_words(kept.len), &ticks);
    if (at) {
        *at = ptop_word(PTOP_WORD_MESSAGE, (uint32_t)kept.len, ticks);
        commit_with_text(at + 1, kept);
    }
}

void ptop_plot(const char *name, double value) {
    if (!anybody_listens() || !stream_is_heard())
        return;
    const ptop_id id = ptop_id_of(name);
    uint32_t ticks;
    uint64_t bits, *at = stream_reserve(id, 2, &ticks);
    memcpy(&bits, &value, sizeof bits);
    if (at)
        write_pair(at, ptop_word(PTOP_WORD_PLOT, id, ticks), bits);
}

void write_frame_edge(enum ptop_frame_edge edge, uint64_t frame_id) {
    uint32_t ticks;
    uint64_t *at = anybody_listens() ? stream_reserve(0, 2, &ticks) : NULL;
    if (!at)
        return;
    write_pair(at, ptop_word(PTOP_WORD_FRAME, edge, ticks), frame_id);
    if (!this_stream.state->clock)
        link_claim_frames(&this_stream.state->link);
}

void write_phase_owner(ptop_owner owner) {
    uint64_t *at = anybody_listens() ? stream_reserve_untimed(1) : NULL;
    if (at) {
        *at = ptop_word(PTOP_WORD_PHASE, owner, 0);
        stream_commit(at + 1);
    }
}

void write_skip(ptop_owner owner, ptop_id phase, const char *reason) {
    if (!anybody_listens())
        return;
    const struct ptop_text kept = text_within_bounds(reason);
    uint32_t ticks;
    uint64_t *at = stream_reserve(phase, 2 + ptop_text_words(kept.len), &ticks);
    if (at) {
        at[0] = ptop_word(PTOP_WORD_SKIP, (uint32_t)kept.len, ticks);
        at[1] = (uint64_t)owner << 32 | phase;
        commit_with_text(at + 2, kept);
    }
}

void write_gpu_zone(ptop_id name, uint32_t depth, int64_t start, int64_t end) {
    uint32_t ticks;
    uint64_t *at = stream_reserve(name, PTOP_GPU_WORDS, &ticks);
    if (at) {
        at[0] = ptop_word(PTOP_WORD_GPU, name, ticks);
        at[1] = depth;
        write_pair(at + 2, (uint64_t)start, (uint64_t)end);
    }
}

void write_gpu_loss(enum ptop_gpu_loss loss, uint32_t zones) {
    uint32_t ticks;
    uint64_t *at = stream_reserve(0, 2, &ticks);
    if (at)
        write_pair(at, ptop_word(PTOP_WORD_GPU_LOSS, loss, ticks), zones);
}
