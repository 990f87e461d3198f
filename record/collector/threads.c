#include "record/collector/threads.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"

struct ptop_known_thread {
    int64_t started, ended, named_at;
    ptop_string_id name;
    uint32_t earlier; /* one more than the index of the previous thread with its ids, or 0 */
    uint32_t process;
    uint32_t started_by; /* a bit for each sampler that has reported its start */
    ptop_thread_id row;  /* PTOP_NO_ROW until it is listed */
};

struct ptop_known_process {
    ptop_string_id name;
    uint32_t last_listed; /* a row + 1, or 0 */
    bool has_main_thread;
};

/* NULL if no thread has had these ids. */
static struct ptop_known_thread *find(const struct ptop_thread_table *table,
                                      const struct ptop_task *task, int64_t time) {
    const uint32_t latest = ptop_map_get(&table->latest_thread, ptop_thread_key(task));
    struct ptop_known_thread *thread = latest ? &table->threads.at[latest - 1] : NULL;
    while (thread && thread->earlier && time < thread->started)
        thread = &table->threads.at[thread->earlier - 1];
    return thread;
}

static bool intern_number(struct ptop_profile *profile, int32_t number, ptop_string_id *out,
                          struct ptop_error *err) {
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    return ptop_intern_string(profile, ptop_text_of(digits), out, err);
}

/* A second main thread with one pid is that of another process. */
static bool join_process(struct ptop_thread_table *table, const struct ptop_task *task,
                         int64_t time, uint32_t *out, struct ptop_error *err) {
    const bool is_main = task->pid == task->tid;
    uint32_t *latest = ptop_map_slot(&table->latest_process, ptop_process_key(task), err);
    TRY(latest);
    if (*latest == 0 || (is_main && table->processes.at[*latest - 1].has_main_thread)) {
        struct ptop_process process = {.life = {time, INT64_MAX}};
        TRY(intern_number(table->profile, task->pid, &process.pid, err) &&
            ptop_set_process(table->profile, (ptop_process_id){table->processes.len}, process,
                             err) &&
            PTOP_PUSH(&table->processes, err, (struct ptop_known_process){0}));
        *latest = table->processes.len;
    }
    *out = *latest - 1;
    table->processes.at[*out].has_main_thread |= is_main;
    return true;
}

static struct ptop_known_thread *add(struct ptop_thread_table *table, const struct ptop_task *task,
                                     int64_t time, struct ptop_error *err) {
    struct ptop_known_thread thread = {time, INT64_MAX, INT64_MIN, .row = {PTOP_NO_ROW}};
    uint32_t *latest = ptop_map_slot(&table->latest_thread, ptop_thread_key(task), err);
    if (!latest)
        return NULL;
    thread.earlier = *latest;
    if (!join_process(table, task, time, &thread.process, err) ||
        !PTOP_PUSH(&table->threads, err, thread))
        return NULL;
    *latest = table->threads.len;
    return &table->threads.at[*latest - 1];
}

static bool add_row(struct ptop_thread_table *table, uint32_t number, int32_t pid,
                    ptop_string_id name, ptop_thread_id *out, struct ptop_error *err) {
    struct ptop_profile *profile = table->profile;
    struct ptop_known_process *process = &table->processes.at[number];
    TRY(PTOP_PUSH(&table->listed, err,
                  (struct ptop_listed_thread){.previous = process->last_listed}));
    TRY(ptop_add_thread(profile, out, err));
    process->last_listed = out->i + 1;
    struct ptop_thread *thread = &profile->threads.at[out->i];
    thread->name = name;
    thread->process_name = process->name;
    thread->process_plus_one = number + 1;
    return intern_number(profile, pid, &thread->pid, err);
}

static bool list(struct ptop_thread_table *table, struct ptop_known_thread *known,
                 const struct ptop_task *task, struct ptop_error *err) {
    return known->row.i != PTOP_NO_ROW ||
           (add_row(table, known->process, task->pid, known->name, &known->row, err) &&
            intern_number(table->profile, task->tid, &table->profile->threads.at[known->row.i].tid,
                          err));
}

bool ptop_thread_table_add_group(struct ptop_thread_table *table, uint32_t process, int32_t pid,
                                 const char *name, ptop_thread_id *out, struct ptop_error *err) {
    ptop_string_id interned;
    return ptop_intern_string(table->profile, ptop_text_of(name), &interned, err) &&
           add_row(table, process, pid, interned, out, err);
}

bool ptop_thread_table_number(struct ptop_thread_table *table, const struct ptop_task *task,
                              int64_t time, struct ptop_thread_numbers *out,
                              struct ptop_error *err) {
    const struct ptop_known_thread *known = find(table, task, time);
    TRY(known || (known = add(table, task, time, err)));
    *out = (struct ptop_thread_numbers){(uint32_t)(known - table->threads.at), known->process};
    return true;
}

uint32_t ptop_thread_table_process(const struct ptop_thread_table *table,
                                   const struct ptop_task *task, int64_t time) {
    const struct ptop_known_thread *known = find(table, task, time);
    return known ? known->process : PTOP_NO_ROW;
}

bool ptop_thread_table_list(struct ptop_thread_table *table, const struct ptop_task *task,
                            int64_t time, ptop_thread_id *out, struct ptop_error *err) {
    struct ptop_known_thread *known = find(table, task, time);
    TRY((known || (known = add(table, task, time, err))) && list(table, known, task, err));
    *out = known->row;
    return true;
}

/* The name of a main thread is also that of its process. */
static bool set_name(struct ptop_thread_table *table, struct ptop_known_thread *known,
                     const struct ptop_task_event *event, struct ptop_error *err) {
    const struct ptop_thread_name *name = &event->name;
    struct ptop_thread *rows = table->profile->threads.at;
    if (name->may_be_stale ? known->name.i != 0 : event->time < known->named_at)
        return true;
    TRY(ptop_intern_string(table->profile,
                           (struct ptop_text){name->text, strnlen(name->text, sizeof name->text)},
                           &known->name, err));
    known->named_at = name->may_be_stale ? INT64_MIN : event->time;
    if (known->row.i != PTOP_NO_ROW)
        rows[known->row.i].name = known->name;
    if (event->task.pid != event->task.tid)
        return true;
    struct ptop_known_process *process = &table->processes.at[known->process];
    process->name = table->profile->processes.at[known->process].name = known->name;
    table->profile->processes.are_linked = false;
    for (uint32_t next = process->last_listed; next != 0;
         next = table->listed.at[next - 1].previous)
        rows[next - 1].process_name = known->name;
    return true;
}

bool ptop_thread_table_track(struct ptop_thread_table *table, const struct ptop_task_event *event,
                             uint32_t sampler, struct ptop_error *err) {
    const struct ptop_task *task = &event->task;
    const bool is_start = event->kind == PTOP_THREAD_START;
    const uint32_t bit = UINT32_C(1) << sampler;
    struct ptop_known_thread *known = find(table, task, is_start ? INT64_MAX : event->time);
    if (event->kind == PTOP_THREAD_END) {
        if (known)
            known->ended = event->time;
        return true;
    }
    const bool is_new = !known ||
                        (event->kind != PTOP_THREAD_NAME && known->ended <= event->time) ||
                        (is_start && (known->started_by & bit));
    TRY(!is_new || (known = add(table, task, event->time, err)));
    if (event->kind == PTOP_THREAD_NAME)
        return set_name(table, known, event, err);
    known->started_by |= bit;
    known->started = PTOP_MIN(known->started, event->time);
    if (event->kind == PTOP_THREAD_FOUND)
        return !event->is_wanted || list(table, known, task, err);
    /* A main thread is listed once it has done something, which leaves out the many forked
     * children that only exec or exit. */
    return task->pid == task->tid || list(table, known, task, err);
}

bool ptop_thread_table_rename(struct ptop_thread_table *table, const struct ptop_task *task,
                              int64_t time, struct ptop_text name, struct ptop_error *err) {
    struct ptop_known_thread *known = find(table, task, time);
    /* A forked child goes on in the thread that forked, but its name is the process's. */
    if (!known || task->pid == task->tid)
        return true;
    TRY(ptop_intern_string(table->profile, name, &known->name, err));
    known->named_at = INT64_MAX;
    if (known->row.i != PTOP_NO_ROW)
        table->profile->threads.at[known->row.i].name = known->name;
    return true;
}

void ptop_thread_table_free(struct ptop_thread_table *table) {
    free(table->listed.at);
    free(table->threads.at);
    free(table->processes.at);
    ptop_map_free(&table->latest_thread);
    ptop_map_free(&table->latest_process);
}
