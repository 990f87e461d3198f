#include "core/frames/slow_frame.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/progress.h"
#include "core/frames/frame_events.h"
#include "core/frames/frame_list.h"
#include "core/model/measures.h"
#include "core/query/weighted_stacks.h"

enum {

    SLOW_PERCENT = 125, /* of the typical duration */
    CAUSE_PERCENT = 10, /* of the excess */
    OWN_PERCENT = 50,   /* of the delay: with less on the frame's thread, others are weighed too */
    FEWEST_SAMPLES = 3, /* in a cause: single samples scatter over the leaves by chance */
};

struct tally {
    struct ptop_frame_weight total;
    struct ptop_frame_weight named; /* the part of it in causes further down */
    uint8_t cause_plus_one;         /* the cause that its self weight belongs to */
    bool is_touched;
};

struct ptop_explainer {
    struct ptop_analysis *analysis;
    struct ptop_typical_frame typical;
    struct ptop_stretches typical_stretches;

    /* What the rest was made from; it is worthless unless `valid`. */
    bool valid;
    struct ptop_range range;
    uint64_t result_serial;

    struct ptop_frame_events events;
    ptop_call_id *call_of_stack;
    struct ptop_map call_of_pair; /* in its place under a split by thread: by thread and stack */
    struct tally *tallies;        /* for each call */
    double *typical_weights[PTOP_REACH_COUNT]; /* likewise; the second only with several threads */
    enum ptop_frame_reach reach;               /* of the tallies */
    const double *baseline;                    /* the typical weights that the tallies get */
    double *other_weights;                     /* those of the last stretches that were explained */
    ptop_call_id *touched; /* the calls of the frames being weighed, with their callers */
    uint32_t touched_count;
    uint64_t weights_added;
};

bool ptop_explainer_new(const struct ptop_profile *profile, struct ptop_explainer **out,
                        struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    if (ptop_analysis_new(profile, PTOP_MERGE_BY_FUNCTION, &(*out)->analysis, err))
        return true;
    free(*out);
    *out = NULL;
    return false;
}

static void drop_tables(struct ptop_explainer *explainer) {
    ptop_frame_events_free(&explainer->events);
    free(explainer->call_of_stack);
    ptop_map_free(&explainer->call_of_pair);
    free(explainer->tallies);
    free(explainer->touched);
    free(explainer->other_weights);
    free(explainer->typical_stretches.at);
    for (size_t reach = 0; reach < PTOP_REACH_COUNT; reach++)
        free(explainer->typical_weights[reach]);
    *explainer = (struct ptop_explainer){.analysis = explainer->analysis,
                                         .typical.serial = explainer->typical.serial + 1};
}

void ptop_explainer_free(struct ptop_explainer *explainer) {
    if (!explainer)
        return;
    drop_tables(explainer);
    ptop_analysis_free(explainer->analysis);
    free(explainer);
}

/* Callers are listed before their callees, so one backward pass sums the totals. */
static void touch(struct ptop_explainer *explainer, ptop_call_id call) {
    const ptop_call_id *parent = explainer->typical.result->calls.parent;
    for (ptop_call_id at = call; at.i && !explainer->tallies[at.i].is_touched; at = parent[at.i])
        explainer->touched_count++;
    ptop_call_id *slot = explainer->touched + explainer->touched_count;
    for (ptop_call_id at = call; at.i && !explainer->tallies[at.i].is_touched; at = parent[at.i]) {
        explainer->tallies[at.i].is_touched = true;
        explainer->tallies[at.i].total.typical = explainer->baseline[at.i];
        *--slot = at;
    }
}

static ptop_call_id call_of(const struct ptop_explainer *explainer, ptop_thread_id thread,
                            ptop_stack_id stack) {
    if (explainer->call_of_stack)
        return explainer->call_of_stack[stack.i];
    return (ptop_call_id){ptop_map_get(&explainer->call_of_pair, ptop_pair(thread.i, stack.i))};
}

static void add_weight(void *context, ptop_thread_id thread, ptop_stack_id stack, double weight) {
    struct ptop_explainer *explainer = context;
    const ptop_call_id call = call_of(explainer, thread, stack);
    if (!call.i)
        return;
    touch(explainer, call);
    explainer->tallies[call.i].total.actual += weight;
    explainer->weights_added++;
}

static void sum_totals(struct ptop_explainer *explainer) {
    const ptop_call_id *parent = explainer->typical.result->calls.parent;
    for (uint32_t i = explainer->touched_count; i-- > 0;) {
        const ptop_call_id call = explainer->touched[i];
        explainer->tallies[parent[call.i].i].total.actual +=
            explainer->tallies[call.i].total.actual;
    }
}

static void clear_against(struct ptop_explainer *explainer, const double *baseline) {
    while (explainer->touched_count)
        explainer->tallies[explainer->touched[--explainer->touched_count].i] = (struct tally){0};
    explainer->tallies[0] = (struct tally){.total.typical = baseline[0]};
    explainer->weights_added = 0;
    explainer->baseline = baseline;
}

static void clear_tallies(struct ptop_explainer *explainer, enum ptop_frame_reach reach) {
    clear_against(explainer, explainer->typical_weights[reach]);
    explainer->reach = reach;
}

static bool note_typical_stretch(struct ptop_explainer *explainer, ptop_frame_row frame,
                                 struct ptop_error *err) {
    struct ptop_stretches *stretches = &explainer->typical_stretches;
    struct ptop_stretch stretch;
    const struct ptop_result *result = explainer->typical.result;
    TRY(!ptop_frame_stretch(result->profile, &result->scope, frame, &stretch) ||
        PTOP_PUSH(stretches, err, stretch));
    stretches->scale = 1.0 / PTOP_MAX(stretches->len, 1);
    return true;
}

/* The flight recorder keeps few frames of middling length. If it kept none, any but the slowest
 * tenth will do. */
static struct ptop_middle_ranks choose_ranks(const struct ptop_frame_list *list,
                                             const struct ptop_frames *frames) {
    struct ptop_middle_ranks ranks = ptop_middle_ranks(list->whole.count);
    uint64_t rank = 0, with_detail = 0, without = 0;
    for (uint32_t i = list->kept; i-- > 0 && rank < ranks.last;) {
        const struct ptop_frame_entry *entry = &list->entries.at[list->worst_first[i]];
        if (!entry->is_affected && ++rank >= ranks.first)
            ++*(frames->at[entry->row.i].lacks_detail ? &without : &with_detail);
    }
    ranks.step = without ? 1 : ranks.step;
    return with_detail ? ranks
                       : (struct ptop_middle_ranks){
                             .first = 1, .last = list->whole.count * 9 / 10, .step = 1};
}

/* A mean, unlike a median for each call, adds up, and sees calls that few samples hit. */
static bool average_middle_frames(struct ptop_explainer *explainer,
                                  const struct ptop_frame_list *list, enum ptop_frame_reach reach,
                                  struct ptop_error *err) {
    struct ptop_typical_frame *typical = &explainer->typical;
    TRY(PTOP_NEW(explainer->typical_weights[reach], typical->result->calls.len, err));
    clear_tallies(explainer, reach);
    typical->frame_count = 0;
    const struct ptop_frames *frames = &typical->result->scope.frames;
    const struct ptop_middle_ranks ranks = choose_ranks(list, frames);
    const uint64_t first = ranks.first, last = ranks.last;
    int64_t durations = 0;
    uint64_t rank = 0;
    for (uint32_t i = list->kept; i-- > 0 && rank < last;) {
        const struct ptop_frame_entry *entry = &list->entries.at[list->worst_first[i]];
        if (entry->is_affected || ++rank < first || frames->at[entry->row.i].lacks_detail)
            continue;
        TRY(ptop_progress_check("finding the typical frame", rank - first, last - first + 1, err));
        const ptop_frame_row frame = ptop_frames_find(frames, entry->id);
        ptop_frame_events_weigh(&explainer->events, frame, reach, add_weight, explainer);
        TRY(reach != PTOP_OWN_THREAD || (rank - first) % ranks.step != 0 ||
            note_typical_stretch(explainer, frame, err));
        durations = ptop_time_add(durations, entry->duration);
        typical->frame_count++;
    }
    if (typical->frame_count == 0)
        return true;
    typical->duration = durations / typical->frame_count;
    sum_totals(explainer);
    for (uint32_t call = 0; call < typical->result->calls.len; call++)
        explainer->typical_weights[reach][call] =
            explainer->tallies[call].total.actual / typical->frame_count;
    return true;
}

static bool find_typical(struct ptop_explainer *explainer, const struct ptop_query *query,
                         struct ptop_error *err) {
    const struct ptop_result *result = explainer->typical.result;
    struct ptop_scope in_range = result->scope;
    in_range.query_range = ptop_query_range(result->profile, query);
    struct ptop_frame_list list;
    const bool ok = ptop_frame_list_build(&in_range, &result->completeness, &list, err) &&
                    average_middle_frames(explainer, &list, PTOP_OWN_THREAD, err) &&
                    (explainer->events.entries.len < 2 ||
                     average_middle_frames(explainer, &list, PTOP_OTHER_THREADS_TOO, err));
    ptop_frame_list_free(&list);
    return ok;
}

static bool index_leaves(struct ptop_explainer *explainer, const struct ptop_result *result,
                         struct ptop_error *err) {
    const struct ptop_weighted_stacks *weighted = result->weighted;
    TRY(weighted->is_by_thread ||
        PTOP_NEW(explainer->call_of_stack, result->profile->stacks.len, err));
    for (uint32_t leaf = 0; leaf < weighted->leaves.len; leaf++) {
        const ptop_stack_id stack = weighted->leaves.at[leaf].stack;
        const ptop_thread_id thread =
            ptop_weighted_stacks_thread(weighted, weighted->base.node_of_leaf[leaf]);
        uint32_t *call = weighted->is_by_thread ? ptop_map_slot(&explainer->call_of_pair,
                                                                ptop_pair(thread.i, stack.i), err)
                                                : &explainer->call_of_stack[stack.i].i;
        TRY(call);
        *call = result->calls.of_leaf[leaf].i;
    }
    return true;
}

static bool build_tables(struct ptop_explainer *explainer, const struct ptop_query *query,
                         struct ptop_error *err) {
    const struct ptop_result *result = ptop_analysis_result(explainer->analysis);
    explainer->typical.result = result;
    TRY(index_leaves(explainer, result, err) &&
        PTOP_NEW(explainer->tallies, result->calls.len, err) &&
        PTOP_NEW(explainer->touched, result->calls.len, err));
    TRY(ptop_frame_events_build(result->profile, &result->scope, query, &explainer->events, err));
    return find_typical(explainer, query, err);
}

bool ptop_explainer_run(struct ptop_explainer *explainer, const struct ptop_query *query,
                        struct ptop_error *err) {
    struct ptop_query every_frame = *query;
    every_frame.frame_id = 0;
    every_frame.has_range = every_frame.invert = false;
    every_frame.range = (struct ptop_range){0};
    every_frame.last = 0;
    TRY(ptop_analysis_run(explainer->analysis, &every_frame, err));
    const struct ptop_result *result = ptop_analysis_result(explainer->analysis);
    const struct ptop_range range = ptop_query_range(result->profile, query);
    if (explainer->valid && explainer->result_serial == result->serial &&
        explainer->range.start == range.start && explainer->range.end == range.end)
        return true;
    drop_tables(explainer);
    TRY(build_tables(explainer, query, err));
    explainer->result_serial = result->serial;
    explainer->range = range;
    explainer->valid = true;
    return true;
}

const struct ptop_typical_frame *ptop_explainer_typical(const struct ptop_explainer *explainer) {
    return &explainer->typical;
}

const struct ptop_stretches *
ptop_explainer_typical_stretches(const struct ptop_explainer *explainer) {
    return &explainer->typical_stretches;
}

bool ptop_is_slow(int64_t duration, const struct ptop_typical_frame *typical) {
    return (double)duration >= (double)typical->duration * SLOW_PERCENT / 100;
}

/* The excess of the whole frame or, where other paths got faster, of the call that has most. */
static double largest_excess(const struct ptop_explainer *explainer) {
    double largest = ptop_excess(explainer->tallies[0].total);
    for (uint32_t i = 0; i < explainer->touched_count; i++)
        largest = fmax(largest, ptop_excess(explainer->tallies[explainer->touched[i].i].total));
    return largest;
}

static double weight_of_fewest_samples(const struct ptop_explainer *explainer) {
    if (explainer->typical.result->scope.measure.kind == PTOP_SPANS || !explainer->weights_added)
        return 0;
    return FEWEST_SAMPLES * explainer->tallies[0].total.actual / (double)explainer->weights_added;
}

static double least_cause(const struct ptop_explainer *explainer) {
    const double largest = largest_excess(explainer);
    return fmax(largest * CAUSE_PERCENT / 100, fmin(largest, weight_of_fewest_samples(explainer)));
}

static struct ptop_frame_weight without(struct ptop_frame_weight a, struct ptop_frame_weight b) {
    return (struct ptop_frame_weight){a.actual - b.actual, a.typical - b.typical};
}

static void insert_cause(struct ptop_explanation *out, struct ptop_cause cause) {
    uint32_t at = out->cause_count;
    out->cause_count += at < PTOP_MOST_CAUSES;
    for (; at > 0 && ptop_excess(out->causes[at - 1].weight) < ptop_excess(cause.weight); at--)
        if (at < PTOP_MOST_CAUSES)
            out->causes[at] = out->causes[at - 1];
    if (at < PTOP_MOST_CAUSES)
        out->causes[at] = cause;
}

/* From the leaves up, so excess that is spread thin gathers at the caller that it shares. */
static void name_causes(struct ptop_explainer *explainer, struct ptop_explanation *out) {
    const ptop_call_id *parent = explainer->typical.result->calls.parent;
    const double least = least_cause(explainer);
    for (uint32_t i = explainer->touched_count; least > 0 && i-- > 0;) {
        const ptop_call_id call = explainer->touched[i];
        struct tally *tally = &explainer->tallies[call.i];
        const struct ptop_frame_weight unnamed = without(tally->total, tally->named);
        if (ptop_excess(unnamed) >= least) {
            insert_cause(out, (struct ptop_cause){.call = call, .weight = unnamed});
            tally->named = tally->total;
        }
        struct ptop_frame_weight *above = &explainer->tallies[parent[call.i].i].named;
        above->actual += tally->named.actual;
        above->typical += tally->named.typical;
    }
}

/* The events of a thread come together, so one running sum for each cause is enough. */
struct thread_search {
    const struct ptop_explainer *explainer;
    struct ptop_explanation *out;
    ptop_thread_id thread;
    double sum[PTOP_MOST_CAUSES], most[PTOP_MOST_CAUSES];
};

static void end_thread(struct thread_search *search) {
    for (uint32_t i = 0; i < search->out->cause_count; i++) {
        if (fabs(search->sum[i]) > search->most[i]) {
            search->most[i] = fabs(search->sum[i]);
            search->out->causes[i].thread = search->thread;
        }
        search->sum[i] = 0;
    }
}

static void add_to_cause(void *context, ptop_thread_id thread, ptop_stack_id stack, double weight) {
    struct thread_search *search = context;
    if (thread.i != search->thread.i)
        end_thread(search);
    search->thread = thread;
    const ptop_call_id call = call_of(search->explainer, thread, stack);
    const uint8_t cause_plus_one = search->explainer->tallies[call.i].cause_plus_one;
    if (cause_plus_one)
        search->sum[cause_plus_one - 1] += weight;
}

static void find_threads(struct ptop_explainer *explainer, ptop_frame_row frame,
                         struct ptop_explanation *out) {
    const struct ptop_result *result = explainer->typical.result;
    for (uint32_t i = 0; i < out->cause_count; i++)
        explainer->tallies[out->causes[i].call.i].cause_plus_one = (uint8_t)(i + 1);
    for (uint32_t i = 0; i < explainer->touched_count; i++) {
        const ptop_call_id call = explainer->touched[i];
        struct tally *tally = &explainer->tallies[call.i];
        if (!tally->cause_plus_one)
            tally->cause_plus_one =
                explainer->tallies[result->calls.parent[call.i].i].cause_plus_one;
    }
    struct thread_search search = {.explainer = explainer, .out = out};
    ptop_frame_events_weigh(&explainer->events, frame, explainer->reach, add_to_cause, &search);
    end_thread(&search);
    const ptop_thread_id own =
        ptop_scope_frame_thread(&result->scope, &result->scope.frames.at[frame.i]);
    const bool may_differ = own.i != PTOP_NO_ROW || explainer->events.entries.len > 1;
    for (uint32_t i = 0; i < out->cause_count; i++)
        out->causes[i].is_elsewhere =
            may_differ && search.most[i] > 0 && out->causes[i].thread.i != own.i;
}

static void weigh_frame(struct ptop_explainer *explainer, ptop_frame_row frame,
                        enum ptop_frame_reach reach) {
    clear_tallies(explainer, reach);
    ptop_frame_events_weigh(&explainer->events, frame, reach, add_weight, explainer);
    sum_totals(explainer);
}

/* Otherwise the frame's thread waited, in a way that the measure does not see. */
static bool accounts_for_delay(const struct ptop_explainer *explainer, ptop_frame_row frame) {
    const struct ptop_scope *scope = &explainer->typical.result->scope;
    const double scale = ptop_nanoseconds_per_weight(&scope->measure);
    const double delay =
        (double)scope->frames.at[frame.i].duration - (double)explainer->typical.duration;
    const double excess = largest_excess(explainer);
    return delay <= 0 || (scale > 0 ? excess * scale >= delay * OWN_PERCENT / 100 : excess > 0);
}

static void add_up_rest(const struct ptop_explainer *explainer, struct ptop_explanation *out) {
    out->whole = out->rest = explainer->tallies[0].total;
    for (uint32_t i = 0; i < out->cause_count; i++)
        out->rest = without(out->rest, out->causes[i].weight);
}

static void weigh_stretches(struct ptop_explainer *explainer,
                            const struct ptop_stretches *stretches,
                            const struct ptop_event_filter *filter) {
    const struct ptop_result *result = explainer->typical.result;
    clear_against(explainer, explainer->other_weights);
    ptop_stretches_weigh(result->profile, stretches, result->scope.measure_id, filter, add_weight,
                         explainer);
    sum_totals(explainer);
}

bool ptop_explain_stretches(struct ptop_explainer *explainer, const struct ptop_query *query,
                            const struct ptop_stretches *own, const struct ptop_stretches *others,
                            struct ptop_explanation *out, struct ptop_error *err) {
    const struct ptop_result *result = explainer->typical.result;
    struct ptop_event_filter filter = {0};
    *out = (struct ptop_explanation){.only_thread = {PTOP_NO_ROW}};
    const bool ok =
        (explainer->other_weights || PTOP_NEW(explainer->other_weights, result->calls.len, err)) &&
        (!ptop_has_marker_filter(query) ||
         ptop_event_filter_build(result->profile, query, &filter, err));
    if (ok) {
        weigh_stretches(explainer, others, &filter);
        for (uint32_t call = 0; call < result->calls.len; call++)
            explainer->other_weights[call] = explainer->tallies[call].total.actual * others->scale;
        weigh_stretches(explainer, own, &filter);
        if (others->len)
            name_causes(explainer, out);
        add_up_rest(explainer, out);
    }
    ptop_event_filter_free(&filter);
    return ok;
}

struct ptop_explanation ptop_explain(struct ptop_explainer *explainer, uint64_t frame_id) {
    const struct ptop_scope *scope = &explainer->typical.result->scope;
    const struct ptop_frames *frames = &scope->frames;
    const ptop_frame_row frame = ptop_frames_find(frames, frame_id);
    struct ptop_explanation out = {.only_thread = {PTOP_NO_ROW}};
    clear_tallies(explainer, PTOP_OWN_THREAD);
    if (frame.i == PTOP_NO_ROW)
        return out;
    weigh_frame(explainer, frame, PTOP_OWN_THREAD);
    if (explainer->events.entries.len > 1 && !accounts_for_delay(explainer, frame))
        weigh_frame(explainer, frame, PTOP_OTHER_THREADS_TOO);
    else if (scope->threads.len > 1)
        out.only_thread = ptop_frame_events_thread(&explainer->events, frame);
    out.lacks_detail = frames->at[frame.i].lacks_detail;
    if (explainer->typical.frame_count && !out.lacks_detail)
        name_causes(explainer, &out);
    if (out.cause_count)
        find_threads(explainer, frame, &out);
    out.duration = frames->at[frame.i].duration;
    add_up_rest(explainer, &out);
    return out;
}

struct ptop_frame_weight ptop_explained_total(const struct ptop_explainer *explainer,
                                              ptop_call_id call) {
    return explainer->tallies[call.i].total;
}

struct ptop_cause ptop_main_cause_of(const struct ptop_explainer *explainer,
                                     const struct ptop_explanation *last_explained) {
    const double scale = ptop_nanoseconds_per_weight(&explainer->typical.result->scope.measure);
    const double delay = (double)last_explained->duration - (double)explainer->typical.duration;
    const double largest = largest_excess(explainer);
    if (!ptop_is_slow(last_explained->duration, &explainer->typical) ||
        largest < weight_of_fewest_samples(explainer) ||
        (scale > 0 && largest * scale < delay * CAUSE_PERCENT / 100))
        return (struct ptop_cause){0};
    return last_explained->causes[0];
}

bool ptop_call_chain_of(const struct ptop_calls *calls, ptop_call_id call,
                        struct ptop_call_chain *out, struct ptop_error *err) {
    uint32_t depth = 0;
    for (ptop_call_id at = call; at.i; at = calls->parent[at.i])
        depth++;
    TRY(PTOP_RESERVE(out, depth, err));
    out->len = depth;
    for (ptop_call_id at = call; at.i; at = calls->parent[at.i])
        out->at[--depth] = at;
    return true;
}
