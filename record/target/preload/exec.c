/* A program that is started with an environment of its own is recorded all the same. These run in
 * children of vfork too, so they write only to the stack. */
#include <alloca.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "record/target/preload/environment.h"
#include "record/target/preload/real.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals.h"

static bool needs_mending(char *const *variables) {
    /* A thread's stack may be small, and an overflow is worse than a program that is missed. */
    enum { MOST_STACK_BYTES = 32 << 10 };
    return session.arena && atomic_load(&session.arena->state) != PTOP_RECORDING_STOPPED &&
           !environment_is_intact(variables) &&
           environment_mended_bytes(variables) <= MOST_STACK_BYTES;
}

/* A macro, because the copy must lie in the caller's frame. */
#define MEND(variables)                                                 \
    do {                                                                \
        if (needs_mending(variables)) {                                 \
            void *memory = alloca(environment_mended_bytes(variables)); \
            (variables) = environment_mend(variables, memory);          \
        }                                                               \
    } while (0)

/* Returns what `call` does, which starts a program. */
#define RETURN_FROM_EXEC(call)                                     \
    do {                                                           \
        const struct exec_signals changed = signals_before_exec(); \
        const __typeof__(call) result = (call);                    \
        signals_after_exec(changed);                               \
        return result;                                             \
    } while (0)

static int run_path(const char *path, char *const *arguments, char *const *variables) {
    MEND(variables);
    RETURN_FROM_EXEC(real()->execve(path, arguments, variables));
}

static int run_searching(const char *file, char *const *arguments, char *const *variables) {
    MEND(variables);
    RETURN_FROM_EXEC(real()->execvpe(file, arguments, variables));
}

WRAPPER int execve(const char *path, char *const argv[], char *const envp[]) {
    return run_path(path, argv, envp);
}

WRAPPER int execv(const char *path, char *const argv[]) {
    return run_path(path, argv, environ);
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const envp[]) {
    return run_searching(file, argv, envp);
}

WRAPPER int execvp(const char *file, char *const argv[]) {
    return run_searching(file, argv, environ);
}

WRAPPER int fexecve(int fd, char *const argv[], char *const envp[]) {
    MEND(envp);
    RETURN_FROM_EXEC(real()->fexecve(fd, argv, envp));
}

#if __GLIBC_PREREQ(2, 34)
WRAPPER int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    MEND(envp);
    RETURN_FROM_EXEC((int)syscall(SYS_execveat, fd, path, argv, envp, flags));
}
#endif

enum list_form { LIST_PATH, LIST_SEARCHING, LIST_WITH_ENVIRONMENT };

static int run_list(enum list_form form, const char *path, const char *first, va_list rest) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *next = first; next; next = va_arg(counted, const char *))
        count++;
    va_end(counted);

    const char **list = alloca((count + 1) * sizeof *list);
    list[0] = first;
    for (size_t i = 1; i <= count; i++)
        list[i] = va_arg(rest, const char *);
    char *const *variables = form == LIST_WITH_ENVIRONMENT ? va_arg(rest, char *const *) : environ;
    return (form == LIST_SEARCHING ? run_searching : run_path)(path, (char *const *)list,
                                                               variables);
}

#define WRAP_LIST_FORM(name, form, path)                       \
    WRAPPER int name(const char *path, const char *arg, ...) { \
        va_list rest;                                          \
        va_start(rest, arg);                                   \
        const int result = run_list(form, path, arg, rest);    \
        va_end(rest);                                          \
        return result;                                         \
    }

WRAP_LIST_FORM(execl, LIST_PATH, path)
WRAP_LIST_FORM(execlp, LIST_SEARCHING, file)
WRAP_LIST_FORM(execle, LIST_WITH_ENVIRONMENT, path)

WRAPPER int posix_spawn(pid_t *pid, const char *path,
                        const posix_spawn_file_actions_t *file_actions,
                        const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    MEND(envp);
    RETURN_FROM_EXEC(real()->posix_spawn(pid, path, file_actions, attrp, argv, envp));
}

WRAPPER int posix_spawnp(pid_t *pid, const char *file,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    MEND(envp);
    RETURN_FROM_EXEC(real()->posix_spawnp(pid, file, file_actions, attrp, argv, envp));
}

WRAPPER int system(const char *command) {
    RETURN_FROM_EXEC(real()->system(command));
}

WRAPPER FILE *popen(const char *command, const char *modes) {
    RETURN_FROM_EXEC(real()->popen(command, modes));
}
