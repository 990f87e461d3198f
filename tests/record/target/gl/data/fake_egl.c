/* A GL library with what Mesa's software renderer lacks: a clock of its own that is 36 bits wide
 * and wraps 50 ms after its first reading, and a GPU that runs 30 ms behind. glFinish makes that
 * clock jump. To wait for a result is counted as a GL error. A swap returns -DANSWER. */
#include <stdint.h>
#include <string.h>
#include <time.h>

#ifndef ANSWER
#define ANSWER 1
#endif
enum { MS = 1000000, BITS = 36, GL_VERSION = 0x1F02 };

static int64_t origin, jump, due[1024];
static uint64_t stamps[1024];
static unsigned queries, waits;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static uint64_t counter_at(int64_t time) {
    origin = origin ? origin : time;
    return (uint64_t)(time - origin - 50 * MS + jump) % (UINT64_C(1) << BITS);
}

static void nothing(void) {
}
static const char *get_string(unsigned name) {
    return name == GL_VERSION ? "3.3" : "fake";
}
static void get_bits(unsigned target, unsigned name, int *out) {
    *out = BITS;
}
static void get_time(unsigned name, uint64_t *out) {
    *out = counter_at(now());
}
static void generate(int count, unsigned *out) {
    while (count--)
        *out++ = ++queries;
}
static void stamp(unsigned query) {
    due[query] = now() + 30 * MS;
    stamps[query] = counter_at(due[query]);
}
static void get_readiness(unsigned query, unsigned name, unsigned *out) {
    *out = now() >= due[query];
}
static void get_result(unsigned query, unsigned name, uint64_t *out) {
    waits += now() < due[query];
    *out = stamps[query];
}
static void finish(void) {
    jump += INT64_C(5000) * MS;
}
static unsigned get_error(void) {
    return waits;
}

unsigned eglSwapBuffers(void *display, void *surface) {
    return ANSWER;
}

static unsigned swap_with_damage(void *display, void *surface, const int *damage, int count) {
    eglSwapBuffers(display, surface);
    return (unsigned)damage[count - 1];
}

void *eglGetCurrentContext(void) {
    return &origin;
}

void *eglGetProcAddress(const char *name) {
    static const struct {
        const char *name;
        void *function;
    } all[] = {{"glGetString", get_string},
               {"glGetQueryiv", get_bits},
               {"glGetInteger64v", get_time},
               {"glGenQueries", generate},
               {"glQueryCounter", stamp},
               {"glGetQueryObjectuiv", get_readiness},
               {"glGetQueryObjectui64v", get_result},
               {"glFinish", finish},
               {"glGetError", get_error},
               {"eglSwapBuffers", eglSwapBuffers},
               {"eglSwapBuffersWithDamageKHR", swap_with_damage}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (strcmp(name, all[i].name) == 0)
            return all[i].function;
    return name[0] == 'g' ? nothing : NULL;
}
