/* served: a server's stand-in. It works until its input ends, and checks all that it does.
 * Usage: served work     two threads compute, in work_a and in work_b
 *        served deep     one computes in at_bottom, below 100 KiB of descend
 *        served kernel   one reads /dev/zero, in read_zeros
 *        served mixed    one computes for a microsecond or two, in between_calls, between system
 * calls served calls    threads make the calls that a stop would disturb It prints "served:
 * started". For each byte of input it forks a child that spends 200 ms in in_child, and prints
 * "served: forked". Last line: "served: ok", or what went wrong. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline, used))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

enum { BLOCK = 1 << 20 };
static atomic_bool is_over;
static int sockets[2], ready;

static void require(int holds, const char *what) {
    if (!holds) {
        printf("served: %s (%s)\n", what, strerror(errno));
        exit(1);
    }
}

static inline __attribute__((always_inline)) void spin(void) {
    for (volatile int i = 0; i < 20000; i++)
        continue;
}

APART static void *work_a(void *unused) {
    while (!is_over)
        spin();
    return unused;
}

APART static void *work_b(void *unused) {
    while (!is_over)
        spin(), spin();
    return unused;
}

APART static void at_bottom(void) {
    while (!is_over)
        spin();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static void descend(int depth) {
    char frame[1000];
    memset(frame, depth, sizeof frame);
    depth > 1 ? descend(depth - 1) : at_bottom();
    __asm__ volatile("" : : "r"(frame) : "memory");
}

APART static void *go_deep(void *unused) {
    descend(100);
    KEEP_FRAME();
    return unused;
}

APART static void *read_zeros(void *unused) {
    static char block[BLOCK];
    const int zeros = open("/dev/zero", O_RDONLY);
    while (!is_over)
        require(read(zeros, block, sizeof block) == sizeof block, "a short read");
    return unused;
}

APART static void between_calls(void) {
    for (volatile int i = 0; i < 2000; i++)
        continue;
}

APART static void *call_often(void *unused) {
    while (!is_over)
        between_calls(), getppid();
    return unused;
}

APART static void *get_random(void *unused) {
    static char block[BLOCK / 16];
    while (!is_over)
        require(getrandom(block, sizeof block, 0) == sizeof block, "too few random bytes");
    return unused;
}

APART static void *send_blocks(void *unused) {
    static unsigned block[BLOCK / sizeof(unsigned)];
    for (unsigned next = 0; !is_over;) {
        for (size_t i = 0; i < sizeof block / sizeof *block; i++)
            block[i] = next++;
        require(write(sockets[0], block, sizeof block) == sizeof block, "a short write");
    }
    close(sockets[0]);
    return unused;
}

APART static void *receive_blocks(void *unused) {
    static unsigned block[BLOCK / sizeof(unsigned)];
    ssize_t got;
    for (unsigned next = 0; (got = recv(sockets[1], block, sizeof block, MSG_WAITALL)) != 0;) {
        require(got == sizeof block, "a short receive");
        for (size_t i = 0; i < sizeof block / sizeof *block; i++)
            require(block[i] == next++, "wrong data");
        eventfd_write(ready, 1);
    }
    return unused;
}

APART static void *poll_often(void *unused) {
    const int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(poller, EPOLL_CTL_ADD, ready, &event);
    while (!is_over) {
        require(epoll_wait(poller, &event, 1, 1) >= 0, "epoll_wait failed");
        for (int i = 0; i < 10; i++)
            spin();
    }
    return unused;
}

APART static void in_child(void) {
    struct timespec used;
    do {
        spin();
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec == 0 && used.tv_nsec < 200000000);
}

int main(int argc, char **argv) {
    static const struct {
        const char *mode;
        void *(*body)(void *);
    } bodies[] = {{"work", work_a},       {"work", work_b},          {"deep", go_deep},
                  {"kernel", read_zeros}, {"calls", read_zeros},     {"calls", get_random},
                  {"calls", send_blocks}, {"calls", receive_blocks}, {"calls", poll_often},
                  {"mixed", call_often}};
    pthread_t threads[sizeof bodies / sizeof *bodies];
    size_t count = 0;
    ready = eventfd(0, EFD_NONBLOCK);
    require(argc == 2 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0, "no mode");
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        if (strcmp(bodies[i].mode, argv[1]) == 0)
            pthread_create(&threads[count++], NULL, bodies[i].body, NULL);
    puts("served: started");
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        if (fork() == 0) {
            in_child();
            _exit(0);
        }
        wait(NULL);
        puts("served: forked");
    }
    is_over = 1;
    while (count > 0)
        pthread_join(threads[--count], NULL);
    puts("served: ok");
    return 0;
}
