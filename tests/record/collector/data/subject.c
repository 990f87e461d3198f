/* A program to record. Each argument is a step:
 *   work    spends 0.1 s of CPU time in work      other  the same, in other_work
 *   ready   prints a line                         input  works until standard input has a byte
 *   daemon  forks, and the parent exits           state  prints what it inherited
 *   segv, _exit  end it                           trap   makes SIGINT, SIGTERM and SIGHUP exit
 *   threads runs named threads, one after another        with 100 plus their number */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned sink;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void spin(double seconds) {
    for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (unsigned i = 0; i < 100000; i++)
            sink += i;
}

static void work(void) {
    spin(0.1);
}

static void other_work(void) {
    spin(0.1);
}

static void leave(int number) {
    _exit(100 + number);
}

static void *take_name(void *name) {
    pthread_setname_np(pthread_self(), "early");
    spin(0.03);
    pthread_setname_np(pthread_self(), name);
    return NULL;
}

static void run_threads(void) {
    static char names[][8] = {"first", "second"};
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, take_name, names[i]) == 0)
            pthread_join(thread, NULL);
    }
}

static void print_state(void) {
    sigset_t mask;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("signal %d %d %d\n", number, action.sa_handler == SIG_IGN,
               sigismember(&mask, number));
    }
    for (int descriptor = 0; descriptor < 256; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("descriptor %d\n", descriptor);
}

static void take_step(const char *step) {
    if (strcmp(step, "work") == 0)
        work();
    else if (strcmp(step, "other") == 0)
        other_work();
    else if (strcmp(step, "ready") == 0)
        puts("ready");
    else if (strcmp(step, "threads") == 0)
        run_threads();
    else if (strcmp(step, "state") == 0)
        print_state();
    else if (strcmp(step, "segv") == 0)
        raise(SIGSEGV);
    else if (strcmp(step, "_exit") == 0)
        _exit(3);
    else if (strcmp(step, "daemon") == 0 && fork() != 0)
        exit(0);
    else if (strcmp(step, "input") == 0)
        while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0)
            spin(0.01);
    else if (strcmp(step, "trap") == 0) {
        signal(SIGINT, leave);
        signal(SIGTERM, leave);
        signal(SIGHUP, leave);
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return 0;
}
