/* stutters: a frame loop in which five frames are slow, each for another reason. The argument names
 * a file to write. It prints each reason with the number of its frame. */
#include <fcntl.h>
#include <pthread.h>
#include <ptop.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define NO_TAIL_CALL __asm__ volatile("")

enum { MS = 1000000, PAGES = 49152, RIVALS = 4, FRAMES_APART = 10 };

static pthread_mutex_t asset_mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held;
static atomic_bool rivals_may_end;
static const char *save_path;

static long long read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000LL * MS + time.tv_nsec;
}

static inline __attribute__((always_inline)) void burn(long long ms) {
    const long long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ms * MS;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

NOINLINE static void draw_scene(void) {
    burn(2);
}

NOINLINE static void wait_for_display(void) {
    usleep(3000);
    NO_TAIL_CALL;
}

NOINLINE static void find_paths(void) {
    burn(80);
}

NOINLINE static void decode_texture(void) {
    pthread_mutex_lock(&asset_mutex);
    sem_post(&is_held);
    burn(120);
    pthread_mutex_unlock(&asset_mutex);
    NO_TAIL_CALL;
}

static void *load(void *unused) {
    pthread_setname_np(pthread_self(), "loader");
    decode_texture();
    return unused;
}

NOINLINE static void use_asset(void) {
    pthread_t loader;
    pthread_create(&loader, NULL, load, NULL);
    while (sem_wait(&is_held) != 0)
        continue;
    pthread_mutex_lock(&asset_mutex);
    pthread_mutex_unlock(&asset_mutex);
    pthread_detach(loader);
}

NOINLINE static void touch_particles(void) {
    const size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
}

/* A disk may be fast, so it writes until enough time has passed. */
NOINLINE static void save_game(void) {
    static char block[1 << 16];
    const int file = open(save_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    const long long end = read_clock(CLOCK_MONOTONIC) + 200LL * MS;
    while (read_clock(CLOCK_MONOTONIC) < end)
        if (write(file, block, sizeof block) < 0 || fsync(file) != 0)
            exit(1);
    close(file);
}

static void *compete(void *unused) {
    while (!rivals_may_end)
        continue;
    return unused;
}

NOINLINE static void share_the_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_t rivals[RIVALS];
    for (int i = 0; i < RIVALS; i++) {
        pthread_create(&rivals[i], NULL, compete, NULL);
        pthread_detach(rivals[i]);
    }
    for (int i = 0; i < 20; i++)
        sched_yield();
    draw_scene();
    rivals_may_end = true;
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } stutters[] = {{"computation", find_paths},
                    {"lock", use_asset},
                    {"faults", touch_particles},
                    {"disk", save_game},
                    {"rival", share_the_core}};
    if (count != 2)
        return 2;
    save_path = words[1];
    sem_init(&is_held, 0, 0);
    ptop_frame_mark();
    for (int frame = 1; frame < 6 * FRAMES_APART; frame++) {
        draw_scene();
        if (frame % FRAMES_APART == 0) {
            stutters[frame / FRAMES_APART - 1].run();
            printf("%s %d\n", stutters[frame / FRAMES_APART - 1].name, frame);
        }
        wait_for_display();
        ptop_frame_mark();
    }
    return 0;
}
