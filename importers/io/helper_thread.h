/* importers/io/helper_thread.h: a thread that takes no signals, so that handlers run where the
 * program expects them. */
#ifndef PTOP_IMPORTERS_IO_HELPER_THREAD_H
#define PTOP_IMPORTERS_IO_HELPER_THREAD_H

#include <pthread.h>
#include <signal.h>

/* As pthread_create. */
static inline int ptop_start_helper_thread(pthread_t *thread, const pthread_attr_t *attributes,
                                           void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int fault = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return fault;
}

#endif
