/* sandboxed: allows itself only the system calls that it makes, on pain of death, and then works.
 * Usage: sandboxed prctl | strict   one thread; the first spends 300 ms in parse
 *        sandboxed threads          seccomp(2) for all threads, some busy; then more, and a fork
 *        sandboxed exec             forbids sockets and timers, and starts itself again
 *        sandboxed trap             leaves from a handler for SIGSYS on an alternate stack
 * Last line: "sandboxed: ok". */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/record/workloads/filter.h"
#include "tests/record/workloads/workload.h"

static atomic_bool must_stop;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int say_ok(void) {
    return write(1, "sandboxed: ok\n", 14) != 14;
}

NOINLINE static void parse(void) {
    burn_us(300000);
}

static void *contend(void *unused) {
    do {
        pthread_mutex_lock(&mutex);
        void *volatile block = malloc(100);
        burn_us(100);
        free(block);
        pthread_mutex_unlock(&mutex);
    } while (!must_stop);
    return unused;
}

static int with_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, contend, NULL);
    burn_us(20000);
    struct sock_filter rules[] = {LOAD_CALL,
                                  ALLOW(write),
                                  ALLOW(clock_gettime),
                                  ALLOW(exit_group),
                                  ALLOW(exit),
                                  ALLOW(futex),
                                  ALLOW(mmap),
                                  ALLOW(mprotect),
                                  ALLOW(munmap),
                                  ALLOW(madvise),
                                  ALLOW(brk),
                                  ALLOW(clone),
                                  ALLOW(clone3),
                                  ALLOW(rseq),
                                  ALLOW(rt_sigprocmask),
                                  ALLOW(set_robust_list),
                                  ALLOW(wait4),
                                  ALLOW(getrandom),
                                  OTHERWISE(KILL_PROCESS)};
    if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, FILTER(rules)))
        return 9;
    for (int i = 2; i < 4; i++)
        pthread_create(&threads[i], NULL, contend, NULL);
    parse();
    must_stop = 1;
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (fork() == 0)
        exit(contend(NULL) != NULL);
    int status;
    return wait(&status) < 0 || status != 0 || say_ok();
}

static void on_trap(int signal) {
    _exit(signal != SIGSYS || say_ok());
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    struct sock_filter rules[] = {LOAD_CALL,         ALLOW(write),        ALLOW(clock_gettime),
                                  ALLOW(exit_group), RULE(getppid, TRAP), OTHERWISE(KILL_PROCESS)};
    struct sock_filter few[] = {LOAD_CALL, RULE(socket, KILL_PROCESS), RULE(mremap, KILL_PROCESS),
                                RULE(timer_create, KILL_PROCESS), OTHERWISE(ALLOW)};
    static char stack[1 << 16];
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return 9;
    if (strcmp(mode, "threads") == 0)
        return with_threads();
    if (strcmp(mode, "exec") == 0)
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(few)) ||
               execl(argv[0], argv[0], "prctl", NULL);
    if (strcmp(mode, "strict") == 0) {
        if (!enter_strict_mode())
            return 9;
        for (volatile int i = 0; i < 50000000; i++)
            continue;
        syscall(SYS_exit, say_ok());
    }
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSYS, &(struct sigaction){.sa_handler = on_trap, .sa_flags = SA_ONSTACK}, NULL);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, FILTER(rules)))
        return 9;
    parse();
    return strcmp(mode, "trap") == 0 ? getppid() != 0 : say_ok();
}
