#include "record/target/library/gl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "record/target/library/clock.h"

enum {
    GL_RENDERER = 0x1F01,
    GL_VERSION = 0x1F02,
    GL_EXTENSIONS = 0x1F03,
    GL_NUM_EXTENSIONS = 0x821D,
    GL_QUERY_COUNTER_BITS = 0x8864,
    GL_QUERY_RESULT = 0x8866,
    GL_QUERY_RESULT_AVAILABLE = 0x8867,
    GL_TIMESTAMP = 0x8E28,
    GL_QUERY_BUFFER = 0x9192,
    GL_QUERY_BUFFER_BINDING = 0x9193,
};

typedef void *finder_function(const char *name);

static bool store(void *slot, void *function) {
    memcpy(slot, &function, sizeof function);
    return function != NULL;
}

/* The library with the context is never closed, since its functions are kept. */
static finder_function *find_context(struct gl *gl) {
    static const struct {
        const char *library, *current_context, *finder;
    } systems[] = {
        {"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
        {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
        {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"},
    };
    /* To name dlopen would make the linker warn about every static program. */
    void *(*open_library)(const char *, int);
    if (!store(&open_library, dlsym(RTLD_DEFAULT, "dlopen")))
        return NULL;
    for (size_t i = 0; i < PTOP_COUNT(systems); i++) {
        void *library = open_library(systems[i].library, RTLD_LAZY | RTLD_NOLOAD);
        if (!library)
            continue;
        finder_function *find = NULL;
        if (store(&gl->current_context, dlsym(library, systems[i].current_context)) &&
            store(&find, dlsym(library, systems[i].finder)))
            gl->context = gl->current_context();
        if (gl->context)
            return find;
        dlclose(library);
    }
    return NULL;
}

static bool load(void *slot, finder_function *find, const char *name, const char *suffix) {
    char whole[32];
    snprintf(whole, sizeof whole, "gl%s%s", name, suffix);
    return store(slot, find(whole));
}

#define LOAD(name, suffix) load(&gl->name, find, #name, suffix)

struct version {
    bool is_es;
    long number; /* 33 for 3.3 */
};

static struct version parse_version(const char *text) {
    char *end;
    const long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    const long minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    return (struct version){strstr(text, "OpenGL ES") == text, major * 10 + minor};
}

/* A core context refuses to give the whole list, and an old one to give its items. */
static bool has_extension(const struct gl *gl, struct version version, const char *name) {
    int32_t count = 1;
    const bool has_items = version.number >= 30 && gl->GetStringi;
    if (has_items)
        gl->GetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (int32_t i = 0; i < count; i++) {
        const char *list =
            has_items ? gl->GetStringi(GL_EXTENSIONS, (uint32_t)i) : gl->GetString(GL_EXTENSIONS);
        struct ptop_text rest = ptop_text_of(list ? list : ""), item;
        while (ptop_text_split(&rest, ' ', &item))
            if (ptop_text_is(item, name))
                return true;
    }
    return false;
}

/* That a function is found says nothing: a finder makes up a stub for any name. */
static bool load_timer(struct gl *gl, finder_function *find, struct version version) {
    /* GLES 2 may lack a way to read the GPU's clock, and only an error would tell. */
    TRY(version.is_es
            ? version.number >= 30 && has_extension(gl, version, "GL_EXT_disjoint_timer_query")
            : version.number >= 33 || has_extension(gl, version, "GL_ARB_timer_query"));
    const char *suffix = version.is_es ? "EXT" : "";
    TRY(LOAD(GenQueries, suffix) && LOAD(DeleteQueries, suffix) && LOAD(QueryCounter, suffix) &&
        LOAD(GetQueryiv, suffix) && LOAD(GetQueryObjectuiv, suffix) &&
        LOAD(GetQueryObjectui64v, suffix) && LOAD(GetInteger64v, ""));
    int32_t bits = 0;
    gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    TRY(bits > 0);
    gl->counter_mask = UINT64_MAX >> (64 - PTOP_MIN(bits, 64));
    return true;
}

enum gl_support gl_open(struct gl *gl) {
    *gl = (struct gl){0};
    finder_function *find = find_context(gl);
    /* The program must not see the errors of that search. */
    dlerror();
    if (!find)
        return GL_HAS_NO_CONTEXT;
    if (!(LOAD(GetString, "") && LOAD(GetIntegerv, "") && LOAD(BindBuffer, "") && LOAD(Flush, "")))
        return GL_HAS_NO_TIMER;
    LOAD(GetStringi, "");
    const char *text = gl->GetString(GL_VERSION), *renderer = gl->GetString(GL_RENDERER);
    const struct version version = parse_version(text ? text : "");
    if (!load_timer(gl, find, version))
        return GL_HAS_NO_TIMER;
    gl->has_query_buffers =
        !version.is_es &&
        (version.number >= 44 || has_extension(gl, version, "GL_ARB_query_buffer_object") ||
         has_extension(gl, version, "GL_AMD_query_buffer_object"));
    gl->renders_by_tiles = renderer && strstr(renderer, "llvmpipe");
    return GL_HAS_TIMER;
}

void gl_stamp(const struct gl *gl, uint32_t query) {
    gl->QueryCounter(query, GL_TIMESTAMP);
    /* llvmpipe runs a whole batch on one tile after another, so only its end has a true time. */
    if (gl->renders_by_tiles)
        gl->Flush();
}

/* While a query buffer is bound, results are written there, and a pointer is taken as an offset. */
uint32_t gl_begin_reading(const struct gl *gl) {
    int32_t query_buffer = 0;
    if (gl->has_query_buffers)
        gl->GetIntegerv(GL_QUERY_BUFFER_BINDING, &query_buffer);
    if (query_buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    return (uint32_t)query_buffer;
}

void gl_end_reading(const struct gl *gl, uint32_t query_buffer) {
    if (query_buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, query_buffer);
}

bool gl_is_ready(const struct gl *gl, uint32_t query) {
    uint32_t is_ready = 0;
    gl->GetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &is_ready);
    return is_ready;
}

uint64_t gl_read_stamp(const struct gl *gl, uint32_t query) {
    uint64_t stamp = 0;
    gl->GetQueryObjectui64v(query, GL_QUERY_RESULT, &stamp);
    return stamp;
}

struct gl_moment gl_now(const struct gl *gl) {
    enum { MOST_TRIES = 3, SMALL_DOUBT = 20 * PTOP_NS_PER_US };
    struct gl_moment best = {.doubt = INT64_MAX};
    for (int i = 0; i < MOST_TRIES && best.doubt > SMALL_DOUBT; i++) {
        int64_t stamp = 0;
        const int64_t before = monotonic_nanoseconds();
        gl->GetInteger64v(GL_TIMESTAMP, &stamp);
        const int64_t doubt = (monotonic_nanoseconds() - before) / 2;
        if (doubt < best.doubt)
            best = (struct gl_moment){(uint64_t)stamp, before + doubt, doubt};
    }
    return best;
}

int64_t gl_time_of(const struct gl *gl, struct gl_moment now, uint64_t stamp) {
    /* A narrow counter wraps: one of 36 bits, about every minute. */
    const uint64_t age = (now.stamp - stamp) & gl->counter_mask;
    return age < (uint64_t)now.time ? now.time - (int64_t)age : 0;
}
