/* churn: keeps the allocator's and the dynamic loader's locks busy for 2 s,
 * so that a profiler that takes them in a signal handler or across fork hangs.
 * Right answer: it ends. Samples fall under churn_malloc (two threads),
 * churn_dlopen (libm and libz, each called and unloaded), churn_phdr and
 * churn_fork. Each child allocates and leaves by _exit; exit would need loader
 * locks that another thread may have held at the fork.
 * Last line: "churn: ok". */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

static atomic_int stop, failures;

NOINLINE static void *churn_malloc(void *unused) {
    void *slots[256] = {0};
    for (unsigned x = 1; !stop; x = x * 1664525 + 1013904223) {
        free(slots[x >> 24]);
        slots[x >> 24] = malloc(16 + (x >> 8) % 8192);
    }
    for (int i = 0; i < 256; i++)
        free(slots[i]);
    return unused;
}

NOINLINE static void *churn_dlopen(void *unused) {
    static const unsigned char zeros[16384];
    while (!stop) {
        void *m = dlopen("libm.so.6", RTLD_NOW);
        double (*cosine)(double) = m ? dlsym(m, "cos") : NULL;
        failures += !cosine;
        for (int i = 0; cosine && i < 1000; i++)
            cosine(i);
        if (m)
            dlclose(m);

        void *z = dlopen("libz.so.1", RTLD_NOW); /* optional */
        if (!z)
            continue;
        unsigned long (*crc)(unsigned long, const void *, unsigned) = dlsym(z, "crc32");
        crc(0, zeros, sizeof zeros);
        dlclose(z);
    }
    return unused;
}

NOINLINE static int count_object(struct dl_phdr_info *info, size_t size, void *count) {
    (void)info, (void)size;
    ++*(int *)count;
    return 0;
}

NOINLINE static void *churn_phdr(void *unused) {
    while (!stop) {
        int count = 0;
        dl_iterate_phdr(count_object, &count);
        failures += count < 2;
    }
    return unused;
}

NOINLINE static void *churn_fork(void *unused) {
    while (!stop) {
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            void *volatile block = malloc(5000);
            free(block);
            _exit(7);
        }
        failures += child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
                    WEXITSTATUS(status) != 7;
    }
    return unused;
}

int main(void) {
    static void *(*const bodies[5])(void *) = {churn_malloc, churn_malloc, churn_dlopen, churn_phdr,
                                               churn_fork};
    pthread_t threads[5];
    struct timespec end;

    for (int i = 0; i < 5; i++)
        if (pthread_create(&threads[i], NULL, bodies[i], NULL) != 0)
            return 2;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_sec += 2;
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) != 0)
        continue;
    stop = 1;
    for (int i = 0; i < 5; i++)
        pthread_join(threads[i], NULL);
    puts(failures ? "churn: FAIL" : "churn: ok");
    return failures != 0;
}
