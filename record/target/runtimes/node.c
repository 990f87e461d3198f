/* Makes Node write a JIT map, by setting V8's flags before main runs. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/target/runtimes/runtimes.h"

/* v8::V8::SetFlagsFromString(const char *), which Node exports for its add-ons. */
__attribute__((weak, visibility("default"))) void
set_v8_flags(const char *flags) __asm__("_ZN2v82V818SetFlagsFromStringEPKc");

/* Other programs with V8 in them, such as Electron, may be unable to open the map, and abort. */
static bool is_node(void) {
    char path[PATH_MAX] = "";
    const char *name = set_v8_flags && readlink("/proc/self/exe", path, sizeof path - 1) > 0
                           ? strrchr(path, '/')
                           : NULL;
    return name && (strcmp(name, "/node") == 0 || strcmp(name, "/nodejs") == 0);
}

/* V8 takes an underscore for a dash. */
static bool starts_with(const char *word, const char *prefix) {
    while (*prefix && (*word == *prefix || (*word == '_' && *prefix == '-'))) {
        word++;
        prefix++;
    }
    return *prefix == '\0';
}

/* With some of these V8 refuses to start. With the others the user has a use for its map or log. */
static bool conflicts(const char *word) {
    static const char *const options[] = {
        "--jitless", "--lite-mode",      "--perf-",           "--prof", "--log", "--ll-prof",
        "--gdbjit",  "--build-snapshot", "--experimental-sea"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        if (starts_with(word, options[i]))
            return true;
    return false;
}

/* Node's options end at the script. A word after an option may be that option's value. */
static bool has_conflict(char *const *arguments) {
    bool may_be_value = false;
    for (; *arguments && (**arguments == '-' || may_be_value); arguments++) {
        if (conflicts(*arguments))
            return true;
        may_be_value = **arguments == '-' && !strchr(*arguments, '=');
    }
    for (const char *at = getenv("NODE_OPTIONS"); at && (at = strstr(at, "--")); at += 2)
        if (conflicts(at))
            return true;
    return false;
}

/* V8 aborts if it cannot open the file, would follow a link, and would let others read it. */
static bool create_map(const struct ptop_arena *arena) {
    char map[64], mark[64];
    snprintf(map, sizeof map, PTOP_JIT_MAP_PATH, (int)getpid());
    snprintf(mark, sizeof mark, PTOP_JIT_MAP_MARK_PATH, (int)arena->collector_pid, (int)getpid());
    struct stat status;
    if (stat(PTOP_JIT_MAP_FOLDER, &status) != 0 || status.st_dev != arena->jit_map_folder.device ||
        status.st_ino != arena->jit_map_folder.inode)
        return false; /* the collector could not remove it */
    unlink(mark);
    const int file = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0);
    if (file < 0)
        return false;
    unlink(map); /* an earlier process had this pid */
    const bool is_made = fchmod(file, S_IRUSR | S_IWUSR) == 0 && link(mark, map) == 0;
    close(file);
    /* A collector that stopped meanwhile may have looked for its files already. */
    if (is_made && arena->state != PTOP_RECORDING_STOPPED)
        return true;
    if (is_made)
        unlink(map);
    unlink(mark);
    return false;
}

__attribute__((constructor)) static void set_up_node(int count, char **arguments) {
    const int saved_errno = errno;
    struct ptop_arena *arena =
        count > 0 && is_node() && !has_conflict(arguments + 1) ? runtimes_join() : NULL;
    /* The map brings a log with it. "+" is a file without a name; /dev/null would mean stdout. */
    if (arena && create_map(arena))
        set_v8_flags("--perf-basic-prof --interpreted-frames-native-stack "
                     "--no-logfile-per-isolate --logfile=+");
    if (arena)
        munmap(arena, PTOP_HEADER_BYTES);
    errno = saved_errno;
}
