#include "record/top/process_table.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "record/collector/system.h"

struct ptop_live_process *ptop_process_with_pid(const struct ptop_process_table *table,
                                                int32_t pid) {
    const uint32_t row = ptop_map_get(&table->row_of_pid, (uint32_t)pid);
    return row ? &table->rows.at[row - 1] : NULL;
}

struct ptop_live_process *ptop_process_with_id(const struct ptop_process_table *table,
                                               struct ptop_process_id id) {
    struct ptop_live_process *process = ptop_process_with_pid(table, id.pid);
    return process && process->id.start_ticks == id.start_ticks ? process : NULL;
}

bool ptop_process_still_runs(struct ptop_process_id id) {
    struct ptop_task_stat stat;
    return ptop_task_stat_read(id.pid, 0, &stat) && stat.start_ticks == id.start_ticks &&
           !ptop_process_has_ended(id.pid);
}

static bool name_user(struct ptop_process_table *table, struct ptop_live_process *process,
                      struct ptop_error *err) {
    uint32_t *known = ptop_map_slot(&table->user_of_uid, process->uid, err);
    TRY(known);
    if (*known == 0) {
        const struct passwd *entry = getpwuid(process->uid);
        char number[16];
        snprintf(number, sizeof number, "%u", process->uid);
        TRY(PTOP_RESERVE(&table->users, (size_t)table->users.len + 1, err));
        char *name = ptop_text_copy(ptop_text_of(entry ? entry->pw_name : number), err);
        TRY(name);
        table->users.at[table->users.len++] = name;
        *known = table->users.len;
    }
    process->user = table->users.at[*known - 1];
    return true;
}

/* A server may have written a title of several words over its first, slashes and all. */
static uint32_t folder_bytes_of(const char *first_word) {
    const char *slash = memrchr(first_word, '/', strcspn(first_word, " "));
    return slash && slash[1] ? (uint32_t)(slash + 1 - first_word) : 0;
}

static bool read_command(struct ptop_live_process *process, struct ptop_error *err) {
    char path[32], words[PTOP_LONGEST_COMMAND + 1];
    snprintf(path, sizeof path, "/proc/%d/cmdline", process->id.pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = file < 0 ? 0 : read(file, words, PTOP_LONGEST_COMMAND);
    ptop_close(&file);
    size_t len = (size_t)PTOP_MAX(got, 0);
    while (len > 0 && words[len - 1] == '\0')
        len--;
    words[len] = '\0';
    const uint32_t folder_bytes = folder_bytes_of(words);
    for (size_t i = 0; i < len; i++)
        if (words[i] == '\0')
            words[i] = ' ';
    if (len == 0)
        snprintf(words, sizeof words, "[%.*s]", (int)sizeof process->stat.name, process->stat.name);
    char *command = ptop_text_copy(ptop_text_of(words), err);
    TRY(command);
    free(process->command);
    process->command = command;
    process->folder_bytes = folder_bytes;
    return true;
}

/* The kernel guards a process's exe link with the same check as its maps and its perf events. */
static enum ptop_barrier barrier_of(const struct ptop_live_process *process) {
    char path[32], target[1];
    snprintf(path, sizeof path, "/proc/%d/exe", process->id.pid);
    if (process->stat.is_kernel_thread)
        return PTOP_BARRIER_KERNEL_THREAD;
    if (process->stat.state == 'Z' && process->stat.threads <= 1)
        return PTOP_BARRIER_ZOMBIE;
    if (process->id.pid == getpid())
        return PTOP_BARRIER_SELF;
    if (readlink(path, target, sizeof target) >= 0 || errno != EACCES)
        return PTOP_BARRIER_NONE;
    return process->uid == geteuid() ? PTOP_BARRIER_PROTECTED : PTOP_BARRIER_OTHER_USER;
}

static bool read_details(struct ptop_process_table *table, struct ptop_live_process *process,
                         struct ptop_error *err) {
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d", process->id.pid);
    if (stat(path, &status) == 0)
        process->uid = status.st_uid;
    process->barrier = barrier_of(process);
    return name_user(table, process, err) && read_command(process, err);
}

/* A process can change its user or title in less than a tick, so each gets its turn as well. */
static bool may_have_changed(const struct ptop_live_process *before,
                             const struct ptop_live_process *process, int64_t now) {
    enum { TURNS = 8 };
    return ptop_process_time(before) != ptop_process_time(process) ||
           before->stat.state != process->stat.state ||
           before->stat.stack_start != process->stat.stack_start ||
           memcmp(before->stat.name, process->stat.name, sizeof before->stat.name) != 0 ||
           (now / PTOP_NS_PER_S + process->id.pid) % TURNS == 0;
}

/* Takes over the command of the process's previous row. */
static bool add_process(struct ptop_process_table *table, int32_t pid, int64_t now,
                        struct ptop_process_rows *rows, struct ptop_error *err) {
    struct ptop_task_stat stat;
    if (!ptop_task_stat_read(pid, 0, &stat))
        return true;
    const struct ptop_process_id id = {pid, stat.start_ticks};
    struct ptop_live_process *before = ptop_process_with_id(table, id);
    TRY(PTOP_PUSH(rows, err, (struct ptop_live_process){id, stat, .is_new = !before}));
    struct ptop_live_process *process = &rows->at[rows->len - 1];
    const int64_t used = ptop_process_time(process) - (before ? ptop_process_time(before) : 0);
    /* Time comes in ticks, so a short interval could show more than the threads can use. */
    if (table->updated_at != 0 && used > 0 && now > table->updated_at)
        process->cpu = (double)used / (double)(now - table->updated_at);
    if (stat.threads == 1 && (!before || before->stat.threads == 1))
        process->cpu = PTOP_MIN(process->cpu, 1);
    if (!before)
        return read_details(table, process, err);
    process->uid = before->uid;
    process->user = before->user;
    process->command = before->command;
    process->folder_bytes = before->folder_bytes;
    process->is_folded = before->is_folded;
    process->barrier = before->barrier < PTOP_BARRIER_NO_PERF ? before->barrier : PTOP_BARRIER_NONE;
    before->command = NULL;
    return !may_have_changed(before, process, now) || read_details(table, process, err);
}

static void free_rows(struct ptop_process_table *table) {
    for (uint32_t i = 0; i < table->rows.len; i++)
        free(table->rows.at[i].command);
    free(table->rows.at);
    ptop_map_free(&table->row_of_pid);
}

bool ptop_process_table_update(struct ptop_process_table *table, struct ptop_error *err) {
    struct ptop_pids pids = {0};
    struct ptop_process_rows rows = {0};
    const int64_t now = ptop_now();
    bool ok = ptop_proc_list_numbers("/proc", &pids, err) && PTOP_RESERVE(&rows, pids.len, err);
    for (uint32_t i = 0; ok && i < pids.len; i++)
        ok = add_process(table, pids.at[i], now, &rows, err);
    free(pids.at);
    free_rows(table);
    table->rows = rows;
    table->row_of_pid = (struct ptop_map){0};
    table->updated_at = now;
    TRY(ok);
    for (uint32_t i = 0; i < rows.len; i++) {
        uint32_t *row = ptop_map_slot(&table->row_of_pid, (uint32_t)rows.at[i].id.pid, err);
        TRY(row);
        *row = i + 1;
    }
    return true;
}

void ptop_process_table_free(struct ptop_process_table *table) {
    free_rows(table);
    for (uint32_t i = 0; i < table->users.len; i++)
        free(table->users.at[i]);
    free(table->users.at);
    ptop_map_free(&table->user_of_uid);
}
