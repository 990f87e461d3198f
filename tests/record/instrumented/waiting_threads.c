/* Frames of which the seventh waits for a loader, beside a thread that sleeps until the exit. */
#include <pthread.h>
#include <ptop.h>
#include <time.h>
#include <unistd.h>

static void *sleep_for_ever(void *unused) {
    while (pause() != 0)
        continue;
    return unused;
}

static void *load(void *unused) {
    pthread_setname_np(pthread_self(), "loader");
    for (struct timespec used = {0}; !used.tv_sec && used.tv_nsec < 200000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

__attribute__((noinline)) static int wait_for_loader(void) {
    pthread_t loader;
    return pthread_create(&loader, NULL, load, NULL) || pthread_join(loader, NULL);
}

int main(void) {
    pthread_t sleeper;
    if (pthread_create(&sleeper, NULL, sleep_for_ever, NULL))
        return 1;
    for (int frame = 1; frame <= 20; frame++) {
        ptop_frame_mark();
        usleep(10000);
        /* By now the sleeper has started, under the name of its parent. */
        if (frame == 5 && pthread_setname_np(sleeper, "sleeper"))
            return 1;
        if (frame == 7 && wait_for_loader())
            return 1;
    }
    ptop_frame_mark();
    return 0;
}
