#include "record/collector/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "core/base/array.h"
#include "record/collector/system.h"

/* Of /proc/PID/stat, numbered as in proc(5). */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT,
    FIELD_SESSION = 6,
    FIELD_FLAGS = 9,
    FIELD_MINOR_FAULTS,
    FIELD_MAJOR_FAULTS = 12,
    FIELD_USER_TIME = 14,
    FIELD_SYSTEM_TIME,
    FIELD_CHILDREN_USER_TIME,
    FIELD_CHILDREN_SYSTEM_TIME,
    FIELD_THREADS = 20,
    FIELD_START = 22,
    FIELD_ADDRESS_SPACE,
    FIELD_RESIDENT_PAGES,
    FIELD_STACK_START = 28,
    FIELD_PROCESSOR = 39,
    FIELD_EXIT_CODE = 52
};
enum { FLAG_KERNEL_THREAD = 1 << 21 };

/* Headers before Linux 5.3 lack it. It has this number on all processors. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* The first version of struct pidfd_info, which older headers lack. */
struct pidfd_answer {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};
#define ASK_PIDFD _IOWR(0xFF, 11, struct pidfd_answer)
enum { ANSWER_HAS_STATUS = 1 << 3 };

bool ptop_process_read(int32_t pid, const char *name, struct ptop_buffer *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    out->len = 0;
    return ptop_proc_is_ours() && ptop_proc_append(path, out, &(struct ptop_error){0}) &&
           out->len > 0;
}

static bool add_pid(struct ptop_text word, struct ptop_pids *out, struct ptop_error *err) {
    uint64_t pid;
    return !ptop_text_to_u64(word, &pid) || PTOP_PUSH(out, err, (int32_t)pid);
}

bool ptop_proc_list_numbers(const char *path, struct ptop_pids *out, struct ptop_error *err) {
    DIR *tasks = opendir(path);
    if (!tasks)
        return true;
    bool ok = true;
    for (const struct dirent *task; ok && (task = readdir(tasks));)
        ok = add_pid(ptop_text_of(task->d_name), out, err);
    closedir(tasks);
    return ok;
}

bool ptop_process_threads(int32_t pid, struct ptop_pids *out, struct ptop_error *err) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return ptop_proc_list_numbers(path, out, err);
}

bool ptop_thread_children(int32_t pid, int32_t tid, struct ptop_pids *out, struct ptop_error *err) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, tid);
    struct ptop_buffer list = {0};
    bool ok = ptop_proc_append(path, &list, err);
    for (struct ptop_text rest = ptop_buffer_text(&list), word;
         ok && ptop_text_split(&rest, ' ', &word);)
        ok = add_pid(word, out, err);
    ptop_buffer_free(&list);
    return ok;
}

bool ptop_process_children(int32_t pid, struct ptop_pids *out, struct ptop_error *err) {
    struct ptop_pids threads = {0};
    bool ok = !ptop_proc_is_ours() || ptop_process_threads(pid, &threads, err);
    for (uint32_t i = 0; ok && i < threads.len; i++)
        ok = ptop_thread_children(pid, threads.at[i], out, err);
    free(threads.at);
    return ok;
}

/* The last pid on the NSpid line is that of the innermost namespace. */
static bool parse_own_pid(const char *status, uint64_t *out) {
    const char *line = strstr(status, "\nNSpid:"), *end = line ? strchr(line + 1, '\n') : NULL;
    const char *tab = end ? memrchr(line, '\t', (size_t)(end - line)) : NULL;
    return tab && ptop_text_to_u64((struct ptop_text){tab + 1, (size_t)(end - tab - 1)}, out);
}

int32_t ptop_thread_own_id(int32_t tid) {
    struct ptop_buffer status = {0};
    uint64_t own_id;
    const bool is_known =
        ptop_process_read(tid, "status", &status) && parse_own_pid(status.at, &own_id);
    ptop_buffer_free(&status);
    return is_known ? (int32_t)own_id : tid;
}

bool ptop_process_is_foreign(int32_t pid) {
    return ptop_thread_own_id(pid) != pid;
}

int64_t ptop_process_status_number(int32_t pid, const char *label) {
    struct ptop_buffer status = {0};
    char line_start[32];
    const int len = snprintf(line_start, sizeof line_start, "\n%s", label);
    const char *line =
        ptop_process_read(pid, "status", &status) ? strstr(status.at, line_start) : NULL;
    const int64_t number = line ? strtoll(line + len, NULL, 10) : -1;
    ptop_buffer_free(&status);
    return number;
}

static bool add_own_pid(int32_t pid, struct ptop_buffer *status, struct ptop_map *out) {
    uint64_t own_pid;
    if (!ptop_process_read(pid, "status", status) || !parse_own_pid(status->at, &own_pid))
        return ptop_process_has_ended(pid);
    uint32_t *value = ptop_map_slot(out, own_pid, &(struct ptop_error){0});
    if (value)
        *value = 1;
    return value != NULL;
}

bool ptop_process_list_own_pids(struct ptop_map *out) {
    struct ptop_buffer status = {0};
    /* If /proc hides other users' processes (hidepid), it hides pid 1 too. */
    DIR *processes = ptop_process_read(1, "status", &status) ? opendir("/proc") : NULL;
    bool is_whole = processes != NULL;
    uint64_t pid;
    for (const struct dirent *entry; is_whole && (entry = readdir(processes));)
        if (ptop_text_to_u64(ptop_text_of(entry->d_name), &pid))
            is_whole = add_own_pid((int32_t)pid, &status, out);
    if (processes)
        closedir(processes);
    ptop_buffer_free(&status);
    return is_whole;
}

static int64_t time_of_ticks(uint64_t ticks) {
    const uint64_t tick = PTOP_NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    return (int64_t)(PTOP_MIN(ticks, INT64_MAX / 4 / tick) * tick);
}

bool ptop_task_stat_parse(struct ptop_text line, struct ptop_task_stat *out) {
    const char *opening = memchr(line.at, '(', line.len),
               *closing = memrchr(line.at, ')', line.len);
    TRY(opening && closing && opening < closing);
    *out = (struct ptop_task_stat){0};
    memcpy(out->name, opening + 1, PTOP_MIN((size_t)(closing - opening - 1), sizeof out->name));
    uint64_t numbers[FIELD_EXIT_CODE + 1] = {0};
    struct ptop_text rest = ptop_text_trim(
                         ptop_text_slice(line, (size_t)(closing + 1 - line.at), line.len)),
                     field;
    TRY(ptop_text_split(&rest, ' ', &field) && field.len == 1);
    out->state = field.at[0];
    int next = FIELD_PARENT;
    for (; next <= FIELD_EXIT_CODE && ptop_text_split(&rest, ' ', &field); next++)
        if (!ptop_text_to_u64(field, &numbers[next]))
            numbers[next] = 0;
    out->parent = (int32_t)numbers[FIELD_PARENT];
    out->session = (int32_t)numbers[FIELD_SESSION];
    out->threads = (uint32_t)numbers[FIELD_THREADS];
    out->processor = (uint32_t)numbers[FIELD_PROCESSOR];
    out->user_time = time_of_ticks(numbers[FIELD_USER_TIME]);
    out->system_time = time_of_ticks(numbers[FIELD_SYSTEM_TIME]);
    out->children_time =
        time_of_ticks(numbers[FIELD_CHILDREN_USER_TIME] + numbers[FIELD_CHILDREN_SYSTEM_TIME]);
    out->start_ticks = (int64_t)numbers[FIELD_START];
    out->address_space_bytes = numbers[FIELD_ADDRESS_SPACE];
    out->resident_bytes = numbers[FIELD_RESIDENT_PAGES] * (uint64_t)getpagesize();
    out->minor_faults = numbers[FIELD_MINOR_FAULTS];
    out->major_faults = numbers[FIELD_MAJOR_FAULTS];
    out->is_kernel_thread = (numbers[FIELD_FLAGS] & FLAG_KERNEL_THREAD) != 0;
    out->stack_start = numbers[FIELD_STACK_START];
    out->wait_status = (int)numbers[FIELD_EXIT_CODE];
    out->has_status = next > FIELD_EXIT_CODE;
    return next > FIELD_STACK_START;
}

bool ptop_task_stat_read(int32_t pid, int32_t tid, struct ptop_task_stat *out) {
    char path[64], line[1280];
    if (tid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", pid, tid);
    else
        snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = file < 0 ? -1 : read(file, line, sizeof line);
    ptop_close(&file);
    return got > 0 && ptop_task_stat_parse((struct ptop_text){line, (size_t)got}, out);
}

int64_t ptop_task_start_time(const struct ptop_task_stat *stat) {
    return time_of_ticks((uint64_t)stat->start_ticks) -
           (ptop_clock_read(CLOCK_BOOTTIME) - ptop_now());
}

/* /proc/PID/stat would sum the times of all threads. The result is zeroed if it is not known. */
static struct ptop_task_stat read_leader(int32_t pid) {
    struct ptop_task_stat leader;
    return ptop_proc_is_ours() && ptop_task_stat_read(pid, pid, &leader)
               ? leader
               : (struct ptop_task_stat){0};
}

bool ptop_thread_has_ended(int32_t pid, int32_t tid) {
    if (pid <= 0 || tid <= 0)
        return false;
    if (syscall(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH)
        return true;
    return pid == tid && read_leader(pid).state == 'Z';
}

bool ptop_process_has_ended(int32_t pid) {
    if (pid <= 0)
        return false;
    if (kill(pid, 0) != 0 && errno == ESRCH)
        return true;
    const struct ptop_task_stat leader = read_leader(pid);
    return leader.state == 'Z' && leader.threads == 1;
}

int ptop_process_open(int32_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool ptop_process_status(int32_t pid, int pidfd, int *status) {
    /* The exit status is in /proc until the parent has waited, and in the pidfd afterwards.
     * /proc shows 0 to a reader that may not trace the process. */
    const struct ptop_task_stat leader = read_leader(pid);
    if (leader.state == 'Z' && leader.has_status) {
        *status = leader.wait_status;
        return true;
    }
    struct pidfd_answer answer = {.mask = ANSWER_HAS_STATUS};
    if (pidfd < 0 || ioctl(pidfd, ASK_PIDFD, &answer) != 0 || !(answer.mask & ANSWER_HAS_STATUS))
        return false;
    *status = answer.wait_status;
    return true;
}

bool ptop_thread_read_line(int32_t pid, int32_t tid, const char *name, struct ptop_proc_line *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = file < 0 ? -1 : read(file, out->text, sizeof out->text - 1);
    ptop_close(&file);
    out->text[PTOP_MAX(got, 0)] = '\0';
    return got > 0;
}
