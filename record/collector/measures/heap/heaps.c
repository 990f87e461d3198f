#include "record/collector/measures/heap/heaps.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/measures/heap/sequence.h"
#include "record/collector/samplers/preload/decode.h"

struct lane {
    uint32_t stream;
    int64_t time;
    PTOP_ARRAY(uint32_t) site_of_stack;
};

struct ptop_heap {
    uint32_t image;
    bool has_news; /* since the last sweep */
    PTOP_ARRAY(struct lane) lanes;
    struct ptop_sequence sequence;
    struct ptop_account account;
};

/* What one event is read with. */
struct reading {
    struct ptop_heaps *heaps;
    const struct ptop_task_event *event;
    struct ptop_heap *heap;
    struct lane *lane;
    struct ptop_error *err;
};

static bool declare(struct ptop_heaps *heaps, struct ptop_error *err) {
    const struct ptop_measure bytes = {.unit = PTOP_UNIT_BYTES, .method = PTOP_EXACT},
                              count = {.unit = PTOP_UNIT_COUNT, .method = PTOP_EXACT};
    struct ptop_heap_measures *measures = &heaps->measures;
    measures->totals->is_recorded = true;
    return ptop_intern_measure(measures->profile, "alloc-bytes", bytes, &measures->bytes, err) &&
           ptop_intern_measure(measures->profile, "alloc-count", count, &measures->count, err) &&
           ptop_intern_measure(measures->profile, "peak-bytes", bytes, &measures->peak, err) &&
           ptop_intern_measure(measures->profile, "leaked-bytes", bytes, &measures->leaked, err) &&
           ptop_intern_measure(measures->profile, "live-bytes", bytes, &measures->live, err) &&
           ptop_intern_measure(measures->profile, "temporary-count", count, &measures->temporary,
                               err);
}

bool ptop_heaps_open(struct ptop_heaps *heaps, const struct ptop_record_options *options,
                     struct ptop_error *err) {
    heaps->measures = (struct ptop_heap_measures){.profile = heaps->profile,
                                                  .totals = &heaps->bounds->outcome->heap};
    heaps->began_late = options->delay != 0;
    return !options->wants_allocations || declare(heaps, err);
}

static void free_heap(struct ptop_heap *heap) {
    for (uint32_t i = 0; i < heap->lanes.len; i++)
        free(heap->lanes.at[i].site_of_stack.at);
    free(heap->lanes.at);
    free(heap->sequence.window);
    ptop_account_free(&heap->account);
}

void ptop_heaps_free(struct ptop_heaps *heaps) {
    for (uint32_t i = 0; i < heaps->all.len; i++)
        free_heap(&heaps->all.at[i]);
    free(heaps->all.at);
    ptop_map_free(&heaps->row_of_image);
}

static bool add_heap(const struct reading *reading) {
    struct ptop_heaps *heaps = reading->heaps;
    struct ptop_profile *profile = heaps->profile;
    const struct ptop_heap heap = {
        .image = reading->event->task.image,
        .account = {.measures = &heaps->measures, .counter = profile->counters.len}};
    struct ptop_counter counter = {.unit = PTOP_UNIT_BYTES};
    ptop_thread_id main_thread;
    TRY(declare(heaps, reading->err));
    TRY(heaps->threads.list(heaps->threads.context, &reading->event->task, reading->event->time,
                            &main_thread, reading->err));
    counter.pid = profile->threads.at[main_thread.i].pid;
    return ptop_intern_string(profile, ptop_text_of("heap"), &counter.name, reading->err) &&
           ptop_intern_string(profile, ptop_text_of("Bytes allocated and not yet freed"),
                              &counter.description, reading->err) &&
           PTOP_PUSH(&profile->counters, reading->err, counter) &&
           PTOP_PUSH(&heaps->all, reading->err, heap);
}

static bool find_lane(struct reading *reading) {
    struct ptop_heaps *heaps = reading->heaps;
    uint32_t *row = ptop_map_slot(&heaps->row_of_image, reading->event->task.image, reading->err);
    TRY(row && (*row || add_heap(reading)));
    *row = *row ? *row : heaps->all.len;
    struct ptop_heap *heap = reading->heap = &heaps->all.at[*row - 1];
    uint32_t at = 0;
    while (at < heap->lanes.len && heap->lanes.at[at].stream != reading->event->data.stream)
        at++;
    TRY(at < heap->lanes.len || PTOP_PUSH(&heap->lanes, reading->err,
                                          (struct lane){.stream = reading->event->data.stream}));
    reading->lane = &heap->lanes.at[at];
    return true;
}

static bool pass_over(const struct reading *reading) {
    reading->heaps->damaged++;
    return true;
}

/* *out is the empty stack for a malformed record. */
static bool unwind(const struct reading *reading, const struct ptop_heap_stack *told,
                   ptop_stack_id *out) {
    const struct ptop_image image = ptop_image_of(&reading->event->task);
    const size_t bytes = told->record.size - sizeof *told;
    const struct ptop_record *copy = (const void *)(told + 1);
    const struct ptop_returns returns = {(const uint64_t *)(told + 1), bytes / sizeof(uint64_t)};
    const int64_t time = reading->lane->time;
    struct ptop_stack_sample sample;
    struct ptop_unwinder *unwinder = reading->heaps->unwinder;
    *out = (ptop_stack_id){0};
    if (told->record.kind == PTOP_HEAP_RETURNS)
        return ptop_unwind_returns(unwinder, image, time, returns, out, reading->err);
    return copy->size > bytes || !ptop_decode_sample(copy, &sample) ||
           ptop_unwind_caller(unwinder, image, time, &sample, out, reading->err);
}

static bool learn_stack(const struct reading *reading, const struct ptop_heap_stack *told) {
    if (told->record.size <= sizeof *told || told->id >= PTOP_HEAP_STACKS)
        return pass_over(reading);
    struct lane *lane = reading->lane;
    while (lane->site_of_stack.len <= told->id)
        TRY(PTOP_PUSH(&lane->site_of_stack, reading->err, PTOP_NO_ROW));
    ptop_stack_id stack;
    TRY(unwind(reading, told, &stack));
    if (stack.i == 0)
        return pass_over(reading);
    const struct ptop_thread_lister *threads = &reading->heaps->threads;
    struct ptop_task task = reading->event->task;
    ptop_thread_id thread;
    task.tid = told->tid;
    return threads->list(threads->context, &task, lane->time, &thread, reading->err) &&
           ptop_account_site(&reading->heap->account, thread, stack,
                             &lane->site_of_stack.at[told->id], reading->err);
}

static bool enter_event(const struct reading *reading, enum ptop_heap_record_kind kind,
                        const struct ptop_heap_event *event) {
    const struct lane *lane = reading->lane;
    struct ptop_heap_change change = {event->address, 0, lane->time,
                                      event->tag >> PTOP_HEAP_KIND_BITS, kind};
    if (kind == PTOP_HEAP_ALLOCATED) {
        change.bytes = ((const struct ptop_heap_allocation *)event)->bytes;
        change.subject = change.subject < lane->site_of_stack.len
                             ? lane->site_of_stack.at[change.subject]
                             : PTOP_NO_ROW;
    }
    if (!change.address || change.subject == PTOP_NO_ROW || change.bytes > PTOP_LARGEST_BLOCK)
        return pass_over(reading);
    return change.time >= reading->heaps->bounds->closing_time ||
           ptop_sequence_add(&reading->heap->sequence, event->order, &change,
                             &reading->heap->account, reading->err);
}

static bool enter_record(const struct reading *reading, const struct ptop_record *record) {
    const struct ptop_heap_time *clock = (const void *)record;
    const enum ptop_heap_record_kind kind = ptop_heap_kind(record);
    switch (kind) {
    case PTOP_HEAP_ALLOCATED:
    case PTOP_HEAP_FREED:
    case PTOP_HEAP_MOVING:
    case PTOP_HEAP_KEPT:
        return enter_event(reading, kind, (const void *)record);
    case PTOP_HEAP_RETURNS:
    case PTOP_HEAP_COPY:
        return learn_stack(reading, (const void *)record);
    case PTOP_HEAP_TIME:
        if (record->size != sizeof *clock || clock->time < 0)
            return pass_over(reading);
        reading->lane->time = clock->time;
        return ptop_sequence_advance(&reading->heap->sequence, &reading->heap->account,
                                     reading->err);
    default:
        return record->kind == PTOP_HEAP_PADDING || pass_over(reading);
    }
}

bool ptop_heaps_add(struct ptop_heaps *heaps, const struct ptop_task_event *event,
                    struct ptop_error *err) {
    struct reading reading = {heaps, event, .err = err};
    TRY(find_lane(&reading));
    reading.heap->has_news = true;
    for (uint32_t offset = 0, bytes; offset < event->data.size; offset += bytes) {
        const struct ptop_record *record = (const void *)((const char *)event->data.bytes + offset);
        bytes = ptop_heap_size(record);
        if (bytes == 0 || bytes % sizeof *record || bytes > event->data.size - offset)
            return pass_over(&reading);
        TRY(enter_record(&reading, record));
    }
    return true;
}

/* An idle heap gets no further event that would end its interval. */
bool ptop_heaps_sweep(struct ptop_heaps *heaps, struct ptop_error *err) {
    for (uint32_t i = 0; i < heaps->all.len; i++) {
        struct ptop_heap *heap = &heaps->all.at[i];
        TRY(ptop_sequence_sweep(&heap->sequence, &heap->account, err));
        TRY(heap->has_news || ptop_account_settle(&heap->account, err));
        heap->has_news = false;
    }
    return true;
}

bool ptop_heaps_end_image(struct ptop_heaps *heaps, uint32_t image, struct ptop_error *err) {
    const uint32_t row = ptop_map_get(&heaps->row_of_image, image);
    if (row == 0)
        return true;
    struct ptop_heap *heap = &heaps->all.at[row - 1];
    TRY(ptop_sequence_finish(&heap->sequence, &heap->account, err));
    TRY(ptop_account_close(&heap->account, err));
    uint32_t *moved =
        ptop_map_slot(&heaps->row_of_image, heaps->all.at[heaps->all.len - 1].image, err);
    TRY(moved);
    *moved = row;
    ptop_map_remove(&heaps->row_of_image, image);
    heaps->damaged += heap->sequence.damaged;
    free_heap(heap);
    *heap = heaps->all.at[--heaps->all.len];
    return true;
}

/* NULL when the figures are exact. */
static const char *find_doubt(const struct ptop_heaps *heaps) {
    const struct ptop_outcome *outcome = heaps->bounds->outcome;
    if (outcome->counts.lost_allocations != 0)
        return "some calls of malloc and free were lost";
    if (heaps->damaged != 0 || outcome->counts.damaged != 0)
        return "the program wrote over some of its records";
    if (outcome->ending.cause != PTOP_END_OF_PROGRAM || ptop_bounds_have_all_frames(heaps->bounds))
        return "the recording ended before the program did";
    if (outcome->ending.survivors != 0)
        return "some processes were still running";
    return heaps->began_late ? "the recording began after the program did" : NULL;
}

bool ptop_heaps_close(struct ptop_heaps *heaps, struct ptop_error *err) {
    while (heaps->all.len != 0)
        TRY(ptop_heaps_end_image(heaps, heaps->all.at[heaps->all.len - 1].image, err));
    struct ptop_outcome *outcome = heaps->bounds->outcome;
    outcome->counts.damaged += heaps->damaged;
    if (!outcome->heap.is_recorded)
        return true;
    const char *doubt = find_doubt(heaps);
    outcome->heap.is_unreliable = doubt != NULL;
    if (doubt)
        return ptop_add_warning(heaps->profile, err,
                                "leaked-bytes and peak-bytes are unreliable: %s", doubt);
    return outcome->heap.count != 0 ||
           ptop_add_warning(heaps->profile, err,
                            "no call of malloc was seen; an allocator that is linked into the "
                            "program cannot be recorded");
}
