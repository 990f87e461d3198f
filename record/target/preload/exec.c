/* A program gets the preload if its loader can take it, whatever environment it is started with.
 * These run in children of vfork too, so they write only to the stack and the arena. */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

#include "record/target/gate.h"
#include "record/target/join.h"
#include "record/target/preload/brevity.h"
#include "record/target/preload/environment.h"
#include "record/target/preload/real.h"
#include "record/target/preload/session.h"
#include "record/target/preload/signals/signals.h"

static bool would_wait_in_vain(const struct ptop_arena *arena) {
    const uint64_t longest_silence = PTOP_LONGEST_SILENCE_MS * UINT64_C(1000000);
    return clock_nanoseconds(CLOCK_MONOTONIC) > atomic_load(&arena->heartbeat) + longest_silence &&
           join_needs_answer(environment_address());
}

/* A child would fare no better than a process that has failed to join. */
static bool has_failed_to_join(char *const *variables) {
    const char *address = environment_find(variables, PTOP_COLLECTOR_VARIABLE);
    return !session.arena && address && strcmp(address, environment_address()) == 0;
}

static bool gets_preload(struct ptop_program program, char *const *variables) {
    const struct ptop_arena *arena = session.arena;
    /* Under a seccomp filter the program cannot be read. */
    if (has_failed_to_join(variables) || !gate_enter())
        return false;
    const int saved_errno = errno;
    const enum ptop_obstacle obstacle =
        ptop_find_obstacle(program, arena ? arena->usable_loader : (struct ptop_file_identity){0});
    const bool gets = ptop_gets_preload(obstacle, !arena || arena->needs_preload) &&
                      environment_libraries_are_readable() && !(arena && would_wait_in_vain(arena));
    errno = saved_errno;
    gate_leave();
    return gets;
}

struct plan {
    char **(*copy)(char *const *variables, void *memory); /* NULL to keep the environment */
    bool will_join;
};

static struct plan make_plan(struct ptop_program program, char *const *variables) {
    /* A thread's stack may be small, and an overflow is worse than a program that is missed. */
    enum { MOST_STACK_BYTES = 32 << 10 };
    const bool is_recording =
        session.arena && atomic_load(&session.arena->state) != PTOP_RECORDING_STOPPED;
    const bool has_libraries = environment_has_libraries(variables);
    if (!is_recording && !has_libraries)
        return (struct plan){0};
    const bool fits = environment_mended_bytes(variables) <= MOST_STACK_BYTES;
    if (!gets_preload(program, variables))
        return (struct plan){has_libraries && fits ? environment_strip : NULL, false};
    if (!is_recording || environment_is_intact(variables))
        return (struct plan){NULL, is_recording};
    return (struct plan){fits ? environment_mend : NULL, fits};
}

/* Returns what `call` does, which starts the program with `variables`. A macro, because their copy
 * must lie in the caller's frame. */
#define RETURN_FROM_START(program, variables, call)                     \
    do {                                                                \
        const struct plan plan = make_plan(program, variables);         \
        if (plan.copy) {                                                \
            void *memory = alloca(environment_mended_bytes(variables)); \
            (variables) = plan.copy(variables, memory);                 \
        }                                                               \
        const struct exec_signals changed = signals_before_exec();      \
        session_expect_images(plan.will_join);                          \
        const int result = (call);                                      \
        session_count_images(plan.will_join &&result != 0);             \
        signals_after_exec(changed);                                    \
        return result;                                                  \
    } while (0)

static void prepare_exec(struct plan plan) {
    if (!gate_is_closed())
        brevity_end();
    /* A child of vfork has not named its tracer yet, and a program without the preload will not. */
    if (!plan.will_join)
        session_allow_tracer();
}

#define RETURN_FROM_EXEC(program, variables, call) \
    RETURN_FROM_START(program, variables, (prepare_exec(plan), call))

static struct ptop_program at(int directory, const char *path) {
    return (struct ptop_program){directory, path, NULL};
}

static struct ptop_program on_path(const char *file) {
    const char *directories = environment_find(environ, "PATH");
    return (struct ptop_program){AT_FDCWD, file, directories ? directories : PTOP_DEFAULT_PATH};
}

static int run_path(const char *path, char *const *arguments, char *const *variables) {
    RETURN_FROM_EXEC(at(AT_FDCWD, path), variables, real()->execve(path, arguments, variables));
}

static int run_searching(const char *file, char *const *arguments, char *const *variables) {
    RETURN_FROM_EXEC(on_path(file), variables, real()->execvpe(file, arguments, variables));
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
    RETURN_FROM_EXEC(at(fd, ""), envp, real()->fexecve(fd, argv, envp));
}

WRAPPER int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    RETURN_FROM_EXEC(at(fd, path), envp, (int)syscall(SYS_execveat, fd, path, argv, envp, flags));
}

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
    RETURN_FROM_START(at(AT_FDCWD, path), envp,
                      real()->posix_spawn(pid, path, file_actions, attrp, argv, envp));
}

WRAPPER int posix_spawnp(pid_t *pid, const char *file,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
    RETURN_FROM_START(on_path(file), envp,
                      real()->posix_spawnp(pid, file, file_actions, attrp, argv, envp));
}

/* libc gives its shell the process's own environment. */
static struct exec_signals prepare_shell(void) {
    if (environment_has_libraries(environ) && !gets_preload(at(AT_FDCWD, "/bin/sh"), environ))
        environment_withdraw();
    session_expect_images(environment_is_intact(environ));
    return signals_before_exec();
}

WRAPPER int system(const char *command) {
    const struct exec_signals changed = prepare_shell();
    const int result = real()->system(command);
    signals_after_exec(changed);
    return result;
}

WRAPPER FILE *popen(const char *command, const char *modes) {
    const struct exec_signals changed = prepare_shell();
    FILE *result = real()->popen(command, modes);
    signals_after_exec(changed);
    return result;
}
