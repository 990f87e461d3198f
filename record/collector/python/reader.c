#include "record/collector/python/reader.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/python/writer.h"
#include "importers/unwind/machine.h"
#include "record/collector/procfs.h"
#include "record/collector/python/exports.h"

enum {
    MOST_ROWS = 16384, /* of threads, or of processes; then all are forgotten */
    MOST_THREAD_STATES = 16384,
    READS_BETWEEN_NAMES = 32,
    REMEMBERED_STEPS = 128,
    FRESH_SAMPLE = 2 * PTOP_NS_PER_MS,
    /* A program may exec, or load Python, at any time. After a search, wait this many times what it
     * cost. A young process is about to load its libraries, so the first waits are shorter. */
    REST_FACTOR = 512,
    FIRST_REST_FACTOR = 16,
};

struct pacing {
    int64_t next, factor;
};

struct ptop_python_process {
    struct ptop_python python;
    bool is_hidden;
    struct pacing search;
};

struct ptop_python_thread {
    int32_t pid;
    uint64_t state; /* the address of its thread state, or 0 */
    uint64_t pthread;
    uint32_t reads;
    struct pacing search;
    struct ptop_block_list frame_blocks, code_blocks;
    /* The outermost steps of its last whole read, root first, as a hash each. */
    uint32_t known_len;
    uint32_t known[REMEMBERED_STEPS];
    /* Every read since that time has found these frames, each at the same instruction. */
    uint32_t place;
    int64_t in_place_since;
};

static void rest_after(struct pacing *pacing, int64_t cpu_time_before) {
    pacing->factor = PTOP_MIN(PTOP_MAX(2 * pacing->factor, FIRST_REST_FACTOR), REST_FACTOR);
    pacing->next =
        ptop_now() + pacing->factor * (ptop_clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_time_before);
}

static void search_process(struct ptop_python_process *process, int32_t pid) {
    if (ptop_now() < process->search.next)
        return;
    const int64_t before = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID);
    process->is_hidden = !ptop_find_python(pid, &process->python);
    rest_after(&process->search, before);
}

/* NULL without memory. */
static struct ptop_python_process *find_process(struct ptop_python_reader *reader, int32_t pid) {
    struct ptop_error ignored;
    if (reader->processes.len == MOST_ROWS || reader->threads.len == MOST_ROWS)
        ptop_python_reader_free(reader);
    uint32_t *row = ptop_map_slot(&reader->row_of_pid, (uint32_t)pid, &ignored);
    if (!row ||
        (!*row && !PTOP_PUSH(&reader->processes, &ignored, (struct ptop_python_process){0})))
        return NULL;
    *row = *row ? *row : reader->processes.len;
    struct ptop_python_process *process = &reader->processes.at[*row - 1];
    if (process->python.support != PTOP_KNOWN_PYTHON)
        search_process(process, pid);
    return process;
}

static struct ptop_python_thread *find_thread(struct ptop_python_reader *reader, int32_t pid,
                                              int32_t tid) {
    struct ptop_error ignored;
    uint32_t *row =
        ptop_map_slot(&reader->row_of_tid, ptop_pair((uint32_t)pid, (uint32_t)tid), &ignored);
    if (!row ||
        (!*row && !PTOP_PUSH(&reader->threads, &ignored, (struct ptop_python_thread){.pid = pid})))
        return NULL;
    *row = *row ? *row : reader->threads.len;
    return &reader->threads.at[*row - 1];
}

/* A pthread_t is the address of libc's own record of the thread, which holds its id. */
static bool is_thread(struct ptop_python_memory memory, uint64_t pthread, int32_t own_tid) {
    const uint16_t *offsets = PTOP_OWN_MACHINE->thread_id_offsets;
    return (int32_t)ptop_python_word(memory, pthread + offsets[0]) == own_tid ||
           (int32_t)ptop_python_word(memory, pthread + offsets[1]) == own_tid;
}

/* A thread has one state in each interpreter that it has entered. The newest that runs counts. */
static void search_thread(const struct ptop_python *python, struct ptop_python_thread *thread,
                          int32_t tid) {
    const struct ptop_python_offsets *at = &python->offsets;
    const struct ptop_python_memory memory = ptop_memory_of(tid);
    const int32_t own_tid = ptop_thread_own_id(tid);
    struct ptop_python_walk walk;
    uint32_t seen = 0;
    thread->state = 0;
    for (uint64_t interpreter =
             ptop_python_word(memory, python->runtime + (uint64_t)at->first_interpreter);
         interpreter && seen++ < MOST_THREAD_STATES;
         interpreter = ptop_python_word(memory, interpreter + (uint64_t)at->next_interpreter)) {
        for (uint64_t state = ptop_python_word(memory, interpreter + (uint64_t)at->first_thread);
             state && seen++ < MOST_THREAD_STATES;
             state = ptop_python_word(memory, state + (uint64_t)at->next_thread)) {
            thread->pthread = ptop_python_word(memory, state + (uint64_t)at->pthread);
            if (is_thread(memory, thread->pthread, own_tid) &&
                ptop_python_walk_start(&walk, python, memory, state)) {
                thread->state = state;
                return;
            }
        }
    }
}

/* Empty unless it reaches the root. Returns whether it also begins at the leaf. */
static bool take_steps(struct ptop_python_reader *reader, const struct ptop_python *python,
                       struct ptop_python_thread *thread, int32_t tid,
                       struct ptop_python_steps *out) {
    struct ptop_python_walk walk;
    bool is_whole = true;
    out->len = 0;
    TRY(thread->state);
    const struct ptop_python_memory memory =
        ptop_prefetch_memory(&reader->prefetch, tid, &thread->frame_blocks);
    /* A freed state may since have been given to another thread. */
    TRY(ptop_python_word(memory, thread->state + (uint64_t)python->offsets.pthread) ==
            thread->pthread &&
        ptop_python_walk_start(&walk, python, memory, thread->state));
    for (struct ptop_python_step step;
         (step = ptop_python_walk_next(&walk)).kind != PTOP_STEP_ROOT;) {
        if (step.kind <= PTOP_STEP_ENTRY && PTOP_PUSH(out, &(struct ptop_error){0}, step))
            continue;
        out->len = 0;
        is_whole = false;
        TRY(step.kind == PTOP_STEP_TORN);
    }
    return is_whole;
}

/* Fills reader->first, and returns whether that is whole. */
static bool take_first_steps(struct ptop_python_reader *reader, struct ptop_python_process *process,
                             struct ptop_python_thread *thread, int32_t tid) {
    const struct ptop_python *python = &process->python;
    const bool is_whole = take_steps(reader, python, thread, tid, &reader->first);
    if (reader->first.len != 0 || ptop_now() < thread->search.next)
        return is_whole;
    search_process(process, thread->pid);
    TRY(python->support == PTOP_KNOWN_PYTHON);
    const int64_t before = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID);
    search_thread(python, thread, tid);
    if (thread->state)
        thread->search = (struct pacing){0};
    else
        rest_after(&thread->search, before);
    return take_steps(reader, python, thread, tid, &reader->first);
}

static uint32_t hash_from_root(const struct ptop_python_steps *steps, uint32_t depth) {
    const struct ptop_python_step *step = &steps->at[steps->len - 1 - depth];
    const uint64_t place[] = {step->address, step->code};
    return ptop_hash_bytes(place, sizeof place);
}

/* Frames change while they are read, so only what two reads have in common is believed. A caller
 * must also have stayed at one instruction, or its callee may belong to another call. */
static uint32_t count_agreed(const struct ptop_python_steps *a, const struct ptop_python_steps *b) {
    uint32_t agreed = 0;
    while (agreed < a->len && agreed < b->len) {
        const struct ptop_python_step *one = &a->at[a->len - 1 - agreed],
                                      *other = &b->at[b->len - 1 - agreed];
        if (one->address != other->address || one->code != other->code)
            break;
        agreed++;
        if (one->instruction != other->instruction)
            break;
    }
    return agreed;
}

/* A thread that has gone to sleep would have its CPU time charged to where it sleeps. What it was
 * in both before and after the sample is all that is known. */
static uint32_t count_lasting(const struct ptop_python_thread *thread,
                              const struct ptop_python_steps *steps, uint32_t most) {
    uint32_t lasting = 0;
    while (lasting < PTOP_MIN(most, thread->known_len) &&
           thread->known[lasting] == hash_from_root(steps, lasting))
        lasting++;
    return lasting;
}

static bool is_running(int32_t pid, int32_t tid) {
    struct ptop_proc_line line;
    return !ptop_thread_read_line(pid, tid, "syscall", &line) || line.text[0] == 'r';
}

static uint32_t hash_steps(const struct ptop_python_steps *steps) {
    return ptop_hash_bytes(steps->at, steps->len * sizeof *steps->at);
}

/* How many of the steps, from the root, describe the moment that is asked for. */
static uint32_t count_sound(struct ptop_python_reader *reader, const struct ptop_python *python,
                            struct ptop_python_thread *thread, int32_t tid) {
    take_steps(reader, python, thread, tid, &reader->second);
    const uint32_t agreed = count_agreed(&reader->first, &reader->second);
    const bool has_moved =
        reader->second.len && hash_steps(&reader->first) != hash_steps(&reader->second);
    if (!has_moved && !is_running(thread->pid, tid))
        return count_lasting(thread, &reader->first, agreed);
    thread->known_len = PTOP_MIN(agreed, REMEMBERED_STEPS);
    for (uint32_t depth = 0; depth < thread->known_len; depth++)
        thread->known[depth] = hash_from_root(&reader->first, depth);
    return agreed;
}

/* Frames that are read late go with the sample's native calls only if the thread was at the same
 * place before the sample too. */
static bool goes_with_sample(struct ptop_python_thread *thread,
                             const struct ptop_python_steps *steps, int64_t sampled_at) {
    const int64_t now = ptop_now();
    const uint32_t place = hash_steps(steps);
    if (place != thread->place)
        thread->in_place_since = now;
    thread->place = place;
    return now - sampled_at < FRESH_SAMPLE || thread->in_place_since <= sampled_at;
}

const struct ptop_python_stack *ptop_python_read(struct ptop_python_reader *reader, int32_t pid,
                                                 int32_t tid, int64_t sampled_at) {
    struct ptop_python_process *process = find_process(reader, pid);
    if (!process || (process->python.support == PTOP_NO_PYTHON && !process->is_hidden))
        return NULL;
    struct ptop_python_thread *thread = find_thread(reader, pid, tid);
    if (!thread || (!reader->stack && !(reader->stack = malloc(PTOP_PYTHON_STACK_BYTES))))
        return NULL;
    struct ptop_python_writer writer = ptop_python_writer_start(&process->python, reader->stack);
    writer.stack->flags |= process->is_hidden ? PTOP_PYTHON_IS_HIDDEN : 0;
    if (process->python.support != PTOP_KNOWN_PYTHON)
        return writer.stack;

    const struct ptop_python_steps *steps = &reader->first;
    const bool is_whole = take_first_steps(reader, process, thread, tid);
    const bool stands_still = sampled_at == PTOP_THREAD_STANDS_STILL;
    const bool is_late =
        !stands_still && steps->len && !goes_with_sample(thread, steps, sampled_at);
    const uint32_t sound = stands_still || steps->len == 0
                               ? steps->len
                               : count_sound(reader, &process->python, thread, tid);
    if (!is_whole || sound < steps->len || is_late)
        writer.stack->flags |= PTOP_PYTHON_LACKS_LEAF;
    const struct ptop_python_memory memory =
        ptop_prefetch_memory(&reader->prefetch, tid, &thread->code_blocks);
    for (uint32_t i = steps->len - sound;
         i < steps->len && ptop_python_write_step(&writer, memory, &steps->at[i]);)
        i++;
    if (stands_still || thread->reads++ % READS_BETWEEN_NAMES == 0)
        ptop_python_write_thread_name(&writer, ptop_memory_of(tid));
    return writer.stack;
}

void ptop_python_reader_free(struct ptop_python_reader *reader) {
    free(reader->processes.at);
    free(reader->threads.at);
    ptop_map_free(&reader->row_of_pid);
    ptop_map_free(&reader->row_of_tid);
    free(reader->first.at);
    free(reader->second.at);
    free(reader->stack);
    *reader = (struct ptop_python_reader){0};
}
