/* Prints the nanoseconds of CPU time for an uncontended lock and unlock, a line for each round:
 * through the functions that the program would call, and then through libc's own.
 * Usage: lock_pairs mutex|read|write alone|threaded */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 41, PAIRS = 200000 };

typedef int lock_function(void *);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_pair(void *library, const char *take, const char *give, void *lock) {
    lock_function *taking = (lock_function *)dlsym(library, take);
    lock_function *giving = (lock_function *)dlsym(library, give);
    const double start = now();
    for (int i = 0; i < PAIRS; i++) {
        taking(lock);
        giving(lock);
    }
    return (now() - start) / PAIRS;
}

static void *do_nothing(void *unused) {
    return unused;
}

int main(int argc, char **argv) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    void *libc = dlopen("libpthread.so.0", RTLD_NOW);
    if (argc != 3 || !libc)
        return 2;
    const int is_mutex = strcmp(argv[1], "mutex") == 0;
    const char *take = is_mutex                       ? "pthread_mutex_lock"
                       : strcmp(argv[1], "read") == 0 ? "pthread_rwlock_rdlock"
                                                      : "pthread_rwlock_wrlock";
    const char *give = is_mutex ? "pthread_mutex_unlock" : "pthread_rwlock_unlock";
    void *lock = is_mutex ? (void *)&mutex : (void *)&rwlock;
    /* Until there is a second thread, libc does without atomic instructions. */
    pthread_t thread;
    if (strcmp(argv[2], "threaded") == 0 &&
        (pthread_create(&thread, NULL, do_nothing, NULL) || pthread_join(thread, NULL)))
        return 2;
    for (int round = 0; round < ROUNDS; round++) {
        const double usual = time_pair(RTLD_DEFAULT, take, give, lock);
        printf("%.3f %.3f\n", usual, time_pair(libc, take, give, lock));
    }
    return 0;
}
