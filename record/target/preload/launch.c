#include "record/target/preload/launch.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "record/target/preload/environment.h"
#include "record/target/preload/real.h"

enum { STARTUP_MS = 10000, MOST_DESCRIPTORS_TRIED = 4096 };

void launch_complain(const char *text, size_t bytes) {
    struct pollfd errors = {STDERR_FILENO, POLLOUT, 0};
    if (bytes && poll(&errors, 1, 0) == 1 && errors.revents == POLLOUT &&
        write(STDERR_FILENO, text, bytes) > 0 && text[bytes - 1] != '\n')
        (void)!write(STDERR_FILENO, "\n", 1);
}

/* Beside the library, as in a build folder; or where an installation has it; or on the PATH. */
static void run_ptop(char *const *arguments, char *const *variables) {
    static const char *const places[] = {"ptop", "../bin/ptop", "../../bin/ptop"};
    const char *library = environment_library(), *slash = strrchr(library, '/');
    for (size_t i = 0; slash && i < sizeof places / sizeof *places; i++) {
        char path[PATH_MAX + 32];
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - library), library, places[i]);
        real()->execve(path, arguments, variables);
    }
    real()->execvpe("ptop", arguments, variables);
}

static void keep_only_errors_and(int ready) {
    const int moved = fcntl(ready, F_DUPFD, PTOP_READY_DESCRIPTOR + 1);
    const bool has_errors = ready > STDERR_FILENO && fcntl(STDERR_FILENO, F_GETFD) == 0;
    const int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO - has_errors; standard++)
        dup2(nothing, standard);
    dup2(moved, PTOP_READY_DESCRIPTOR);
    if (syscall(SYS_close_range, PTOP_READY_DESCRIPTOR + 1, ~0U, 0) != 0)
        for (int other = PTOP_READY_DESCRIPTOR + 1; other < MOST_DESCRIPTORS_TRIED; other++)
            close(other);
}

static _Noreturn void become_collector(int ready, pid_t program) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)program);
    char *const arguments[] = {"ptop", "record", PTOP_COLLECT_OPTION, pid, NULL};
    const size_t count = environment_count(environ);
    char **variables = alloca((count + 1) * sizeof *variables), **next = variables;
    for (size_t i = 0; i < count; i++)
        if (!environment_value(environ[i], PRELOAD_VARIABLE))
            *next++ = environ[i];
    *next = NULL;

    setsid();
    keep_only_errors_and(ready);
    run_ptop(arguments, variables);
    static const char lost[] = "ptop: not recording: the ptop program is neither beside "
                               "libptop-preload.so, nor in its installation, nor on the PATH";
    launch_complain(lost, sizeof lost - 1);
    _exit(127);
}

/* A fork that runs no handlers of the program's, and sends no SIGCHLD when the child ends. */
static pid_t fork_unseen(void) {
    return (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
}

static bool read_address(int ready, char address[PTOP_ADDRESS_BYTES]) {
    struct pollfd wanted = {ready, POLLIN, 0};
    size_t length = 0;
    ssize_t got = 1;
    while (got > 0 && TEMP_FAILURE_RETRY(poll(&wanted, 1, STARTUP_MS)) == 1) {
        got = TEMP_FAILURE_RETRY(read(ready, address + length, PTOP_ADDRESS_BYTES - 1 - length));
        length += got > 0 ? (size_t)got : 0;
    }
    address[length] = '\0';
    address[strcspn(address, "\n")] = '\0';
    return got == 0 && length > 0;
}

bool launch_collector(char address[PTOP_ADDRESS_BYTES]) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    const pid_t program = getpid(), middle = fork_unseen();
    if (middle == 0) {
        /* The middle process ends at once, so the collector is nobody's child. */
        if (fork_unseen() == 0)
            become_collector(ends[1], program);
        _exit(0);
    }
    close(ends[1]);
    if (middle > 0)
        TEMP_FAILURE_RETRY(waitpid(middle, NULL, __WALL));
    const bool is_ready = read_address(ends[0], address);
    close(ends[0]);
    return is_ready;
}
