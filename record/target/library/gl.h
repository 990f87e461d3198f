/* record/target/library/gl.h: the timestamp queries of one OpenGL or OpenGL ES context. It uses the
 * GL library that the program has loaded, and makes no call that the context would refuse. */
#ifndef PTOP_RECORD_TARGET_LIBRARY_GL_H
#define PTOP_RECORD_TARGET_LIBRARY_GL_H

#include <stdbool.h>
#include <stdint.h>

struct gl {
    void *context;
    void *(*current_context)(void);
    uint64_t counter_mask;
    bool has_query_buffers, renders_by_tiles;

    const char *(*GetString)(uint32_t name), *(*GetStringi)(uint32_t name, uint32_t index);
    void (*GetIntegerv)(uint32_t name, int32_t *out);
    void (*GetInteger64v)(uint32_t name, int64_t *out);
    void (*BindBuffer)(uint32_t target, uint32_t buffer);
    void (*Flush)(void);
    void (*GenQueries)(int32_t count, uint32_t *out);
    void (*DeleteQueries)(int32_t count, const uint32_t *queries);
    void (*QueryCounter)(uint32_t query, uint32_t target);
    void (*GetQueryiv)(uint32_t target, uint32_t name, int32_t *out);
    void (*GetQueryObjectuiv)(uint32_t query, uint32_t name, uint32_t *out);
    void (*GetQueryObjectui64v)(uint32_t query, uint32_t name, uint64_t *out);
};

enum gl_support { GL_HAS_NO_CONTEXT, GL_HAS_NO_TIMER, GL_HAS_TIMER };

/* For the calling thread's current context. The rest need that one to be current. */
enum gl_support gl_open(struct gl *gl);

static inline bool gl_is_current(const struct gl *gl) {
    return gl->current_context() == gl->context;
}

/* Has the GPU note the time at which it finishes all earlier commands. */
void gl_stamp(const struct gl *gl, uint32_t query);

/* Results are read between these two. The second takes what the first returns. */
uint32_t gl_begin_reading(const struct gl *gl);
void gl_end_reading(const struct gl *gl, uint32_t query_buffer);

/* If so, all earlier ones are too. */
bool gl_is_ready(const struct gl *gl, uint32_t query);
/* Waits, unless it is ready. */
uint64_t gl_read_stamp(const struct gl *gl, uint32_t query);

/* One moment on both clocks, give or take `doubt`. Reading it does not wait for rendering. */
struct gl_moment {
    uint64_t stamp;
    int64_t time, doubt;
};
struct gl_moment gl_now(const struct gl *gl);

/* Of a stamp from before that moment, on CLOCK_MONOTONIC. */
int64_t gl_time_of(const struct gl *gl, struct gl_moment now, uint64_t stamp);

#endif
