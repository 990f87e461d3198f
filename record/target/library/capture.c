/* The frame and phase calls, and the life of a bounded capture. A call is checked before it writes
 * its event, so one that faults records nothing. */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/target/library/artifact.h"
#include "record/target/library/events.h"
#include "record/target/library/fault.h"
#include "record/target/library/names.h"
#include "record/target/library/phase_log.h"

#define LARGEST_SAFE_INTEGER ((UINT64_C(1) << 53) - 1)

struct open_phase {
    ptop_id id;
    ptop_id innermost_kept; /* this one, or the nearest that encloses it and is recorded */
};

struct capture {
    struct listener listener;
    struct phase_logger logger;
    ptop_detail detail;
    uint64_t frames_ended;
    bool is_in_frame, was_unbalanced;
    PTOP_ARRAY(struct open_phase) phases;
};

static struct {
    pthread_mutex_t lock;
    bool is_active;
    ptop_artifact *finished; /* reached its frame limit, and waits to be collected */
    ptop_sink_function *sink;
    void *sink_context;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct capture *this_capture(void) {
    return (struct capture *)stream_listener(LISTENER_CAPTURE);
}

/* Returns the one that was waiting. */
static ptop_artifact *exchange_finished(ptop_artifact *artifact) {
    pthread_mutex_lock(&process.lock);
    ptop_artifact *before = process.finished;
    process.finished = artifact;
    pthread_mutex_unlock(&process.lock);
    return before;
}

/* Returns what it was. */
static bool set_active(bool is_active) {
    pthread_mutex_lock(&process.lock);
    const bool was_active = process.is_active;
    process.is_active = is_active;
    pthread_mutex_unlock(&process.lock);
    return was_active;
}

static void hear(struct listener *listener, const uint64_t *words, size_t count) {
    phase_logger_hear(&((struct capture *)listener)->logger, words, count);
}

static void discard(struct listener *listener) {
    struct capture *self = (struct capture *)listener;
    stream_set_listener(LISTENER_CAPTURE, NULL);
    phase_logger_free(&self->logger);
    free(self->phases.at);
    free(self);
    set_active(false);
}

const ptop_fault *ptop_capture_start(uint64_t frame_limit, uint64_t event_limit,
                                     ptop_detail detail) {
    if (frame_limit - 1 >= LARGEST_SAFE_INTEGER || event_limit - 1 >= LARGEST_SAFE_INTEGER ||
        (detail != PTOP_DETAIL_OWNER && detail != PTOP_DETAIL_NESTED))
        return fault_new(FAULT_BOUNDARY,
                         "the frame limit is %" PRIu64 ", the event limit %" PRIu64
                         " and the detail %d",
                         frame_limit, event_limit, (int)detail);
    if (set_active(true))
        return fault_new(FAULT_ALREADY_ACTIVE, "a capture is active");
    struct capture *self = thread_state() ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        set_active(false);
        return fault_no_memory();
    }
    struct ptop_error err;
    self->listener = (struct listener){hear, discard};
    self->detail = detail;
    if (!phase_logger_open(&self->logger, frame_limit, event_limit, &err)) {
        discard(&self->listener);
        return fault_of_error(&err);
    }
    ptop_artifact_free(exchange_finished(NULL));
    stream_set_listener(LISTENER_CAPTURE, &self->listener);
    return NULL;
}

int ptop_capture_is_active(void) {
    return this_capture() != NULL;
}

void ptop_set_sink(ptop_sink_function *sink, void *context) {
    pthread_mutex_lock(&process.lock);
    process.sink = sink;
    process.sink_context = context;
    pthread_mutex_unlock(&process.lock);
}

static bool settle_completeness(const struct capture *self, struct ptop_error *err) {
    struct ptop_profile *profile = self->logger.profile;
    struct ptop_completeness *told = &profile->completeness;
    const char *reason = self->was_unbalanced ? "zones-unbalanced"
                         : self->is_in_frame  ? "stopped-during-frame"
                         : self->frames_ended < profile->phase_log.frame_limit
                             ? "stopped-before-frame"
                             : NULL;
    told->retained = profile->phase_log.records.len;
    told->status = told->dropped ? PTOP_OVERFLOW : reason ? PTOP_PARTIAL : PTOP_COMPLETE;
    return told->status != PTOP_PARTIAL ||
           ptop_intern_string(profile, ptop_text_of(reason), &told->reason, err);
}

/* *out may be set even when it faults. */
static const ptop_fault *finish(struct capture *self, ptop_artifact **out) {
    struct ptop_error err;
    stream_deliver();
    self->was_unbalanced |= self->logger.cut_phase != 0;
    const bool ok =
        settle_completeness(self, &err) && artifact_adopt(&self->logger.profile, out, &err);
    discard(&self->listener);
    if (!ok)
        return fault_of_error(&err);

    pthread_mutex_lock(&process.lock);
    ptop_sink_function *sink = process.sink;
    void *context = process.sink_context;
    pthread_mutex_unlock(&process.lock);
    const int result = sink ? sink(context, *out) : 0;
    return result ? fault_new(FAULT_SINK, "the sink returned %d", result) : NULL;
}

static const ptop_fault *refuse_open_phase(const struct capture *self) {
    return fault_new(FAULT_STATE, "the phase \"%.200s\" is open",
                     names_text(self->phases.at[self->phases.len - 1].id).at);
}

const ptop_fault *ptop_capture_finish(ptop_artifact **artifact) {
    struct capture *self = this_capture();
    *artifact = self ? NULL : exchange_finished(NULL);
    if (!self)
        return *artifact ? NULL
                         : fault_new(FAULT_NOT_ENABLED,
                                     "this thread has no capture, and none waits to be collected");
    return self->phases.len ? refuse_open_phase(self) : finish(self, artifact);
}

static const ptop_fault *close_frame(struct capture *self) {
    stream_deliver();
    const ptop_id cut = self->logger.cut_phase;
    self->logger.cut_phase = 0;
    self->was_unbalanced |= cut != 0;
    self->is_in_frame = false;
    const ptop_fault *fault = NULL;
    if (++self->frames_ended == self->logger.profile->phase_log.frame_limit) {
        ptop_artifact *artifact = NULL;
        fault = finish(self, &artifact);
        ptop_artifact_free(exchange_finished(artifact));
    }
    return cut && !fault
               ? fault_new(FAULT_UNBALANCED,
                           "a zone that began before the phase \"%.200s\" ended inside it",
                           names_text(cut).at)
               : fault;
}

static void open_frame(struct capture *self, uint64_t frame_id) {
    self->is_in_frame = true;
    self->logger.frame_id = frame_id;
}

const ptop_fault *ptop_frame_begin(uint64_t frame_id) {
    struct capture *self = this_capture();
    if (self && self->is_in_frame)
        return fault_new(FAULT_STATE, "frame %" PRIu64 " has not ended", self->logger.frame_id);
    if (self && (frame_id <= self->logger.frame_id || frame_id > LARGEST_SAFE_INTEGER))
        return fault_new(FAULT_STATE, "the frame id %" PRIu64 " is not from %" PRIu64 " to 2^53-1",
                         frame_id, self->logger.frame_id + 1);
    if (self)
        open_frame(self, frame_id);
    write_frame_edge(PTOP_FRAME_BEGIN, frame_id);
    return NULL;
}

const ptop_fault *ptop_frame_end(void) {
    struct capture *self = this_capture();
    if (self && !self->is_in_frame)
        return fault_new(FAULT_STATE, "no frame has begun");
    if (self && self->phases.len)
        return refuse_open_phase(self);
    write_frame_edge(PTOP_FRAME_END, 0);
    return self ? close_frame(self) : NULL;
}

void ptop_frame_mark(void) {
    write_frame_edge(PTOP_FRAME_MARK, 0);
    struct capture *self = this_capture();
    if (self && self->is_in_frame && self->phases.len == 0)
        close_frame(self);
    /* That may have finished it. */
    self = this_capture();
    if (self && !self->is_in_frame && self->logger.frame_id < LARGEST_SAFE_INTEGER)
        open_frame(self, self->logger.frame_id + 1);
}

static const ptop_fault *check_phase(const struct capture *self, ptop_owner owner, ptop_id phase) {
    if (!is_owner(owner))
        return fault_new(FAULT_SOURCE, "the source is neither PTOP_APP nor PTOP_RENDER");
    if (self && !self->is_in_frame)
        return fault_new(FAULT_STATE, "the phase \"%.200s\" is outside a frame",
                         names_text(phase).at);
    if (self && !phase_logger_knows(&self->logger, owner, phase))
        return fault_new(
            FAULT_SOURCE, "\"%.200s\" is not in the catalog of \"%s\", in frame %" PRIu64,
            names_text(phase).at, ptop_phase_origin_name((enum ptop_phase_origin)owner),
            self->logger.frame_id);
    return NULL;
}

const ptop_fault *ptop_phase_begin(ptop_owner owner, ptop_id phase, ptop_detail detail) {
    struct capture *self = this_capture();
    const bool is_kept = !self || detail == PTOP_DETAIL_OWNER || self->detail == PTOP_DETAIL_NESTED;
    const ptop_fault *fault = check_phase(is_kept ? self : NULL, owner, phase);
    if (fault)
        return fault;
    if (self) {
        const ptop_id parent =
            self->phases.len ? self->phases.at[self->phases.len - 1].innermost_kept : 0;
        struct ptop_error err;
        if (is_kept && parent == phase)
            return fault_new(FAULT_STATE, "\"%.200s\" cannot be its own parent",
                             names_text(phase).at);
        if (!PTOP_PUSH(&self->phases, &err, (struct open_phase){phase, is_kept ? phase : parent}))
            return fault_of_error(&err);
    }
    ptop_zone_begin(phase);
    if (is_kept)
        write_phase_owner(owner);
    return NULL;
}

const ptop_fault *ptop_phase_end(ptop_id phase) {
    struct capture *self = this_capture();
    if (self && (self->phases.len == 0 || self->phases.at[self->phases.len - 1].id != phase))
        return fault_new(FAULT_STATE, "\"%.200s\" is not the innermost open phase",
                         names_text(phase).at);
    ptop_zone_end(phase);
    if (self)
        self->phases.len--;
    return NULL;
}

const ptop_fault *ptop_phase_skip(ptop_owner owner, ptop_id phase, const char *reason) {
    const ptop_fault *fault = check_phase(this_capture(), owner, phase);
    if (!fault && !text_within_bounds(reason).len)
        fault =
            fault_new(FAULT_SOURCE, "the skip of \"%.200s\" has no reason", names_text(phase).at);
    if (!fault)
        write_skip(owner, phase, reason);
    return fault;
}
