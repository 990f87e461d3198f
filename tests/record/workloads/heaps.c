/* heaps: allocates known amounts where that is hard to follow. The answers are in
 * tests/record/allocations_test.py.
 * Usage: heaps SCENE [ARGUMENT]...
 * Last line: "heaps: ok". */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

/* Leaks, recursion and allocating in a handler are what is to be recorded. */
/* NOLINTBEGIN(clang-analyzer-unix.Malloc,bugprone-signal-handler,misc-no-recursion) */

#define CHECK(condition) ((condition) ? (void)0 : (void)(puts("heaps: FAIL " #condition), exit(1)))

static char **arguments;
static volatile size_t too_much = SIZE_MAX / 2, nothing;

static inline __attribute__((always_inline)) void *keep(void *block) {
    CHECK(block);
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

#define ALLOCATOR(name, call)          \
    NOINLINE static void *name(void) { \
        return keep(call);             \
    }

ALLOCATOR(by_memalign, memalign(64, 100))
ALLOCATOR(by_valloc, valloc(200))
ALLOCATOR(by_pvalloc, pvalloc(300))
ALLOCATOR(by_reallocarray, reallocarray(keep(reallocarray(NULL, 4, 10)), 4, 100))
ALLOCATOR(of_no_bytes, malloc(nothing))
ALLOCATOR(kept_by_failed_realloc, malloc(500))
ALLOCATOR(freed_by_realloc, malloc(600))

NOINLINE static void in_vain(void) {
    void *volatile block = kept_by_failed_realloc(), *aligned = NULL;
    CHECK(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, too_much));
    CHECK(posix_memalign(&aligned, 3, 8) == EINVAL && !aligned);
    errno = 0;
    CHECK(!reallocarray(block, too_much, too_much) && errno == ENOMEM);
    CHECK(!realloc(block, too_much));
}

static void family(void) {
    errno = EDOM;
    CHECK(by_memalign() && by_valloc() && by_pvalloc() && by_reallocarray() && of_no_bytes());
    CHECK(!realloc(freed_by_realloc(), nothing) && *(volatile int *)&errno == EDOM);
    in_vain();
}

ALLOCATOR(before_the_peak, malloc(3000000))
ALLOCATOR(at_the_peak, malloc(2000000))
ALLOCATOR(after_the_peak, malloc(1000000))

static void peak(void) {
    free(before_the_peak());
    void *first = at_the_peak(), *second = at_the_peak();
    free(first);
    free(after_the_peak());
    free(second);
    at_the_peak();
}

static void run_threads(int count, void *(*body)(void *)) {
    pthread_t threads[count];
    for (intptr_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static _Atomic(void *) tray[4];
ALLOCATOR(handed_over, realloc(keep(malloc(2000)), 3000))
ALLOCATOR(among_the_handed, malloc(2000))

static void *hand_over(void *unused) {
    for (int i = 0; i < 50000; i++) {
        free(atomic_exchange(&tray[i % 4], handed_over()));
        if (i % 100 == 0)
            among_the_handed();
    }
    return unused;
}

/* One arena, and blocks too large for a thread's cache: an address goes straight to another. */
static void handover(void) {
    mallopt(M_ARENA_MAX, 1);
    run_threads(6, hand_over);
    for (int i = 0; i < 4; i++)
        free(tray[i]);
}

static pthread_key_t key;
static sem_t has_rung;
static void *for_handler, *for_destructor;
ALLOCATOR(freed_late, malloc(700))
ALLOCATOR(in_teardown, malloc(10))
ALLOCATOR(in_timer_thread, malloc(20))
ALLOCATOR(in_exit_handler, malloc(30))

static void tear_down(void *block) {
    free(block);
    CHECK(in_teardown());
}

static void *set_key(void *unused) {
    pthread_setspecific(key, freed_late());
    return unused;
}

static void ring(union sigval unused) {
    (void)unused;
    in_timer_thread();
    sem_post(&has_rung);
}

static void handle_exit(void) {
    free(for_handler);
    in_exit_handler();
    puts("heaps: ok");
}

__attribute__((destructor)) static void destroy(void) {
    free(for_destructor);
}

static void *outlive_main(void *main_thread) {
    pthread_join((pthread_t)main_thread, NULL);
    poll(NULL, 0, 100);
    return set_key(NULL);
}

static void prepare_endings(void) {
    pthread_key_create(&key, tear_down);
    for_handler = freed_late();
    for_destructor = freed_late();
    atexit(handle_exit);
}

/* libc starts a timer's thread by itself. */
static void endings(void) {
    prepare_endings();
    for (int i = 0; i < 10; i++)
        run_threads(10, set_key);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring};
    sem_init(&has_rung, 0, 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&has_rung);
    exit(0);
}

/* The exit handlers run in a thread that has ended. */
static void last_thread(void) {
    pthread_t last;
    prepare_endings();
    CHECK(pthread_create(&last, NULL, outlive_main, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}

ALLOCATOR(in_parent, malloc(1000))
ALLOCATOR(in_fork_handler, malloc(200))
ALLOCATOR(in_child, malloc(30))
ALLOCATOR(in_bare_child, malloc(64))
ALLOCATOR(after_exec, malloc(4))

static void handle_fork(void) {
    in_fork_handler();
}

/* So it runs before the recorder's own handlers. */
static void register_early(void) {
    pthread_atfork(NULL, NULL, handle_fork);
}
__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = register_early;

static void await(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void children(void) {
    void *block = in_parent();
    pid_t child;
    for (int i = 0; i < 3; i++) {
        if ((child = fork()) == 0) {
            free(block);
            _exit(!in_child());
        }
        await(child);
    }
    if ((child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) == 0) {
        for (int i = 0; i < 100000; i++)
            free(in_bare_child());
        _exit(0);
    }
    await(child);
    CHECK(chdir("/") == 0);
    execle("/proc/self/exe", "heaps", "replaced", NULL, (char *[]){NULL});
}

static void replaced(void) {
    after_exec();
}

/* Each library gets the addresses of the one before. */
static void plugins(void) {
    for (int round = 0; round < 20; round++) {
        for (char **path = arguments; *path; path++) {
            void *library = keep(dlopen(*path, RTLD_NOW));
            keep(((void *(*)(void))keep(dlsym(library, "enter_plugin")))());
            dlclose(library);
        }
    }
}

ALLOCATOR(in_signal_handler, malloc(11))
ALLOCATOR(in_coroutine, malloc(22))
ALLOCATOR(at_bottom, malloc(33))
ALLOCATOR(on_tight_stack, malloc(44))
ALLOCATOR(under_bad_table, malloc(55))

/* Its table puts its caller's frame far outside the stack. */
void call_with_bad_table(void *(*function)(void));
#ifdef __aarch64__
#define BAD_CALL                                                                   \
    "str x30, [sp, #-16]!\n.cfi_def_cfa_offset 0x30000000\n.cfi_offset x30, -16\n" \
    "blr x0\nldr x30, [sp], #16\n"
#else
#define BAD_CALL "push %rax\n.cfi_def_cfa_offset 0x30000000\ncall *%rdi\npop %rax\n"
#endif
__asm__(
    ".text\n.type call_with_bad_table, @function\ncall_with_bad_table:\n.cfi_startproc\n" BAD_CALL
    "ret\n.cfi_endproc\n.size call_with_bad_table, . - call_with_bad_table");

static void handle_signal(int number) {
    CHECK(number && in_signal_handler());
}

static void be_coroutine(void) {
    CHECK(in_coroutine());
}

NOINLINE static void descend(int depth) {
    if (depth > 1)
        descend(depth - 1);
    else
        at_bottom();
    NO_TAIL_CALL();
}

static void *fill_stack(void *unused) {
    pthread_attr_t attributes;
    char *low;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, (void **)&low, &bytes);
    pthread_attr_destroy(&attributes);
    keep(alloca((size_t)((char *)&bytes - low) - 1536));
    on_tight_stack();
    return unused;
}

NOINLINE static void stacks(void) {
    static char coroutine_stack[64 << 10];
    ucontext_t here, there;
    signal(SIGUSR1, handle_signal);
    raise(SIGUSR1);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = coroutine_stack, .ss_size = sizeof coroutine_stack};
    there.uc_link = &here;
    makecontext(&there, be_coroutine, 0);
    swapcontext(&here, &there);
    descend(100);
    descend(6000);
    call_with_bad_table(under_bad_table);
    run_threads(1, fill_stack);
}

ALLOCATOR(at_a_leaf, malloc(1))
static void branch(int depth);

NOINLINE static void go_left(int depth) {
    branch(depth - 1);
    NO_TAIL_CALL();
}

NOINLINE static void go_right(int depth) {
    branch(depth - 1);
    NO_TAIL_CALL();
}

static inline __attribute__((always_inline)) void branch(int depth) {
    if (depth == 0) {
        free(at_a_leaf());
    } else {
        go_left(depth);
        go_right(depth);
    }
}

/* More stacks than the recorder remembers, each twice. */
static void many_stacks(void) {
    for (volatile int i = 0; i < 2; i++)
        branch(16);
}

static void crash(void) {
    in_parent();
    puts("heaps: ok");
    fflush(stdout);
    *(volatile char *)nothing = 0;
}

ALLOCATOR(while_waiting, malloc(4096))
ALLOCATOR(in_a_burst, malloc(8))

/* For each byte of its input it allocates more than a lane holds, and answers with a line. */
static void serve(void) {
    for (char byte; while_waiting(), puts("heaps: waiting"), fflush(stdout),
                    read(STDIN_FILENO, &byte, 1) == 1;)
        for (int i = 0; i < 500000; i++)
            free(in_a_burst());
}

int main(int argc, char **argv) {
#define SCENE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(family),      SCENE(peak),     SCENE(handover), SCENE(endings),
                  SCENE(last_thread), SCENE(children), SCENE(replaced), SCENE(plugins),
                  SCENE(stacks),      SCENE(crash),    SCENE(serve),    SCENE(many_stacks)};
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            puts("heaps: ok");
            return 0;
        }
    }
    return 2;
}
/* NOLINTEND(clang-analyzer-unix.Malloc,bugprone-signal-handler,misc-no-recursion) */
