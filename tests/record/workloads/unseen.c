/* unseen: works where a sampler inside the process tends not to look.
 * Usage: unseen brief   300 ms in request, on threads that are shorter than a period
 *        unseen timer   300 ms in on_timer, on threads that libc makes, 2 ms on each
 * Last line: "unseen: ok". */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tests/record/workloads/workload.h"

static void *request(void *unused) {
    burn_us(470); /* it overshoots by about 30 */
    return unused;
}

static void on_timer(union sigval finished) {
    burn_us(2000);
    sem_post(finished.sival_ptr);
}

static int serve_requests(void) {
    pthread_t thread;
    for (int i = 0; i < 600; i++)
        if (pthread_create(&thread, NULL, request, NULL) || pthread_join(thread, NULL))
            return 1;
    return 0;
}

static int fire_timers(void) {
    static sem_t finished;
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = on_timer,
                             .sigev_value.sival_ptr = &finished};
    sem_init(&finished, 0, 0);
    for (int i = 0; i < 150; i++)
        if (timer_create(CLOCK_MONOTONIC, &event, &timer) ||
            timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) ||
            sem_wait(&finished) || timer_delete(timer))
            return 1;
    return event.sigev_notify_function != on_timer;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "timer") == 0 ? fire_timers() : serve_requests())
        return 1;
    puts("unseen: ok");
    return 0;
}
