#include "core/frames/answer.h"

#include <math.h>
#include <stdlib.h>

#include "core/model/lock_model.h"
#include "core/model/measures.h"
#include "core/model/program/thread_states.h"
#include "core/query/functions/own_code.h"

enum {
    NOTABLE_PERCENT = 20,  /* of the excess */
    LEAST_PERCENT = 3,     /* of that, with the wait for a CPU */
    FUNCTION_PERCENT = 55, /* of a reason's excess; over half, so that all such lie on one path */
    FEWEST_SAMPLES = 3,
    /* Page faults are the reason for time if they come at least this often in it. */
    NS_PER_MINOR_FAULT = 8 * PTOP_NS_PER_US,
    NS_PER_FAULT_IN_KERNEL = 50 * PTOP_NS_PER_US,
    NS_PER_MAJOR_FAULT = 20 * PTOP_NS_PER_MS,
};

struct comparison {
    const struct ptop_profile *profile;
    const struct ptop_stretches *stretches;
    const struct ptop_time_use *actual, *typical;
};

void ptop_answer_cache_free(struct ptop_answer_cache *cache) {
    ptop_time_use_free(&cache->typical_frame);
    *cache = (struct ptop_answer_cache){0};
}

static double excess_under(const struct comparison *both, const struct ptop_function_use *entry) {
    return entry->weight - ptop_time_use_under(both->typical, entry->use, entry->function);
}

/* A name in brackets, such as [unsampled], is no place in the program. */
static bool is_own_code(const struct ptop_profile *profile, ptop_function_id function) {
    return !ptop_is_library_code(profile, function) &&
           ptop_function_name(profile, function)[0] != '[';
}

/* The innermost of the program's functions that holds most of the excess, and that the typical one
 * has no more of than this. */
static ptop_function_id find_function(const struct comparison *both,
                                      const struct ptop_reason *reason, double most_typical) {
    const struct ptop_function_use *best = NULL;
    for (uint32_t i = 0; i < both->actual->functions.len; i++) {
        const struct ptop_function_use *entry = &both->actual->functions.at[i];
        if (entry->use != reason->use || entry->is_lock || (best && entry->depth <= best->depth))
            continue;
        const double excess = excess_under(both, entry);
        if (excess >= ptop_excess(reason->weight) * FUNCTION_PERCENT / 100 &&
            entry->weight - excess <= most_typical && is_own_code(both->profile, entry->function))
            best = entry;
    }
    return best ? best->function : (ptop_function_id){0};
}

static void find_place(const struct comparison *both, struct ptop_reason *reason) {
    reason->function = find_function(both, reason, INFINITY);
    const double usual = ptop_time_use_under(both->typical, reason->use, reason->function);
    if (reason->function.i && usual > 0)
        reason->caller = find_function(both, reason, usual / 4);
}

struct holder_search {
    const struct ptop_profile *profile;
    ptop_function_id lock;
    double sum, longest;
    ptop_stack_id stack; /* of the longest hold */
};

static void add_hold(void *context, ptop_thread_id thread, ptop_stack_id stack, double weight) {
    struct holder_search *search = context;
    (void)thread;
    if (ptop_stack_function(search->profile, stack).i != search->lock.i)
        return;
    search->sum += weight;
    if (weight > search->longest) {
        search->longest = weight;
        search->stack = stack;
    }
}

/* The thread that had the lock longest. */
static void find_holder(const struct comparison *both, struct ptop_reason *reason) {
    const struct ptop_profile *profile = both->profile;
    const ptop_measure_id holds = ptop_find_measure(profile, PTOP_LOCK_HELD_MEASURE);
    struct ptop_stretch waiter = both->stretches->at[0];
    waiter.time.end = both->stretches->at[both->stretches->len - 1].time.end;
    const bool is_one_thread = !both->stretches->are_side_by_side;
    struct holder_search best = {0};
    for (ptop_thread_id id = {0}; id.i < profile->threads.len; id.i++) {
        struct holder_search search = {profile, .lock = reason->lock};
        if (is_one_thread &&
            (id.i == waiter.thread.i ||
             profile->threads.at[id.i].pid.i != profile->threads.at[waiter.thread.i].pid.i))
            continue;
        ptop_stretches_weigh(
            profile, &(struct ptop_stretches){&(struct ptop_stretch){id, waiter.time}, .len = 1},
            holds, NULL, add_hold, &search);
        if (search.sum > best.sum) {
            best = search;
            reason->holder = id;
        }
    }
    const ptop_stack_id *parent = profile->stacks.parent, call = parent[best.stack.i];
    for (ptop_stack_id at = parent[call.i]; at.i && !reason->held_in.i; at = parent[at.i])
        if (is_own_code(profile, ptop_stack_function(profile, at)))
            reason->held_in = ptop_stack_function(profile, at);
}

static void find_lock(const struct comparison *both, struct ptop_reason *reason) {
    for (uint32_t i = 0; i < both->actual->functions.len; i++) {
        const struct ptop_function_use *entry = &both->actual->functions.at[i];
        if (entry->is_lock &&
            excess_under(both, entry) >= ptop_excess(reason->weight) * FUNCTION_PERCENT / 100)
            reason->lock = entry->function;
    }
    if (reason->lock.i)
        find_holder(both, reason);
}

/* On a busy machine any extra work also waits for a CPU, which must not hide the work. CPU samples
 * alone tell time only to within a few of them. */
static double least_notable(const struct comparison *both, const struct ptop_reason *reasons,
                            enum ptop_use of) {
    double excess = 0;
    for (enum ptop_use use = 0; use < PTOP_TIME_USES; use++)
        excess += fmax(0, ptop_excess(reasons[use].weight));
    const double starved =
        of == PTOP_USE_RUNNABLE ? 0 : fmax(0, ptop_excess(reasons[PTOP_USE_RUNNABLE].weight));
    const ptop_measure_id cpu = ptop_find_measure(both->profile, "cpu");
    const double noise = both->actual->has_states
                             ? 0
                             : FEWEST_SAMPLES * (double)both->profile->measures.at[cpu.i].interval;
    return fmax(fmax((excess - starved) * NOTABLE_PERCENT, excess * LEAST_PERCENT) / 100,
                fmax(1, noise));
}

/* The time that faults of this kind take. */
static enum ptop_use time_of_faults(enum ptop_use faults) {
    return faults == PTOP_USE_MINOR_FAULTS ? PTOP_USE_RUNNING : PTOP_USE_DISK;
}

static bool faults_explain_time(const struct comparison *both, const struct ptop_reason *faults,
                                const struct ptop_reason *time) {
    const bool is_mostly_kernel =
        both->actual->in_kernel - both->typical->in_kernel > ptop_excess(time->weight) / 2;
    const double most_apart = faults->use == PTOP_USE_MAJOR_FAULTS ? NS_PER_MAJOR_FAULT
                              : is_mostly_kernel                   ? NS_PER_FAULT_IN_KERNEL
                                                                   : NS_PER_MINOR_FAULT;
    return time->is_notable &&
           ptop_excess(faults->weight) * most_apart >= ptop_excess(time->weight);
}

/* The call paths follow the query, so a list that names the top one and the answer agree. */
static void adopt_top_cause(const struct ptop_answer *answer, struct ptop_reason *running) {
    const struct ptop_result *result = answer->typical.result;
    const struct ptop_cause *cause = &answer->calls.causes[0];
    const double excess =
        ptop_excess(cause->weight) * ptop_nanoseconds_per_weight(&result->scope.measure);
    const char *measure = ptop_string(result->profile, result->scope.measure.name);
    if (!cause->call.i || cause->is_elsewhere || strcmp(measure, "cpu") != 0 ||
        excess < ptop_excess(running->weight) * FUNCTION_PERCENT / 100)
        return;
    const ptop_function_id function = result->calls.function[cause->call.i];
    if (!running->caller.i)
        running->caller = running->function;
    running->function = function;
    if (running->caller.i == function.i)
        running->caller = (ptop_function_id){0};
}

/* Notable faults come just before the time that they explain. Without a delay, the largest use
 * comes first. */
static void rank(const struct ptop_reason *reasons, struct ptop_answer *out) {
    bool is_taken[PTOP_USES] = {0};
    for (const struct ptop_reason *best;; is_taken[best->use] = true) {
        best = NULL;
        for (const struct ptop_reason *it = reasons; it < reasons + PTOP_TIME_USES; it++) {
            if (is_taken[it->use] || (it->weight.actual == 0 && it->weight.typical == 0))
                continue;
            if (!best || (it->is_notable || best->is_notable
                              ? ptop_excess(it->weight) > ptop_excess(best->weight)
                              : it->weight.actual > best->weight.actual))
                best = it;
        }
        if (!best)
            return;
        for (enum ptop_use faults = PTOP_TIME_USES; faults < PTOP_USES; faults++)
            if (time_of_faults(faults) == best->use && reasons[faults].is_notable)
                out->reasons[out->reason_count++] = reasons[faults];
        out->reasons[out->reason_count++] = *best;
    }
}

static enum ptop_advice advise(const struct comparison *both, const struct ptop_reason *main) {
    const bool has_locks = ptop_has_measure(both->profile, PTOP_LOCK_WAIT_MEASURE);
    if (!main->is_notable)
        return PTOP_NO_ADVICE;
    if (main->use == PTOP_USE_OFF_CPU)
        return has_locks ? PTOP_ADVISE_WALL_FOR_WAITS : PTOP_ADVISE_WALL_AND_LOCKS;
    if (main->use == PTOP_USE_RUNNING && !both->actual->has_states)
        return PTOP_ADVISE_WALL_FOR_FAULTS;
    return main->use == PTOP_USE_SLEEPING && !has_locks ? PTOP_ADVISE_LOCKS : PTOP_NO_ADVICE;
}

static void give_reasons(const struct comparison *both, struct ptop_answer *out) {
    struct ptop_reason reasons[PTOP_USES];
    for (enum ptop_use use = 0; use < PTOP_USES; use++)
        reasons[use] = (struct ptop_reason){
            use, {both->actual->totals[use], both->typical->totals[use]}, .holder = {PTOP_NO_ROW}};

    const bool is_slow =
        out->subject.kind == PTOP_SUBJECT_RANGE || ptop_is_slow(out->calls.duration, &out->typical);
    for (enum ptop_use use = 0; use < PTOP_USES; use++) {
        struct ptop_reason *reason = &reasons[use];
        reason->is_notable =
            use < PTOP_TIME_USES
                ? is_slow && ptop_excess(reason->weight) >= least_notable(both, reasons, use)
                : faults_explain_time(both, reason, &reasons[time_of_faults(use)]);
        if (!reason->is_notable)
            continue;
        /* Where a thread is preempted says nothing about why. */
        if (use != PTOP_USE_RUNNABLE)
            find_place(both, reason);
        if (use == PTOP_USE_LOCK)
            find_lock(both, reason);
        if (use >= PTOP_TIME_USES && !reason->function.i)
            reason->function = reasons[time_of_faults(use)].function;
    }
    if (reasons[PTOP_USE_RUNNING].is_notable && !reasons[PTOP_USE_MINOR_FAULTS].is_notable)
        adopt_top_cause(out, &reasons[PTOP_USE_RUNNING]);
    rank(reasons, out);
    out->advice = advise(both, &out->reasons[0]);
}

static bool compare(const struct ptop_stretches *stretches, const struct ptop_time_use *typical,
                    struct ptop_answer *out, struct ptop_error *err) {
    struct ptop_time_use actual = {0};
    const struct comparison both = {out->typical.result->profile, stretches, &actual, typical};
    const bool ok =
        !typical->is_known || ptop_time_use_add_up(both.profile, stretches, &actual, err);
    out->thread_count = stretches->are_side_by_side ? out->typical.result->scope.threads.len : 1;
    if (ok && actual.is_known && actual.has_states == typical->has_states)
        give_reasons(&both, out);
    ptop_time_use_free(&actual);
    return ok;
}

static void follow(struct ptop_answer_cache *cache, const struct ptop_explainer *explainer) {
    const uint64_t serial = ptop_explainer_typical(explainer)->serial;
    if (cache->explainer != explainer || cache->serial != serial)
        ptop_answer_cache_free(cache);
    cache->explainer = explainer;
    cache->serial = serial;
}

static bool answer_frame(struct ptop_answer_cache *cache, struct ptop_explainer *explainer,
                         struct ptop_answer *out, struct ptop_error *err) {
    out->typical = *ptop_explainer_typical(explainer);
    out->calls = ptop_explain(explainer, out->subject.frame_id);
    const struct ptop_result *result = out->typical.result;
    const ptop_frame_row row = ptop_frames_find(&result->scope.frames, out->subject.frame_id);
    struct ptop_stretch stretch;
    if (row.i == PTOP_NO_ROW || !ptop_frame_stretch(result->profile, &result->scope, row, &stretch))
        return true;
    TRY(cache->has_typical_frame ||
        ptop_time_use_add_up(result->profile, ptop_explainer_typical_stretches(explainer),
                             &cache->typical_frame, err));
    cache->has_typical_frame = true;
    return compare(&(struct ptop_stretches){&stretch, .len = 1, .scale = 1}, &cache->typical_frame,
                   out, err);
}

static bool choose_stretches(const struct ptop_result *result, const struct ptop_subject *subject,
                             struct ptop_stretches *own, struct ptop_stretches *others,
                             struct ptop_error *err) {
    if (subject->kind == PTOP_SUBJECT_SPAN)
        return PTOP_PUSH(own, err, (struct ptop_stretch){subject->thread, subject->time}) &&
               ptop_typical_spans(result->profile, subject, others, err);
    return ptop_range_and_rest(result->profile, &result->scope, subject->time, own, others, err);
}

static bool answer_stretch(struct ptop_explainer *explainer, const struct ptop_query *query,
                           struct ptop_answer *out, struct ptop_error *err) {
    const struct ptop_result *result = ptop_explainer_typical(explainer)->result;
    struct ptop_stretches own = {.scale = 1}, others = {0};
    struct ptop_time_use typical = {0};
    bool ok = choose_stretches(result, &out->subject, &own, &others, err) &&
              ptop_explain_stretches(explainer, query, &own, &others, &out->calls, err);
    double length = 0;
    for (uint32_t i = 0; i < others.len; i++)
        length += (double)ptop_range_length(others.at[i].time) * others.scale;
    out->calls.duration = ptop_range_length(out->subject.time);
    out->typical = (struct ptop_typical_frame){
        result, out->subject.kind == PTOP_SUBJECT_SPAN ? others.len : others.len > 0,
        .duration = out->subject.kind == PTOP_SUBJECT_SPAN ? (int64_t)fmin(length, 0x1p62)
                                                           : out->calls.duration};
    ok = ok && ptop_time_use_add_up(result->profile, &others, &typical, err) &&
         compare(&own, &typical, out, err);
    ptop_time_use_free(&typical);
    free(own.at);
    free(others.at);
    return ok;
}

static bool is_same_subject(const struct ptop_subject *a, const struct ptop_subject *b) {
    return a->kind == b->kind && a->frame_id == b->frame_id && a->thread.i == b->thread.i &&
           a->name.i == b->name.i && a->time.start == b->time.start && a->time.end == b->time.end;
}

bool ptop_answer(struct ptop_answer_cache *cache, struct ptop_explainer *explainer,
                 const struct ptop_query *query, const struct ptop_subject *subject,
                 struct ptop_answer *out, struct ptop_error *err) {
    struct ptop_query reach = *query;
    if (subject->kind == PTOP_SUBJECT_SPAN)
        reach.threads = (struct ptop_text_list){0};
    TRY(ptop_explainer_run(explainer, &reach, err));
    follow(cache, explainer);
    if (is_same_subject(&cache->last.subject, subject)) {
        *out = cache->last;
        return true;
    }
    cache->last.subject.kind = PTOP_NO_SUBJECT;
    *out = (struct ptop_answer){.subject = *subject};
    TRY(subject->kind == PTOP_SUBJECT_FRAME ? answer_frame(cache, explainer, out, err)
                                            : answer_stretch(explainer, &reach, out, err));
    cache->last = *out;
    return true;
}

bool ptop_frame_verdict(struct ptop_answer_cache *cache, struct ptop_explainer *explainer,
                        uint64_t frame_id, struct ptop_frame_verdict *out, struct ptop_error *err) {
    const struct ptop_typical_frame *typical = ptop_explainer_typical(explainer);
    const struct ptop_frames *frames = &typical->result->scope.frames;
    const ptop_frame_row row = ptop_frames_find(frames, frame_id);
    *out = (struct ptop_frame_verdict){0};
    if (row.i == PTOP_NO_ROW || !ptop_is_slow(frames->at[row.i].duration, typical))
        return true;
    follow(cache, explainer);
    cache->last.subject.kind = PTOP_NO_SUBJECT;
    struct ptop_answer answer = {.subject = {PTOP_SUBJECT_FRAME, .frame_id = frame_id}};
    TRY(answer_frame(cache, explainer, &answer, err));
    out->cause = ptop_main_cause_of(explainer, &answer.calls);
    out->reason = answer.reasons[0];
    out->time = answer.reasons[out->reason.use >= PTOP_TIME_USES].weight;
    /* A call says more than "running", and than a wait of no known kind while another thread
     * worked. */
    const enum ptop_use vague = out->cause.is_elsewhere ? PTOP_USE_OFF_CPU : PTOP_USE_RUNNING;
    out->shows_reason = out->reason.is_notable && !(out->cause.call.i && out->reason.use == vague);
    return true;
}
