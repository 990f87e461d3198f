#include "importers/unwind/proc_maps.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool ptop_proc_is_ours(void) {
    char link[16];
    const ssize_t len = readlink("/proc/self", link, sizeof link);
    uint64_t pid;
    return len > 0 && ptop_text_to_u64((struct ptop_text){link, (size_t)len}, &pid) &&
           pid == (uint64_t)getpid();
}

bool ptop_proc_append(const char *path, struct ptop_buffer *out, struct ptop_error *err) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    char block[4096];
    bool ok = true;
    for (ssize_t got; ok && (got = read(file, block, sizeof block)) > 0;)
        ok = ptop_buffer_append(out, (struct ptop_text){block, (size_t)got}, err);
    close(file);
    return ok;
}

/* /proc/PID/maps is empty once the main thread has exited, so any thread's file is used. */
bool ptop_maps_read(int32_t pid, struct ptop_buffer *out, struct ptop_error *err) {
    char path[NAME_MAX + 64];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/task", pid);
    DIR *threads = ptop_proc_is_ours() ? opendir(path) : NULL;
    if (!threads)
        return true;
    bool ok = true;
    size_t before = out->len;
    for (const struct dirent *thread; ok && out->len == before && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "/proc/%" PRId32 "/task/%s/maps", pid, thread->d_name);
        ok = thread->d_name[0] == '.' || ptop_proc_append(path, out, err);
    }
    closedir(threads);
    return ok;
}

/* "START-END rwxp OFFSET DEVICE INODE   PATH" */
static bool parse_line(struct ptop_text line, struct ptop_mapping *out) {
    struct ptop_text start, end, access, offset, device, inode;
    TRY(ptop_text_split(&line, '-', &start) && ptop_text_split(&line, ' ', &end) &&
        ptop_text_split(&line, ' ', &access) && ptop_text_split(&line, ' ', &offset) &&
        ptop_text_split(&line, ' ', &device) && ptop_text_split(&line, ' ', &inode) &&
        access.len == 4);
    char *colon;
    const unsigned major = (unsigned)strtoul(device.at, &colon, 16);
    TRY(*colon == ':');
    *out = (struct ptop_mapping){
        .start = strtoull(start.at, NULL, 16),
        .end = strtoull(end.at, NULL, 16),
        .offset = strtoull(offset.at, NULL, 16),
        .path = line.len ? ptop_text_trim(line) : ptop_text_of(""),
        .is_executable = access.at[2] == 'x',
        .file = {makedev(major, (unsigned)strtoul(colon + 1, NULL, 16)),
                 strtoull(inode.at, NULL, 10)},
    };
    out->is_deleted = ptop_text_strip_suffix(&out->path, PTOP_DELETED_SUFFIX);
    return true;
}

bool ptop_maps_next(struct ptop_text *rest, struct ptop_mapping *out) {
    for (struct ptop_text line; ptop_text_split(rest, '\n', &line);)
        if (parse_line(line, out))
            return true;
    return false;
}

int32_t ptop_proc_inner_pid(int32_t pid) {
    char path[sizeof "/proc/2147483647/status" + 1];
    struct stat own, other;
    snprintf(path, sizeof path, "/proc/%" PRId32 "/ns/pid", pid);
    if (stat(path, &other) != 0 || stat("/proc/self/ns/pid", &own) != 0)
        return 0;
    if (own.st_ino == other.st_ino)
        return pid;
    snprintf(path, sizeof path, "/proc/%" PRId32 "/status", pid);
    struct ptop_buffer status = {0};
    uint64_t inner = 0;
    ptop_proc_append(path, &status, &(struct ptop_error){0});
    for (struct ptop_text rest = ptop_buffer_text(&status), line, field;
         ptop_text_split(&rest, '\n', &line);)
        if (ptop_text_strip_prefix(&line, "NSpid:\t"))
            while (ptop_text_split(&line, '\t', &field))
                ptop_text_to_u64(field, &inner);
    ptop_buffer_free(&status);
    return (int32_t)inner;
}
