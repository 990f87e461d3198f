#include "record/collector/jit_maps.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "record/collector/procfs.h"
#include "record/collector/system.h"
#include "record/target/runtimes/runtimes.h"

enum { PATH_BYTES = 64, PAUSE_MS = 10, MOST_PAUSES = 1200 /* jcmd gives up after ten seconds */ };

struct paths {
    char map[PATH_BYTES], mark[PATH_BYTES];
};

static struct paths paths_of(int32_t pid) {
    struct paths paths;
    snprintf(paths.map, sizeof paths.map, PTOP_JIT_MAP_PATH, (int)pid);
    snprintf(paths.mark, sizeof paths.mark, PTOP_JIT_MAP_MARK_PATH, (int)getpid(), (int)pid);
    return paths;
}

static void remove_map(int32_t pid) {
    const struct paths paths = paths_of(pid);
    struct stat map, mark;
    if (lstat(paths.mark, &mark) != 0)
        return;
    if (lstat(paths.map, &map) == 0 && map.st_dev == mark.st_dev && map.st_ino == mark.st_ino)
        unlink(paths.map);
    unlink(paths.mark);
}

/* The end of an image may be an exec, and the map that of the next program. */
void ptop_jit_map_remove_if_ended(int32_t pid) {
    if (access(paths_of(pid).mark, F_OK) == 0 && ptop_process_has_ended(pid))
        remove_map(pid);
}

void ptop_jit_maps_remove_all(void) {
    char prefix[PATH_BYTES];
    snprintf(prefix, sizeof prefix, PTOP_JIT_MAP_MARK_PREFIX, (int)getpid());
    DIR *folder = opendir(PTOP_JIT_MAP_FOLDER);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct ptop_text name = ptop_text_of(entry->d_name);
        uint64_t pid;
        if (ptop_text_strip_prefix(&name, prefix) && ptop_text_to_u64(name, &pid) &&
            pid <= INT32_MAX)
            remove_map((int32_t)pid);
    }
    if (folder)
        closedir(folder);
}

static bool may_mention(int32_t pid, const char *file, const char *word) {
    struct ptop_buffer text = {0};
    const bool may = !ptop_process_read(pid, file, &text) ||
                     (text.len && memmem(text.at, text.len, word, strlen(word)));
    ptop_buffer_free(&text);
    return may;
}

static bool catches_quit(int32_t pid) {
    static const char label[] = "SigCgt:";
    struct ptop_buffer text = {0};
    const char *line =
        ptop_process_read(pid, "status", &text) && text.len ? strstr(text.at, label) : NULL;
    const bool catches = line && strtoull(line + sizeof label - 1, NULL, 16) >> (SIGQUIT - 1) & 1;
    ptop_buffer_free(&text);
    return catches;
}

/* jcmd knocks with SIGQUIT. That kills a JVM that does not catch it, and one that will not answer
 * prints its threads. The map must also land in our /tmp, and belong to us. */
static bool is_safe_to_ask(int32_t pid) {
    static const char refusal[] = "+DisableAttachMechanism";
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/root" PTOP_JIT_MAP_FOLDER, (int)pid);
    struct stat ours, theirs;
    return stat(PTOP_JIT_MAP_FOLDER, &ours) == 0 && stat(path, &theirs) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
           ptop_process_status_number(pid, "Uid:") == geteuid() && catches_quit(pid) &&
           !may_mention(pid, "cmdline", refusal) && !may_mention(pid, "environ", refusal);
}

/* Without our environment, whose options for Java are meant for another program. */
static pid_t start_jcmd(int32_t pid) {
    char program[] = "jcmd", number[16], command[] = "Compiler.perfmap";
    snprintf(number, sizeof number, "%d", (int)pid);
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
    pid_t child;
    const int fault = posix_spawnp(&child, program, &files, &attributes,
                                   (char *[]){program, number, command, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return fault ? -1 : child;
}

void ptop_jit_map_request(int32_t pid) {
    const struct paths paths = paths_of(pid);
    struct stat status;
    const bool existed = lstat(paths.map, &status) == 0;
    /* The JVM would write through a link that somebody has planted. */
    if ((existed && (!S_ISREG(status.st_mode) || status.st_uid != geteuid())) ||
        !is_safe_to_ask(pid))
        return;
    const pid_t child = start_jcmd(pid);
    for (int pauses = 0; child > 0 && waitpid(child, NULL, WNOHANG) == 0; pauses++) {
        if (pauses == MOST_PAUSES)
            kill(child, SIGKILL);
        poll(NULL, 0, PAUSE_MS);
    }
    if (!existed)
        (void)!link(paths.map, paths.mark);
}
