#include "importers/follow/follower.h"

#include <inttypes.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/builder.h"
#include "core/model/recording/trim.h"
#include "importers/follow/backlog.h"
#include "importers/formats/ptop/reader.h"
#include "importers/io/memory_hints.h"

enum { MIB = 1 << 20 };
/* The program and its libraries take this much. */
enum { BASE_BYTES = 32 * MIB, BACKLOG_SHARE = 16 };
/* The views sort and index the events, and make a call of each stack that the events use. */
enum { EVENT_COPIES = 4, CALL_BYTES = 80 };
enum { FILE_BACKLOG_BYTES = MIB };
/* A finished capture in a pipe is given this long to prove that it is one. */
enum { FIRST_LOOK_MS = 150 };

/* The stacks in use when they were last counted, and how large the profile was then. */
struct stack_count {
    uint32_t in_use, all;
    uint64_t event_bytes;
};

struct ptop_follower {
    uint64_t memory;
    struct ptop_load_progress first_progress; /* until the start */
    atomic_bool is_cancelled;

    struct ptop_stream *stream;
    struct ptop_backlog *backlog; /* NULL after the end */
    size_t capacity;
    bool is_pipe;

    struct ptop_profile *profile;
    struct ptop_reader *reader;
    struct stack_count stacks;
    uint64_t event_bytes;    /* in the profile */
    uint64_t taken_in, made; /* bytes fed so far, and the bytes of events that they made */
    bool is_leaping;         /* over a backlog that would not fit */
    bool has_begun, has_failed;
    struct ptop_error failure;
};

static bool report(void *context, uint64_t done, uint64_t total) {
    struct ptop_follower *self = context;
    const struct ptop_load_progress first = self->first_progress;
    return first.report ? first.report(first.context, done, total) : !self->is_cancelled;
}

bool ptop_follower_new(uint64_t memory, struct ptop_load_progress *progress,
                       struct ptop_follower **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->memory = PTOP_MAX(memory, (uint64_t)PTOP_LEAST_FOLLOW_MIB * MIB);
    (*out)->first_progress = *progress;
    *progress = (struct ptop_load_progress){report, *out};
    return true;
}

static void stop(struct ptop_follower *self) {
    self->is_cancelled = true;
    ptop_backlog_free(self->backlog);
    ptop_stream_close(self->stream);
    self->backlog = NULL;
    self->stream = NULL;
}

void ptop_follower_free(struct ptop_follower *follower) {
    if (!follower)
        return;
    stop(follower);
    ptop_reader_free(follower->reader);
    free(follower);
}

bool ptop_follower_has_news(struct ptop_follower *follower) {
    if (!follower->backlog)
        return false;
    const struct ptop_backlog_state state = ptop_backlog_look(follower->backlog);
    return state.waiting || state.has_ended || follower->has_failed ||
           ptop_reader_is_done(follower->reader);
}

int ptop_follower_descriptor(const struct ptop_follower *follower) {
    return follower->backlog ? ptop_backlog_descriptor(follower->backlog) : -1;
}

static uint64_t profile_budget(const struct ptop_follower *self) {
    return self->memory - BASE_BYTES;
}

/* What the events take, together with the views of any one measure. */
static uint64_t cost_of_events(const struct ptop_follower *self, uint64_t stacks_in_use) {
    return self->event_bytes * EVENT_COPIES + stacks_in_use * CALL_BYTES;
}

static bool count_stacks(struct ptop_follower *self, struct ptop_error *err) {
    self->stacks.all = self->profile->stacks.len;
    self->stacks.event_bytes = self->event_bytes;
    return ptop_count_stacks_in_use(self->profile, &self->stacks.in_use, err);
}

/* Counting stacks is expensive. Until the events have grown by a quarter, the last count and the
 * stacks that are new since then stand in for it. */
static bool seems_to_fit(const struct ptop_follower *self, uint64_t room) {
    const struct stack_count last = self->stacks;
    const uint32_t all = self->profile->stacks.len;
    const bool is_recent = self->event_bytes <= last.event_bytes + last.event_bytes / 4;
    return cost_of_events(self, is_recent ? last.in_use + (all - last.all) : all) <= room;
}

/* Dropping moves all that stays, so it starts a little early and a third goes at once. */
static bool drop_oldest(struct ptop_follower *self, uint64_t room, struct ptop_error *err) {
    for (uint64_t before = UINT64_MAX; self->event_bytes < before;) {
        TRY(count_stacks(self, err));
        const uint64_t cost = cost_of_events(self, self->stacks.in_use);
        if (cost <= room - room / 16)
            break;
        before = self->event_bytes;
        const double kept = (double)room / (double)cost * 2 / 3;
        TRY(ptop_trim_oldest(self->profile, (uint64_t)((double)before * kept), err));
        self->event_bytes = ptop_footprint_of(self->profile).events;
    }
    return true;
}

static bool keep_within_limit(struct ptop_follower *self, struct ptop_error *err) {
    const uint64_t budget = profile_budget(self);
    const struct ptop_footprint size = ptop_footprint_of(self->profile);
    self->made += size.events - PTOP_MIN(size.events, self->event_bytes);
    self->event_bytes = size.events;
    if (size.lasting > budget - budget / 16)
        return PTOP_FAIL(err, PTOP_E_LIMIT, "a capture whose names and stacks fit the limit",
                         "Raise --memory-limit.",
                         "%" PRIu32 " stacks and %" PRIu32 " names leave no room for events in the "
                         "--memory-limit of %" PRIu64 " MiB",
                         self->profile->stacks.len - 1, self->profile->strings.texts.len - 1,
                         self->memory / MIB);
    const uint64_t room = budget - size.lasting;
    return seems_to_fit(self, room) || drop_oldest(self, room, err);
}

static struct ptop_text next_piece(const struct ptop_follower *self,
                                   const struct ptop_backlog_state *state) {
    return ptop_text_slice(state->next, 0,
                           PTOP_MIN(state->next.len, ptop_reader_wanted(self->reader)));
}

static bool can_skip(const struct ptop_follower *self) {
    return self->is_pipe && self->has_begun && !self->has_failed &&
           !ptop_reader_is_done(self->reader) &&
           ptop_reader_set_aside(self->reader) <= self->capacity;
}

static void skip_piece(struct ptop_follower *self, const struct ptop_backlog_state *state) {
    const struct ptop_text piece = next_piece(self, state);
    self->has_failed = !ptop_reader_skip(self->reader, piece, &self->failure);
    ptop_backlog_consume(self->backlog, piece.len);
}

/* What later events would push out anyway is not worth falling further behind for. */
static bool is_far_behind(const struct ptop_follower *self, size_t waiting) {
    const double expected = (double)waiting * (double)self->made / (double)(self->taken_in + 1);
    return self->profile->trimmed.events &&
           expected * EVENT_COPIES > (double)profile_budget(self) * (self->is_leaping ? 0.5 : 2);
}

void ptop_follower_absorb(struct ptop_follower *follower) {
    if (!follower->backlog)
        return;
    const struct ptop_backlog_state state = ptop_backlog_look(follower->backlog);
    follower->is_leaping = can_skip(follower) && is_far_behind(follower, state.waiting);
    if (follower->is_leaping) {
        skip_piece(follower, &state);
        return;
    }
    const struct ptop_text piece = next_piece(follower, &state);
    follower->taken_in += piece.len;
    follower->has_failed = follower->has_failed ||
                           !ptop_reader_feed(follower->reader, piece, &follower->failure) ||
                           !keep_within_limit(follower, &follower->failure);
    follower->has_begun = follower->profile->format_version.i != 0;
    ptop_backlog_consume(follower->backlog, piece.len);
    if (!follower->has_failed && !ptop_reader_is_done(follower->reader)) {
        if (state.waiting || !state.has_ended)
            return;
        follower->has_failed = state.failure != NULL;
        if (state.failure)
            follower->failure = *state.failure;
    }
    stop(follower);
}

void ptop_follower_make_room(struct ptop_follower *follower) {
    while (follower->backlog) {
        const struct ptop_backlog_state state = ptop_backlog_look(follower->backlog);
        if (!can_skip(follower) || state.has_ended || state.waiting <= follower->capacity / 4 * 3)
            return;
        skip_piece(follower, &state);
    }
}

/* The reader's reason for a missing end would blame the recorder for a failure on this side. */
static bool add_reasons(const struct ptop_follower *self, struct ptop_buffer *text,
                        struct ptop_error *err) {
    struct ptop_profile *profile = self->profile;
    if (self->has_failed)
        TRY(ptop_buffer_printf(text, err, "reading stopped: %s", self->failure.message));
    else
        TRY(ptop_buffer_append(text, ptop_string_text(profile, profile->completeness.reason), err));
    if (profile->trimmed.events)
        TRY(ptop_buffer_printf(
            text, err,
            "%sthe viewer dropped the oldest events, to leave room for any view in its "
            "--memory-limit of %" PRIu64 " MiB",
            text->len ? "; " : "", self->memory / MIB));
    profile->completeness.status = PTOP_PARTIAL;
    return ptop_intern_string(profile, ptop_buffer_text(text), &profile->completeness.reason, err);
}

bool ptop_follower_publish(struct ptop_follower *follower, struct ptop_error *err) {
    struct ptop_buffer text = {0};
    const bool ok = ptop_reader_publish(follower->reader, follower->backlog != NULL, err) &&
                    ((!follower->has_failed && !follower->profile->trimmed.events) ||
                     add_reasons(follower, &text, err));
    ptop_buffer_free(&text);
    return ok;
}

static void take_first_look(struct ptop_follower *self) {
    const int64_t deadline = ptop_clock_ms() + FIRST_LOOK_MS;
    for (int64_t left = FIRST_LOOK_MS; self->backlog && left > 0; left = deadline - ptop_clock_ms())
        if (ptop_follower_has_news(self))
            ptop_follower_absorb(self);
        else
            poll(&(struct pollfd){ptop_follower_descriptor(self), POLLIN, 0}, 1, (int)left);
}

bool ptop_follower_start(struct ptop_follower *follower, struct ptop_input *input,
                         struct ptop_profile **profile, struct ptop_error *err) {
    ptop_memory_hint(PTOP_MEMORY_FOLLOWING);
    follower->first_progress = (struct ptop_load_progress){0};
    follower->is_pipe = input->growth == PTOP_GROWING_PIPE;
    follower->capacity = follower->is_pipe
                             ? (size_t)((follower->memory - BASE_BYTES) / BACKLOG_SHARE)
                             : FILE_BACKLOG_BYTES;
    follower->stream = input->stream;
    *input = (struct ptop_input){0};
    TRY(ptop_profile_new(profile, err));
    follower->profile = *profile;
    (*profile)->is_followed = true;
    TRY(ptop_reader_new(*profile, &follower->reader, err) &&
        ptop_backlog_start(follower->stream, follower->capacity, &follower->backlog, err));
    take_first_look(follower);
    if (follower->has_failed && !follower->has_begun) {
        *err = follower->failure;
        return false;
    }
    (*profile)->is_followed = follower->backlog || follower->has_failed;
    return ptop_follower_publish(follower, err);
}

bool ptop_follower_has_ended(const struct ptop_follower *follower) {
    return !follower->backlog;
}

const struct ptop_error *ptop_follower_failure(const struct ptop_follower *follower) {
    return follower->has_failed ? &follower->failure : NULL;
}
