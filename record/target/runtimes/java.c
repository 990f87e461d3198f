/* The collector reads a JVM's memory, and needs no more than that. This makes its lines exact, and
 * keeps the memory there until the last samples are named. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "record/target/runtimes/runtimes.h"

/* What the main function of java, javac and the JDK's other tools calls. */
typedef int launcher(int count, char **arguments, int own_count, const char **own_arguments,
                     int path_count, const char **class_path, const char *full_version,
                     const char *version, const char *program, const char *launcher_name,
                     unsigned char is_tool, unsigned char has_wildcards, unsigned char is_windowed,
                     int ergonomics);
__attribute__((visibility("default"))) launcher JLI_Launch;

enum { NS_PER_MS = 1000000, NS_PER_S = 1000000000, MOST_PAUSES = 1000 };

static struct ptop_arena *arena;
static pid_t jvm_pid;

static void await_names(void) {
    const int saved_errno = errno;
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t end = (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
    for (int pauses = 0; pauses < MOST_PAUSES && getpid() == jvm_pid &&
                         arena->state == PTOP_RECORDING_RUNNING && arena->named_until < end;
         pauses++)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    errno = saved_errno;
}

/* The user's own options come later, and so win. The list lives as long as the process. */
static void add_options(int *count, char ***arguments) {
    static char unlock[] = "-XX:+UnlockDiagnosticVMOptions", lines[] = "-XX:+DebugNonSafepoints";
    static char **longer;
    /* The launcher may run itself again, with the options that it was given. */
    if (*count < 2 || (*count > 2 && strcmp((*arguments)[2], lines) == 0) ||
        !(longer = calloc((size_t)*count + 3, sizeof *longer)))
        return;
    longer[0] = (*arguments)[0];
    longer[1] = unlock;
    longer[2] = lines;
    memcpy(longer + 3, *arguments + 1, (size_t)(*count - 1) * sizeof *longer);
    *arguments = longer;
    *count += 2;
}

static launcher *find_launcher(void) {
    void *found = dlsym(RTLD_NEXT, "JLI_Launch");
    void *library = found ? NULL : dlopen("libjli.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        found = dlsym(library, "JLI_Launch");
    launcher *next;
    memcpy(&next, &found, sizeof next);
    return next;
}

int JLI_Launch(int count, char **arguments, int own_count, const char **own_arguments,
               int path_count, const char **class_path, const char *full_version,
               const char *version, const char *program, const char *launcher_name,
               unsigned char is_tool, unsigned char has_wildcards, unsigned char is_windowed,
               int ergonomics) {
    launcher *const next = find_launcher();
    if (!next)
        return EXIT_FAILURE;
    if (!arena && (arena = runtimes_join())) {
        jvm_pid = getpid();
        atexit(await_names);
        /* Yama lets only an ancestor read the memory, and a collector that we started is none. */
        if (arena->root_waits)
            prctl(PR_SET_PTRACER, (unsigned long)arena->collector_pid);
        if (!is_tool)
            add_options(&count, &arguments);
    }
    return next(count, arguments, own_count, own_arguments, path_count, class_path, full_version,
                version, program, launcher_name, is_tool, has_wildcards, is_windowed, ergonomics);
}
