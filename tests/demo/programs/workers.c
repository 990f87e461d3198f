/* Readers of a cache wait for a thread that keeps its lock during slow input. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { READERS = 3, REFRESHES = 20 };

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_done;

static void look_up(void) {
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
}

static void refresh_cache(void) {
    pthread_mutex_lock(&cache_lock);
    usleep(20000);
    pthread_mutex_unlock(&cache_lock);
}

static void *serve(void *unused) {
    while (!is_done) {
        look_up();
        usleep(1000);
    }
    return unused;
}

int main(void) {
    pthread_t readers[READERS];
    for (int i = 0; i < READERS; i++)
        pthread_create(&readers[i], NULL, serve, NULL);
    for (int i = 0; i < REFRESHES; i++) {
        refresh_cache();
        usleep(5000);
    }
    is_done = 1;
    for (int i = 0; i < READERS; i++)
        pthread_join(readers[i], NULL);
    return 0;
}
