/* GPU zones wait in a pool, in the order in which they began, until the GPU has run them. An
 * outermost zone is sent with all that it holds, so no zone is ever recorded without its parent. */
#include <errno.h>
#include <stdlib.h>

#include "core/base/time.h"
#include "record/target/library/events.h"
#include "record/target/library/gl.h"

enum { POOL_ZONES = 8192, ZONES_A_BATCH = 64 };
enum edge { EDGE_BEGIN, EDGE_END, EDGE_COUNT };

struct gpu_zone {
    ptop_id name;
    uint32_t depth, parent;
    /* Only for an outermost zone. */
    uint32_t size;       /* itself and those within, once it has ended */
    bool has_lost_end;   /* of itself, or of one within */
    int64_t issued_time; /* on the CPU */
};

/* Positions count up, and wrap. */
struct ptop_gpu {
    struct gl gl;
    uint32_t first, end;           /* of the zones in the pool */
    uint32_t outermost, innermost; /* of those that are open, if `depth` is not 0 */
    uint32_t depth;
    uint64_t left_out;      /* open zones, within those, that are not being timed */
    enum ptop_gpu_loss why; /* they were left out */
    uint32_t zones_with_queries;
    int64_t last_end;
    struct gpu_zone zones[POOL_ZONES];
    uint32_t queries[POOL_ZONES * EDGE_COUNT];
};

static struct gpu_zone *zone_at(ptop_gpu *gpu, uint32_t position) {
    return &gpu->zones[position % POOL_ZONES];
}

static uint32_t query_at(const ptop_gpu *gpu, uint32_t position, enum edge edge) {
    return gpu->queries[position % POOL_ZONES * EDGE_COUNT + edge];
}

static ptop_gpu *open_current_context(void) {
    struct gl gl;
    const enum gl_support support = gl_open(&gl);
    if (support != GL_HAS_TIMER) {
        write_gpu_loss(support == GL_HAS_NO_TIMER ? PTOP_GPU_NO_TIMER : PTOP_GPU_NO_CONTEXT, 0);
        return NULL;
    }
    ptop_gpu *gpu = calloc(1, sizeof *gpu);
    if (gpu)
        gpu->gl = gl;
    return gpu;
}

ptop_gpu *ptop_gpu_open_gl(void) {
    const int saved_errno = errno;
    const bool is_recorded = anybody_listens() && stream_is_heard() && link_join() == LINK_JOINED;
    ptop_gpu *gpu = is_recorded ? open_current_context() : NULL;
    errno = saved_errno;
    return gpu;
}

static int64_t read_time(const ptop_gpu *gpu, struct gl_moment now, uint32_t position,
                         enum edge edge) {
    return gl_time_of(&gpu->gl, now, gl_read_stamp(&gpu->gl, query_at(gpu, position, edge)));
}

/* GLES has a flag for a jump of the clock, but reading it would clear it for the program. So a jump
 * is known by a zone that seems to have run before it was issued, or backwards. */
static bool is_plausible(struct ptop_range time, int64_t issued_time, struct gl_moment now) {
    const int64_t drift = (now.time - issued_time) / 1000;
    return time.start >= issued_time - now.doubt - drift - PTOP_NS_PER_MS && time.start <= time.end;
}

static void send_first_tree(ptop_gpu *gpu, struct gl_moment now) {
    const struct gpu_zone *root = zone_at(gpu, gpu->first);
    if (root->has_lost_end) {
        write_gpu_loss(PTOP_GPU_NOT_CURRENT, root->size);
        return;
    }
    /* Each reading of the two clocks differs a little, which must not make neighbours overlap. */
    const int64_t earliest = gpu->last_end;
    for (uint32_t i = 0; i < root->size; i++) {
        const struct gpu_zone *zone = zone_at(gpu, gpu->first + i);
        struct ptop_range time = {read_time(gpu, now, gpu->first + i, EDGE_BEGIN),
                                  read_time(gpu, now, gpu->first + i, EDGE_END)};
        if (zone == root && !is_plausible(time, root->issued_time, now)) {
            write_gpu_loss(PTOP_GPU_CLOCK_JUMP, root->size);
            return;
        }
        time = (struct ptop_range){PTOP_MAX(time.start, earliest), PTOP_MAX(time.end, earliest)};
        gpu->last_end = zone == root ? time.end : gpu->last_end;
        write_gpu_zone(zone->name, zone->depth, time.start, time.end);
    }
}

/* The position after the trees that have run. */
static uint32_t find_finished(ptop_gpu *gpu, uint32_t end, bool waits) {
    uint32_t at = gpu->first;
    for (; at != end; at += zone_at(gpu, at)->size) {
        if (zone_at(gpu, at)->has_lost_end)
            continue;
        if (waits)
            gl_read_stamp(&gpu->gl, query_at(gpu, at, EDGE_END));
        else if (!gl_is_ready(&gpu->gl, query_at(gpu, at, EDGE_END)))
            break;
    }
    return at;
}

static void collect(ptop_gpu *gpu, bool waits) {
    const uint32_t end = gpu->depth ? gpu->outermost : gpu->end;
    if (gpu->first == end || !gl_is_current(&gpu->gl))
        return;
    const uint32_t query_buffer = gl_begin_reading(&gpu->gl);
    const uint32_t finished = find_finished(gpu, end, waits);
    if (gpu->first != finished) {
        const struct gl_moment now = gl_now(&gpu->gl);
        for (; gpu->first != finished; gpu->first += zone_at(gpu, gpu->first)->size)
            send_first_tree(gpu, now);
    }
    gl_end_reading(&gpu->gl, query_buffer);
    /* Starting over keeps the number of queries at what is in flight. */
    if (gpu->first == gpu->end)
        gpu->first = gpu->end = 0;
}

void ptop_gpu_collect(ptop_gpu *gpu) {
    if (!gpu)
        return;
    const int saved_errno = errno;
    collect(gpu, false);
    errno = saved_errno;
}

static bool is_full(const ptop_gpu *gpu) {
    return gpu->end - gpu->first == POOL_ZONES;
}

static enum ptop_gpu_loss find_obstacle(ptop_gpu *gpu) {
    if (gpu->left_out)
        return gpu->why;
    if (!link_is_running())
        return PTOP_GPU_UNWANTED;
    if (!gl_is_current(&gpu->gl))
        return PTOP_GPU_NOT_CURRENT;
    if (is_full(gpu))
        collect(gpu, false);
    return is_full(gpu) ? PTOP_GPU_POOL_FULL : PTOP_GPU_NO_LOSS;
}

static void begin_zone(ptop_gpu *gpu, ptop_id name) {
    gpu->why = find_obstacle(gpu);
    if (gpu->why != PTOP_GPU_NO_LOSS) {
        gpu->left_out++;
        if (gpu->why != PTOP_GPU_UNWANTED)
            write_gpu_loss(gpu->why, 1);
        return;
    }
    if (gpu->end % POOL_ZONES == gpu->zones_with_queries) {
        gpu->gl.GenQueries(ZONES_A_BATCH * EDGE_COUNT,
                           &gpu->queries[gpu->zones_with_queries * EDGE_COUNT]);
        gpu->zones_with_queries += ZONES_A_BATCH;
    }
    *zone_at(gpu, gpu->end) =
        (struct gpu_zone){.name = name,
                          .depth = gpu->depth,
                          .parent = gpu->innermost,
                          .issued_time = gpu->depth ? 0 : monotonic_nanoseconds()};
    gpu->innermost = gpu->end++;
    if (gpu->depth++ == 0)
        gpu->outermost = gpu->innermost;
    gl_stamp(&gpu->gl, query_at(gpu, gpu->innermost, EDGE_BEGIN));
}

void ptop_gpu_zone_begin(ptop_gpu *gpu, ptop_id zone) {
    if (!gpu)
        return;
    const int saved_errno = errno;
    begin_zone(gpu, zone);
    errno = saved_errno;
}

static void end_zone(ptop_gpu *gpu) {
    struct gpu_zone *root = zone_at(gpu, gpu->outermost);
    if (gl_is_current(&gpu->gl))
        gl_stamp(&gpu->gl, query_at(gpu, gpu->innermost, EDGE_END));
    else
        root->has_lost_end = true;
    gpu->innermost = zone_at(gpu, gpu->innermost)->parent;
    if (--gpu->depth == 0)
        root->size = gpu->end - gpu->outermost;
}

void ptop_gpu_zone_end(ptop_gpu *gpu) {
    if (!gpu)
        return;
    const int saved_errno = errno;
    if (gpu->left_out)
        gpu->left_out--;
    else if (gpu->depth)
        end_zone(gpu);
    errno = saved_errno;
}

void ptop_gpu_close(ptop_gpu *gpu) {
    if (!gpu)
        return;
    const int saved_errno = errno;
    while (gpu->depth)
        end_zone(gpu);
    if (gl_is_current(&gpu->gl)) {
        collect(gpu, link_is_running());
        gpu->gl.DeleteQueries((int32_t)gpu->zones_with_queries * EDGE_COUNT, gpu->queries);
    } else if (gpu->first != gpu->end) {
        write_gpu_loss(PTOP_GPU_NOT_CURRENT, gpu->end - gpu->first);
    }
    free(gpu);
    errno = saved_errno;
}
