/* Prints what it sees of the things that a preloaded sampler is tempted to disturb. Each scene's
 * output must be the same alone and recorded. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SCENE static __attribute__((noinline, used))
#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))

static int64_t cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

SCENE void burn(int ms) {
    for (const int64_t end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static volatile sig_atomic_t calls;

static void count_call(int number) {
    calls++;
}

static int is_blocked(void) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, SIGURG);
}

static void *show_blocking(void *unused) {
    burn(100);
    SHOW(is_blocked());
    return unused;
}

SCENE void own_signal(void) {
    struct sigaction before;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_call}, &before);
    SHOW(before.sa_handler == SIG_DFL);
    burn(100);
    raise(SIGURG);
    kill(getpid(), SIGURG);
    SHOW(calls);

    sigset_t urgent, pending, none;
    pthread_t thread;
    sigemptyset(&none);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    pthread_create(&thread, NULL, show_blocking, NULL);
    pthread_join(thread, NULL);
    kill(getpid(), SIGURG);
    sigpending(&pending);
    SHOW(sigismember(&pending, SIGURG));
    SHOW(calls);
    sigsuspend(&none);
    SHOW(calls);
    raise(SIGURG);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    SHOW(calls);
    SHOW(is_blocked());
    SHOW(signal(SIGURG, SIG_IGN) == count_call);
    burn(100);
}

/* Runs long enough for a tick to come while the program's signal waits. */
SCENE void leave_pending(void) {
    kill(getpid(), SIGURG);
    burn(15);
}

SCENE void after_suspending(void) {
    burn(200);
}

SCENE void after_waiting(void) {
    burn(200);
}

SCENE void own_signal_left_pending(void) {
    const struct timespec at_once = {0}, briefly = {.tv_nsec = 1000000};
    sigset_t urgent, none;
    siginfo_t info;
    sigemptyset(&none);
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = count_call}, NULL);
    sigprocmask(SIG_BLOCK, &urgent, NULL);

    leave_pending();
    sigsuspend(&none);
    SHOW(calls);
    after_suspending();
    SHOW(ppoll(NULL, 0, &briefly, &none));

    leave_pending();
    raise(SIGURG);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    SHOW(calls);

    sigprocmask(SIG_BLOCK, &urgent, NULL);
    leave_pending();
    SHOW(sigtimedwait(&urgent, &info, &at_once));
    SHOW(info.si_code == SI_USER && info.si_pid == getpid());
    burn(15);
    SHOW(sigtimedwait(&urgent, &info, &at_once));
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    after_waiting();
    SHOW(calls);
}

SCENE void own_signal_stack(void) {
    static char small[2048], large[1 << 16];
    stack_t seen;
    sigaltstack(NULL, &seen);
    SHOW(seen.ss_flags);
    SHOW(sigaltstack(&(stack_t){.ss_sp = large, .ss_size = sizeof large}, NULL));
    burn(100);
    if (sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof small}, &seen) == 0) {
        SHOW(seen.ss_sp == large);
        burn(50);
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen);
        SHOW(seen.ss_sp == small);
    }
    burn(150);
}

static int c11_body(void *argument) {
    burn(10);
    return (int)(intptr_t)argument;
}

SCENE void descriptors_while_threads_start(void) {
    const int lowest = dup(0);
    int surprises = 0, results = 0;
    close(lowest);
    for (int round = 0; round < 30; round++) {
        thrd_t thread;
        int result;
        thrd_create(&thread, c11_body, (void *)7);
        for (int i = 0; i < 2000; i++) {
            const int next = dup(0);
            surprises += next != lowest;
            close(next);
        }
        thrd_join(thread, &result);
        results += result;
    }
    SHOW(lowest);
    SHOW(surprises);
    SHOW(results);
}

SCENE void errno_and_children(void) {
    SHOW(errno);
    SHOW(wait(NULL));
    SHOW(waitpid(-1, NULL, __WALL | WNOHANG));
    errno = EDOM;
    burn(300);
    SHOW(errno);
    int interrupted = 0;
    for (int i = 0; i < 100; i++) {
        burn(1);
        interrupted += poll(NULL, 0, 1) != 0;
    }
    SHOW(interrupted);
}

static void coroutine_body(void) {
    burn(300);
}

/* The stack ends at a page that cannot be read. */
SCENE void coroutine(void) {
    const size_t page = (size_t)getpagesize(), bytes = 4 * page;
    ucontext_t caller, callee;
    char *stack = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + page, bytes, PROT_READ | PROT_WRITE);
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack + page, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine_body, 0);
    SHOW(swapcontext(&caller, &callee));
}

SCENE void in_system_calls(void) {
    static char bytes[1 << 20];
    const int zero = open("/dev/urandom", O_RDONLY);
    for (const int64_t end = cpu_ms() + 400; cpu_ms() < end;)
        if (read(zero, bytes, sizeof bytes) < 0)
            return;
}

SCENE void in_page_faults(void) {
    enum { BYTES = 1 << 20 };
    volatile char *pages =
        mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (const int64_t end = cpu_ms() + 400; cpu_ms() < end;) {
        for (size_t at = 0; at < BYTES; at += 4096)
            pages[at] = 1;
        madvise((void *)pages, BYTES, MADV_DONTNEED);
    }
}

SCENE void kernel_time(void) {
    in_system_calls();
    in_page_faults();
    burn(400);
    puts("done");
}

SCENE void exec_without_environment(void) {
    SHOW(execlp("no such program", "x", (char *)NULL));
    SHOW(errno);
    fflush(stdout);
    execle("/proc/self/exe", "manners", "own_signal_stack", (char *)NULL, (char *[]){NULL});
}

#define PLAY(scene)                          \
    if (strcmp(argv[argc - 1], #scene) == 0) \
    return scene(), 0

int main(int argc, char **argv) {
    PLAY(own_signal);
    PLAY(own_signal_left_pending);
    PLAY(own_signal_stack);
    PLAY(descriptors_while_threads_start);
    PLAY(errno_and_children);
    PLAY(coroutine);
    PLAY(kernel_time);
    PLAY(exec_without_environment);
    return 2;
}
