/* For SIGEV_THREAD, libc makes threads without calling pthread_create. So the program's function
 * is replaced by one that starts sampling first. Each function has its own stand-in for good: a
 * thread may still start after its timer has gone, so nothing that it needs could be freed. */
#include <errno.h>
#include <string.h>

#include "record/target/preload/thread.h"

typedef void notify_function(union sigval);

/* clang-format off */
#define STAND_INS(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
/* clang-format on */
enum { STAND_IN_COUNT = 16 };

static notify_function *_Atomic functions[STAND_IN_COUNT];

/* It ends in a tail call, which keeps it out of the program's stacks. */
#define DEFINE_STAND_IN(index)                       \
    static void notify_##index(union sigval value) { \
        thread_adopt();                              \
        functions[index](value);                     \
    }
STAND_INS(DEFINE_STAND_IN)

#define NAME_STAND_IN(index) notify_##index,
static notify_function *const stand_ins[STAND_IN_COUNT] = {STAND_INS(NAME_STAND_IN)};

/* When all are taken, the function is left to the outside sampler. */
static notify_function *stand_in_for(notify_function *function) {
    for (size_t i = 0; function && i < STAND_IN_COUNT; i++) {
        notify_function *holder = NULL;
        if (atomic_compare_exchange_strong(&functions[i], &holder, function) || holder == function)
            return stand_ins[i];
    }
    return function;
}

static bool needs_stand_in(const struct sigevent *event, struct sigevent *out) {
    if (!event || event->sigev_notify != SIGEV_THREAD)
        return false;
    thread_expect_others();
    *out = *event;
    out->sigev_notify_function = stand_in_for(event->sigev_notify_function);
    return true;
}

/* Before glibc 2.34 the real ones are in librt. A library that was opened with dlopen may have
 * loaded it, late and out of our sight. */
static bool find_in_librt(void *function, const char *name) {
    void *librt = dlopen("librt.so.1", RTLD_LAZY), *address = librt ? dlsym(librt, name) : NULL;
    memcpy(function, &address, sizeof address);
    if (!address)
        errno = ENOSYS;
    return address != NULL;
}

WRAPPER int timer_create(clockid_t clock_id, struct sigevent *evp, timer_t *timerid) {
    struct sigevent ours;
    __typeof__(timer_create) *create = real()->timer_create;
    if (!create && !find_in_librt(&create, "timer_create"))
        return -1;
    return create(clock_id, needs_stand_in(evp, &ours) ? &ours : evp, timerid);
}

WRAPPER int mq_notify(mqd_t mqdes, const struct sigevent *notification) {
    struct sigevent ours;
    __typeof__(mq_notify) *notify = real()->mq_notify;
    if (!notify && !find_in_librt(&notify, "mq_notify"))
        return -1;
    return notify(mqdes, needs_stand_in(notification, &ours) ? &ours : notification);
}
