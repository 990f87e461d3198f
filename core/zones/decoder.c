#include "core/zones/decoder.h"

#include <stdlib.h>

/* Bounds the work of an end that matches nothing. */
enum { MOST_ZONES_SKIPPED = 64 };

enum step { STEP_SILENT, STEP_EVENT, STEP_FAILURE };

void ptop_decoder_feed(struct ptop_decoder *decoder, const uint64_t *words, size_t count) {
    decoder->at = words;
    decoder->end = count ? words + count : words;
}

static double double_of(uint64_t word) {
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static void set_clock(struct ptop_decoder *decoder, const uint64_t *words) {
    const double scale = double_of(words[2]), longest_tick = 1e6;
    if (words[1] >> 62 || !(scale > 0 && scale <= longest_tick)) {
        decoder->damaged++;
        return;
    }
    decoder->base = (int64_t)words[1];
    decoder->nanoseconds_per_tick = scale;
}

/* Leaves the begin to be read again. One without room is passed over: a caller may read on. */
static enum step make_room_for_zone(struct ptop_decoder *decoder, struct ptop_error *err) {
    const bool is_too_deep = decoder->open.len == PTOP_DEEPEST_ZONE;
    if (!is_too_deep && PTOP_RESERVE(&decoder->open, (size_t)decoder->open.len + 1, err))
        return STEP_SILENT;
    decoder->at++;
    decoder->cut_short += is_too_deep;
    return is_too_deep ? STEP_SILENT : STEP_FAILURE;
}

static void note_unbalanced(struct ptop_decoder *decoder, uint32_t name) {
    uint32_t skipped = 0;
    const uint32_t most = PTOP_MIN(decoder->open.len, MOST_ZONES_SKIPPED);
    while (skipped < most && decoder->open.at[decoder->open.len - 1 - skipped].name != name)
        skipped++;
    const bool is_found = skipped < most;
    decoder->ends_owed = is_found ? skipped + 1 : 0;
    if (is_found && decoder->cut_short++ == 0)
        decoder->first_unbalanced_name = decoder->open.at[decoder->open.len - 1].name;
    if (!is_found && decoder->strays++ == 0 && decoder->cut_short == 0)
        decoder->first_unbalanced_name = name;
}

static struct ptop_text text_of(uint64_t first, const uint64_t *text) {
    return (struct ptop_text){(const char *)text, ptop_word_value(first)};
}

static bool is_source(uint64_t value) {
    return value > PTOP_PHASE_NO_ORIGIN && value < PTOP_PHASE_ORIGIN_COUNT;
}

static enum step describe_zone(struct ptop_decoder *decoder, const uint64_t *words,
                               struct ptop_event *out) {
    /* Its zone may have begun before anybody listened. */
    if (decoder->open.len == 0)
        return STEP_SILENT;
    struct ptop_open_zone *zone = &decoder->open.at[decoder->open.len - 1];
    if (ptop_word_kind(words[0]) == PTOP_WORD_TEXT) {
        *out = (struct ptop_event){PTOP_EVENT_TEXT, decoder->now, zone,
                                   .text = text_of(words[0], words + 1)};
        return STEP_EVENT;
    }
    if (ptop_word_kind(words[0]) == PTOP_WORD_ARGUMENT) {
        zone->has_argument = true;
        zone->argument = (int64_t)words[1];
    } else if (is_source(ptop_word_value(words[0]))) {
        zone->source = ptop_word_value(words[0]);
    }
    return STEP_SILENT;
}

static enum step decode_rare(struct ptop_decoder *decoder, const uint64_t *words,
                             struct ptop_event *out) {
    const uint64_t word = words[0];
    const uint32_t value = ptop_word_value(word);
    switch (ptop_word_kind(word)) {
    case PTOP_WORD_PADDING:
        return STEP_SILENT;
    case PTOP_WORD_CLOCK:
        set_clock(decoder, words);
        return STEP_SILENT;
    case PTOP_WORD_ARGUMENT:
    case PTOP_WORD_TEXT:
    case PTOP_WORD_PHASE:
        return describe_zone(decoder, words, out);
    case PTOP_WORD_NAME:
        *out = (struct ptop_event){PTOP_EVENT_NAME, decoder->now, .name = ptop_word_ticks(word),
                                   .text = text_of(word, words + 1)};
        if (out->name <= PTOP_MOST_NAMES)
            return STEP_EVENT;
        break;
    case PTOP_WORD_FRAME:
        if (value > PTOP_FRAME_END)
            break;
        *out = (struct ptop_event){PTOP_EVENT_FRAME, ptop_decoder_advance(decoder, word),
                                   .edge = value, .frame_id = words[1]};
        return STEP_EVENT;
    case PTOP_WORD_PLOT:
        *out = (struct ptop_event){PTOP_EVENT_PLOT, ptop_decoder_advance(decoder, word),
                                   .name = value, .value = double_of(words[1])};
        return STEP_EVENT;
    case PTOP_WORD_MESSAGE:
        *out = (struct ptop_event){PTOP_EVENT_MESSAGE, ptop_decoder_advance(decoder, word),
                                   .text = text_of(word, words + 1)};
        return STEP_EVENT;
    case PTOP_WORD_SKIP:
        if (!is_source(words[1] >> 32))
            break;
        *out = (struct ptop_event){PTOP_EVENT_SKIP, ptop_decoder_advance(decoder, word),
                                   .name = (uint32_t)words[1], .text = text_of(word, words + 2),
                                   .source = (enum ptop_phase_origin)(words[1] >> 32)};
        return STEP_EVENT;
    case PTOP_WORD_GAP:
        decoder->ends_owed = PTOP_MIN(value, decoder->open.len);
        *out = (struct ptop_event){.type = PTOP_EVENT_GAP, .time = decoder->now};
        return STEP_EVENT;
    case PTOP_WORD_GPU:
        if (words[1] >= PTOP_DEEPEST_ZONE || (words[2] | words[3]) >> 62)
            break;
        *out = (struct ptop_event){PTOP_EVENT_GPU, ptop_decoder_advance(decoder, word),
                                   .name = value, .depth = (uint32_t)words[1],
                                   .gpu_time = {(int64_t)words[2], (int64_t)words[3]}};
        return STEP_EVENT;
    case PTOP_WORD_GPU_LOSS:
        if (value <= PTOP_GPU_UNWANTED || value >= PTOP_GPU_LOSS_COUNT || words[1] >> 32)
            break;
        *out = (struct ptop_event){PTOP_EVENT_GPU_LOSS, ptop_decoder_advance(decoder, word),
                                   .loss = value, .lost = (uint32_t)words[1]};
        return STEP_EVENT;
    default:
        break;
    }
    decoder->damaged++;
    return STEP_SILENT;
}

static enum step decode_one(struct ptop_decoder *decoder, struct ptop_event *out,
                            struct ptop_error *err) {
    if (ptop_decoder_next_plain(decoder, out))
        return STEP_EVENT;
    if (ptop_word_kind(*decoder->at) == PTOP_WORD_BEGIN)
        return make_room_for_zone(decoder, err);
    const uint64_t *words = decoder->at++;
    if (ptop_word_kind(*words) == PTOP_WORD_END) {
        ptop_decoder_advance(decoder, *words);
        note_unbalanced(decoder, ptop_word_value(*words));
        return STEP_SILENT;
    }
    const size_t length = ptop_event_words(*words);
    if (length > PTOP_LONGEST_EVENT_WORDS || length > (size_t)(decoder->end - words)) {
        decoder->damaged++;
        return STEP_SILENT;
    }
    decoder->at = words + length;
    return decode_rare(decoder, words, out);
}

enum ptop_decoded ptop_decoder_next(struct ptop_decoder *decoder, struct ptop_event *out,
                                    struct ptop_error *err) {
    while (decoder->ends_owed == 0) {
        if (decoder->at == decoder->end)
            return PTOP_DECODED_ALL;
        const enum step step = decode_one(decoder, out, err);
        if (step != STEP_SILENT)
            return step == STEP_EVENT ? PTOP_DECODED_EVENT : PTOP_DECODED_FAILURE;
    }
    decoder->ends_owed--;
    ptop_decoder_end_innermost(decoder, out);
    return PTOP_DECODED_EVENT;
}

void ptop_decoder_end_all(struct ptop_decoder *decoder, int64_t time) {
    decoder->now = PTOP_MAX(decoder->now, time);
    decoder->ends_owed = decoder->open.len;
}

void ptop_decoder_free(struct ptop_decoder *decoder) {
    free(decoder->open.at);
    *decoder = (struct ptop_decoder){0};
}
