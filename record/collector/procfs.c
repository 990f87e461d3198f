#include "record/collector/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "core/base/array.h"
#include "record/collector/system.h"

/* Of /proc/PID/stat, numbered as in proc(5). */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_EXIT_CODE = 52 };

/* The first version of struct pidfd_info, which older headers lack. */
struct pidfd_answer {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};
#define ASK_PIDFD _IOWR(0xFF, 11, struct pidfd_answer)
enum { ANSWER_HAS_STATUS = 1 << 3 };

static bool append_file(const char *path, struct ptop_buffer *out) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    struct ptop_error ignored;
    char block[4096];
    ssize_t got;
    do
        got = read(file, block, sizeof block);
    while (got > 0 && ptop_buffer_append(out, (struct ptop_text){block, (size_t)got}, &ignored));
    close(file);
    return got == 0;
}

bool ptop_process_read(int32_t pid, const char *name, struct ptop_buffer *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    out->len = 0;
    return ptop_proc_is_ours() && append_file(path, out) && out->len > 0;
}

void ptop_process_children(int32_t pid, struct ptop_buffer *out) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = ptop_proc_is_ours() ? opendir(path) : NULL;
    if (!tasks)
        return;
    for (const struct dirent *task; (task = readdir(tasks));) {
        snprintf(path, sizeof path, "/proc/%d/task/%s/children", pid, task->d_name);
        append_file(path, out);
    }
    closedir(tasks);
}

/* The last on the NSpid line is the innermost. */
static bool parse_own_pid(const char *status, uint64_t *out) {
    const char *line = strstr(status, "\nNSpid:"), *end = line ? strchr(line + 1, '\n') : NULL;
    const char *tab = end ? memrchr(line, '\t', (size_t)(end - line)) : NULL;
    return tab && ptop_text_to_u64((struct ptop_text){tab + 1, (size_t)(end - tab - 1)}, out);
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
    /* Where /proc hides the processes of other users, it hides the first. */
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

struct leader {
    bool is_zombie, has_status;
    uint64_t threads, wait_status;
};

static struct leader read_leader(int32_t pid) {
    struct leader leader = {0};
    struct ptop_buffer line = {0};
    char name[32];
    /* The process's own file would sum the times of all its threads. */
    snprintf(name, sizeof name, "task/%d/stat", pid);
    const char *name_end = ptop_process_read(pid, name, &line) ? strrchr(line.at, ')') : NULL;
    if (name_end) {
        struct ptop_text rest = ptop_text_trim(ptop_text_of(name_end + 1)), field;
        for (int number = FIELD_STATE; ptop_text_split(&rest, ' ', &field); number++) {
            if (number == FIELD_STATE)
                leader.is_zombie = ptop_text_is(field, "Z");
            else if (number == FIELD_THREADS)
                ptop_text_to_u64(field, &leader.threads);
            else if (number == FIELD_EXIT_CODE)
                leader.has_status = ptop_text_to_u64(field, &leader.wait_status);
        }
    }
    ptop_buffer_free(&line);
    return leader;
}

bool ptop_thread_has_ended(int32_t pid, int32_t tid) {
    if (pid <= 0 || tid <= 0)
        return false;
    if (syscall(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH)
        return true;
    return pid == tid && read_leader(pid).is_zombie;
}

bool ptop_process_has_ended(int32_t pid) {
    if (pid <= 0)
        return false;
    if (kill(pid, 0) != 0 && errno == ESRCH)
        return true;
    const struct leader leader = read_leader(pid);
    return leader.is_zombie && leader.threads == 1;
}

int ptop_process_open(int32_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool ptop_process_status(int32_t pid, int pidfd, int *status) {
    /* /proc knows until the parent has waited, and the pidfd from then on. To those who may not
     * trace the process, /proc shows 0. */
    const struct leader leader = read_leader(pid);
    if (leader.is_zombie && leader.has_status) {
        *status = (int)leader.wait_status;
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
