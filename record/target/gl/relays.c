#include "record/target/gl/relays.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "record/target/gl/swap.h"

static bool is_same(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

enum role role_of(const char *name) {
    static const struct {
        char name[32];
        enum role role;
    } known[] = {
        {"glXSwapBuffers", ROLE_SWAP},
        {"eglSwapBuffers", ROLE_SWAP},
        {"eglSwapBuffersWithDamageKHR", ROLE_SWAP},
        {"eglSwapBuffersWithDamageEXT", ROLE_SWAP},
        {"glXGetProcAddress", ROLE_FINDER},
        {"glXGetProcAddressARB", ROLE_FINDER},
        {"eglGetProcAddress", ROLE_FINDER},
    };
    for (size_t i = 0; name && i < sizeof known / sizeof *known; i++)
        if (is_same(name, known[i].name))
            return known[i].role;
    return ROLE_NONE;
}

/* A library that is loaded again at another address takes new relays. */
#define EIGHT_RELAYS(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_RELAY(X) \
    EIGHT_RELAYS(X, 00) EIGHT_RELAYS(X, 01) EIGHT_RELAYS(X, 02) EIGHT_RELAYS(X, 03)
enum { RELAY_COUNT = 32 };

static void *_Atomic swaps[RELAY_COUNT], *_Atomic finders[RELAY_COUNT];

#define DEFINE_RELAYS(n)                                                             \
    static unsigned relay_swap_##n(SWAP_PARAMETERS) {                                \
        return swap_and_report(SWAP_ARGUMENTS, POINTER_AS(swap_function, swaps[n])); \
    }                                                                                \
    static void *relay_finder_##n(const char *name) {                                \
        return find_and_relay(name, POINTER_AS(finder_function, finders[n]));        \
    }
EACH_RELAY(DEFINE_RELAYS)

#define AS_ROW(n) {relay_swap_##n, relay_finder_##n},
static const struct {
    swap_function *swap;
    finder_function *find;
} relays[RELAY_COUNT] = {EACH_RELAY(AS_ROW)};

void *relay_for(void *real, enum role role) {
    void *_Atomic *targets = role == ROLE_SWAP ? swaps : finders;
    for (size_t i = 0; real && role != ROLE_NONE && i < RELAY_COUNT; i++) {
        void *relay =
            role == ROLE_SWAP ? POINTER_AS(void, relays[i].swap) : POINTER_AS(void, relays[i].find);
        void *taken = NULL;
        if (real == relay || atomic_compare_exchange_strong(&targets[i], &taken, real) ||
            taken == real)
            return relay;
    }
    return real;
}

void *find_and_relay(const char *name, finder_function *find) {
    return relay_for(find(name), role_of(name));
}
