/* record/target/libc.h: what the headers of glibc 2.28 and Linux 4.18 lack.
 * A library that is built with those may run on any later glibc, and must do as well there. So code
 * asks at run time what the C library has, and never leaves a part out by its version. */
#ifndef PTOP_RECORD_TARGET_LIBC_H
#define PTOP_RECORD_TARGET_LIBC_H

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Calls since Linux 5.1 have one number on all processors. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* Whether the process has never had a second thread. Its address is NULL before glibc 2.32. */
extern char __libc_single_threaded __attribute__((weak));

#if defined(__GLIBC__) && __GLIBC_MINOR__ < 30
#define gettid() ((pid_t)syscall(SYS_gettid))

int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
#endif

#if defined(__GLIBC__) && __GLIBC_MINOR__ < 34
int execveat(int, const char *, char *const[], char *const[], int);
#endif

#if defined(__GLIBC__) && __GLIBC_MINOR__ < 35
/* As on x86-64 and ARM64. */
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
#endif

#endif
