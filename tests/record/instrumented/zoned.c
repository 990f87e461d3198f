/* Scenes with known zones, for recording. */
#include <poll.h>
#include <pthread.h>
#include <ptop.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int64_t cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static __attribute__((noinline)) void spin(int us) {
    for (const int64_t end = cpu_us() + us; cpu_us() < end;)
        for (volatile int i = 0; i < 2000; i++)
            continue;
}

static __attribute__((constructor)) void before_main(void) {
    PTOP_ZONE("before main");
    spin(100);
}

/* Frames of 2 ms; the seventh takes 200 ms more. */
static void frames(void) {
    PTOP_ZONE("run");
    ptop_frame_mark();
    for (int frame = 1; frame <= 20; frame++) {
        {
            PTOP_ZONE("update");
            spin(2000);
            if (frame == 7) {
                PTOP_ZONE_NAMED("stutter");
                ptop_zone_argument(42);
                ptop_zone_text("level \"2\"\033[31m");
                ptop_message("loading");
                spin(200000);
            }
        }
        ptop_plot("entities", frame * 1.5);
        ptop_frame_mark();
    }
}

/* Prints how many there were. */
static void frames_until_input_ends(void) {
    PTOP_ZONE("run");
    int count = 0;
    for (ptop_frame_mark(); poll(&(struct pollfd){.events = POLLIN}, 1, 10) == 0; count++) {
        {
            PTOP_ZONE("update");
            spin(100);
        }
        ptop_frame_mark();
    }
    printf("%d\n", count);
}

static void *work(void *name) {
    for (int i = 0; i < 1000; i++) {
        PTOP_ZONE_NAMED(name);
        spin(1);
    }
    return NULL;
}

static void family(void) {
    PTOP_ZONE("parent");
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, work, "first");
    pthread_create(&threads[1], NULL, work, "second");
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    if (fork() == 0) {
        work("child");
        _exit(0);
    }
    wait(NULL);
}

static void hang(void) {
    PTOP_ZONE("outer");
    work("done");
    PTOP_ZONE("stuck");
    spin(300000);
    raise(SIGKILL);
}

static void await_prompt(void) {
    puts("waiting");
    fflush(stdout);
    getchar();
}

/* Between its two prompts it writes more than a ring holds. */
static void flood(void) {
    PTOP_ZONE("outer");
    ptop_frame_mark();
    await_prompt();
    {
        PTOP_ZONE("ends in the gap");
        for (int i = 0; i < 1000000; i++) {
            PTOP_ZONE("tiny");
        }
    }
    PTOP_ZONE("begins in the gap");
    await_prompt();
    work("after");
    ptop_frame_mark();
    ptop_frame_mark();
}

static void count_zone(void *count, const ptop_report_row *row) {
    *(uint64_t *)count += row->count;
}

static void report_too(void) {
    uint64_t count = 0;
    ptop_report_start();
    for (int i = 0; i < 20; i++)
        work("both");
    ptop_report(count_zone, &count);
    ptop_report_stop();
    printf("%d\n", (int)count);
}

static void unbalanced(void) {
    PTOP_ZONE("outer");
    ptop_zone_begin(ptop_id_of("forgotten"));
}

int main(int argc, char **argv) {
    const char *scene = argv[argc - 1];
    if (strcmp(scene, "frames") == 0)
        frames();
    else if (strcmp(scene, "endless") == 0)
        frames_until_input_ends();
    else if (strcmp(scene, "family") == 0)
        family();
    else if (strcmp(scene, "hang") == 0)
        hang();
    else if (strcmp(scene, "flood") == 0)
        flood();
    else if (strcmp(scene, "report") == 0)
        report_too();
    else
        unbalanced();
    return 0;
}
