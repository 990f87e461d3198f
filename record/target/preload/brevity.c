#include "record/target/preload/brevity.h"

#include <sys/auxv.h>

#include "record/target/preload/session.h"

enum { BRIEF_NANOSECONDS = 500000 };

static uint32_t kind;
static uint64_t began_at;
static bool is_expected;

/* FNV-1a of the path. The top bit sets it apart from the number of an image. */
static uint32_t kind_of_program(void) {
    uint32_t hash = UINT32_C(2166136261);
    for (const char *path = (const char *)getauxval(AT_EXECFN); path && *path; path++)
        hash = (hash ^ (uint8_t)*path) * UINT32_C(16777619);
    return hash | UINT32_C(1) << 31;
}

static _Atomic uint32_t *hint(void) {
    return &session.arena->brief_kinds[kind % PTOP_BREVITY_HINTS];
}

void brevity_begin(uint32_t parent_image) {
    kind = parent_image ? parent_image : kind_of_program();
    began_at = clock_nanoseconds(CLOCK_MONOTONIC);
    is_expected = atomic_exchange(hint(), 0) == kind;
}

bool brevity_is_expected(void) {
    return is_expected;
}

void brevity_end(void) {
    if (session.arena && clock_nanoseconds(CLOCK_MONOTONIC) - began_at < BRIEF_NANOSECONDS)
        *hint() = kind;
}
