/* Two threads take two locks in opposite orders, and so never end. */
#include <pthread.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

static void *audit(void *unused) {
    pthread_mutex_lock(&journal);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&accounts);
    return unused;
}

static void transfer(void) {
    pthread_mutex_lock(&accounts);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&journal);
}

int main(void) {
    pthread_t auditor;
    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_create(&auditor, NULL, audit, NULL);
    transfer();
    return 0;
}
