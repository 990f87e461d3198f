/* masked: checks that it sees its own signal masks and stacks, whatever is done about SIGURG.
 * Usage: masked handler | coroutine   300 ms in in_the_dark, with every signal blocked
 *        masked raw                   the same, blocked without libc; then 100 ms in afterwards
 *        masked stacks                handlers run on the stack that they would have alone
 *        masked exec                  a blocked and ignored SIGURG is inherited
 * Last line: "masked: ok". */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

#define CHECK(fact) ((fact) ? (void)0 : (void)(printf("not so: %s\n", #fact), exit(1)))

static sigjmp_buf way_out;
static volatile sig_atomic_t urgent_calls, handled;
static char stack[1 << 18];

static int is_blocked(int number) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

NOINLINE static void in_the_dark(void) {
    burn_us(300000);
    CHECK(is_blocked(SIGURG));
}

NOINLINE static void afterwards(void) {
    burn_us(100000);
    CHECK(!is_blocked(SIGURG));
}

static void count_urgent(int number) {
    urgent_calls += number == SIGURG;
}

static void work_or_leave(int number) {
    if (number == SIGUSR2)
        siglongjmp(way_out, 1);
    in_the_dark();
    kill(getpid(), SIGURG);
    CHECK(urgent_calls == 0);
}

static void in_handler(void) {
    struct sigaction action = {.sa_handler = work_or_leave}, seen;
    sigfillset(&action.sa_mask);
    signal(SIGURG, count_urgent);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sigaction(SIGUSR1, NULL, &seen);
    CHECK(seen.sa_handler == work_or_leave && sigismember(&seen.sa_mask, SIGURG));
    raise(SIGUSR1);
    CHECK(urgent_calls == 1);
    if (!sigsetjmp(way_out, 1))
        raise(SIGUSR2);
}

static void in_coroutine(void) {
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    sigfillset(&callee.uc_sigmask);
    makecontext(&callee, in_the_dark, 0);
    swapcontext(&caller, &callee);
}

static void without_libc(void) {
    const uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    in_the_dark();
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &all, NULL, sizeof all);
}

static void on_own_stack(int number, siginfo_t *info, void *context) {
    stack_t seen;
    CHECK(info->si_signo == number && is_blocked(number) && !is_blocked(SIGTERM));
    CHECK((uintptr_t)&seen - (uintptr_t)stack < sizeof stack);
    CHECK((uintptr_t)context - (uintptr_t)stack < sizeof stack);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack && seen.ss_flags == SS_ONSTACK);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == -1 && errno == EPERM);
    burn_us(5000);
    handled++;
}

static void on_stacks(void) {
    struct sigaction action = {.sa_sigaction = on_own_stack, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sigprocmask(SIG_BLOCK, &both, NULL);
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
    CHECK(handled == 2 && signal(SIGUSR1, SIG_DFL) == action.sa_handler);
}

static void check_child(void) {
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

static void across_exec(char *self) {
    char *inherits[] = {self, "inherits", NULL};
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    signal(SIGURG, SIG_IGN);
    CHECK(posix_spawn(&(pid_t){0}, self, NULL, NULL, inherits, environ) == 0);
    check_child();
    if (fork() == 0)
        _exit(execv(self, inherits));
    check_child();
    CHECK(execv("/nonexistent", inherits) == -1 && errno == ENOENT);
    in_the_dark();
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    sigset_t pending;
    if (strcmp(mode, "inherits") == 0)
        return sigpending(&pending) || sigismember(&pending, SIGURG) || !is_blocked(SIGURG) ||
               signal(SIGURG, SIG_DFL) != SIG_IGN;
    if (strcmp(mode, "handler") == 0)
        in_handler();
    else if (strcmp(mode, "coroutine") == 0)
        in_coroutine();
    else if (strcmp(mode, "raw") == 0)
        without_libc();
    else if (strcmp(mode, "stacks") == 0)
        on_stacks();
    else
        across_exec(argv[0]);
    afterwards();
    puts("masked: ok");
    return 0;
}
