#include "record/target/library/names.h"

#include <errno.h>
#include <pthread.h>

#include "core/model/strings.h"
#include "core/zones/words.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ptop_strings strings;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void give_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void guard_forks(void) {
    pthread_atfork(take_lock, give_lock, give_lock);
}

static void enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    take_lock();
}

struct ptop_text text_within_bounds(const char *text) {
    size_t len = text ? strnlen(text, PTOP_MOST_TEXT_BYTES) : 0;
    while (len && (text[len] & 0xC0) == 0x80)
        len--;
    return (struct ptop_text){len ? text : "", len};
}

static bool intern(struct ptop_text name, ptop_string_id *out, struct ptop_error *err) {
    TRY(strings.texts.len || ptop_strings_init(&strings, err));
    /* Names made from data would otherwise grow without bound. */
    if (strings.texts.len >= PTOP_MOST_NAMES && !ptop_strings_find(&strings, name, out))
        name = ptop_text_of("[too many names]");
    return ptop_strings_intern(&strings, name, out, err);
}

ptop_id ptop_id_of(const char *name) {
    const int saved_errno = errno;
    struct ptop_error err;
    ptop_string_id id;
    enter();
    const bool ok = intern(text_within_bounds(name), &id, &err);
    give_lock();
    errno = saved_errno;
    return ok ? id.i : 0;
}

const char *ptop_name_of(ptop_id id) {
    enter();
    const char *name = id < strings.texts.len ? strings.texts.at[id].at : id ? NULL : "";
    give_lock();
    return name;
}

struct ptop_text names_text(ptop_id id) {
    return text_within_bounds(ptop_name_of(id));
}
