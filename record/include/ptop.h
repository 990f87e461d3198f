/* ptop.h: zones, frames, counters and bounded captures for C and C++ programs. See ptop(3).
 * With PTOP_DISABLE defined, all of it compiles to nothing and needs no library. */
#ifndef PTOP_H
#define PTOP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stands for a name, in this process. 0 is the empty name. */
typedef uint32_t ptop_id;
/* A catalog's registration. 0 is none. */
typedef uint64_t ptop_lease;
/* A finished ProfileCapture. */
typedef struct ptop_artifact ptop_artifact;
/* The GPU zones of one graphics context. NULL is one that times nothing. */
typedef struct ptop_gpu ptop_gpu;

typedef enum { PTOP_APP = 1, PTOP_RENDER = 2 } ptop_owner;
typedef enum { PTOP_DETAIL_OWNER, PTOP_DETAIL_NESTED } ptop_detail;

/* The library makes each of these structs, and may add fields at their ends. */

/* What went wrong. It lasts until the thread's next fault; NULL means success. */
typedef struct {
    const char *code, *expected, *hint, *message;
    const char *path; /* a JSON pointer, or NULL */
} ptop_fault;

/* A finished zone, or a counter. */
typedef struct {
    ptop_id id;
    int is_counter, has_argument;
    uint32_t depth;
    int64_t argument;
    int64_t total_ns, self_ns;
    uint64_t count;
} ptop_report_row;

/* Here and below, a percentile of nothing is -1, and a frame id that is absent 0. */
typedef struct {
    const char *capture_id, *status, *incomplete_reason;
    uint64_t frame_limit, event_limit;
    uint64_t retained_events, dropped_events, first_affected_frame, last_affected_frame;
    uint64_t first_frame, last_frame, frame_count, phase_count, skip_count;
    int64_t p95_us;
} ptop_summary;

/* The parent's fields are NULL where there is none. */
typedef struct {
    const char *source, *phase, *parent_source, *parent_phase;
    uint64_t count, skip_count;
    int64_t p95_us;
} ptop_phase_row;

typedef int64_t ptop_clock_function(void *context); /* nanoseconds */
typedef void ptop_report_function(void *context, const ptop_report_row *row);
typedef int ptop_sink_function(void *context, const ptop_artifact *artifact); /* 0 on success */
/* A side that lacks the phase is NULL. */
typedef void ptop_compare_function(void *context, const ptop_phase_row *left,
                                   const ptop_phase_row *right);

#ifndef PTOP_DISABLE
#if __has_attribute(noplt)
#define PTOP_IMPORTED_ __attribute__((visibility("default"), noplt))
#else
#define PTOP_IMPORTED_ __attribute__((visibility("default")))
#endif
#define PTOP_FUNCTION_(type, name, parameters, body) PTOP_IMPORTED_ type name parameters;
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static inline const ptop_fault *ptop_disabled_(void) {
    static const ptop_fault fault = {"profiler-not-enabled", "a build without PTOP_DISABLE",
                                     "Build the program with profiling.",
                                     "profiling is compiled out", NULL};
    return &fault;
}
#define PTOP_FUNCTION_(type, name, parameters, body) \
    static inline type name parameters {             \
        body;                                        \
    }
#endif
#define PTOP_VOID_(name, parameters) PTOP_FUNCTION_(void, name, parameters, (void)0)
#define PTOP_CHECKED_(name, parameters) \
    PTOP_FUNCTION_(const ptop_fault *, name, parameters, return NULL)
#define PTOP_NEEDED_(name, parameters) \
    PTOP_FUNCTION_(const ptop_fault *, name, parameters, return ptop_disabled_())

/* clang-format off */
PTOP_FUNCTION_(ptop_id, ptop_id_of, (const char *name), return 0)
PTOP_FUNCTION_(const char *, ptop_name_of, (ptop_id id), return NULL)

/* Zones, frames, plots and messages. */
PTOP_VOID_(ptop_zone_begin, (ptop_id zone))
PTOP_VOID_(ptop_zone_end, (ptop_id zone))
PTOP_VOID_(ptop_zone_argument, (int64_t argument))
PTOP_VOID_(ptop_zone_text, (const char *text))
PTOP_VOID_(ptop_frame_mark, (void))
PTOP_VOID_(ptop_plot, (const char *name, double value))
PTOP_VOID_(ptop_message, (const char *text))

/* GPU zones. Their context must be current. */
PTOP_FUNCTION_(ptop_gpu *, ptop_gpu_open_gl, (void), return NULL)
PTOP_VOID_(ptop_gpu_zone_begin, (ptop_gpu *gpu, ptop_id zone))
PTOP_VOID_(ptop_gpu_zone_end, (ptop_gpu *gpu))
PTOP_VOID_(ptop_gpu_collect, (ptop_gpu *gpu))
PTOP_VOID_(ptop_gpu_close, (ptop_gpu *gpu))

/* The calling thread's counters and report. */
PTOP_NEEDED_(ptop_report_start, (void))
PTOP_VOID_(ptop_count, (ptop_id counter))
PTOP_VOID_(ptop_count_with, (ptop_id counter, int64_t argument))
PTOP_NEEDED_(ptop_report, (ptop_report_function *receive, void *context))
PTOP_NEEDED_(ptop_report_stop, (void))

/* Bounded captures. */
PTOP_CHECKED_(ptop_catalog_register, (ptop_owner owner, const char *const *phases, size_t count, ptop_lease *lease))
PTOP_VOID_(ptop_catalog_release, (ptop_lease lease))
PTOP_NEEDED_(ptop_capture_start, (uint64_t frame_limit, uint64_t event_limit, ptop_detail detail))
PTOP_CHECKED_(ptop_frame_begin, (uint64_t frame_id))
PTOP_CHECKED_(ptop_phase_begin, (ptop_owner owner, ptop_id phase, ptop_detail detail))
PTOP_CHECKED_(ptop_phase_end, (ptop_id phase))
PTOP_CHECKED_(ptop_phase_skip, (ptop_owner owner, ptop_id phase, const char *reason))
PTOP_CHECKED_(ptop_frame_end, (void))
PTOP_FUNCTION_(int, ptop_capture_is_active, (void), return 0)
PTOP_FUNCTION_(const ptop_fault *, ptop_capture_finish, (ptop_artifact **artifact), *artifact = NULL; return ptop_disabled_())
PTOP_VOID_(ptop_set_sink, (ptop_sink_function *sink, void *context))
PTOP_CHECKED_(ptop_set_clock, (ptop_clock_function *clock, void *context))
PTOP_FUNCTION_(uint64_t, ptop_allocation_count, (void), return 0)

/* Finished captures. */
PTOP_NEEDED_(ptop_artifact_validate, (const ptop_artifact *artifact))
PTOP_FUNCTION_(const ptop_summary *, ptop_artifact_summary, (const ptop_artifact *artifact), return NULL)
PTOP_FUNCTION_(const ptop_phase_row *, ptop_artifact_phase, (const ptop_artifact *artifact, size_t index), return NULL)
PTOP_NEEDED_(ptop_artifact_compare, (const ptop_artifact *left, const ptop_artifact *right, ptop_compare_function *receive, void *context))
PTOP_NEEDED_(ptop_artifact_save, (const ptop_artifact *artifact, const char *path))
PTOP_FUNCTION_(const ptop_fault *, ptop_artifact_load, (const char *path, ptop_artifact **artifact), *artifact = NULL; return ptop_disabled_())
PTOP_FUNCTION_(const ptop_fault *, ptop_artifact_parse, (const char *json, size_t length, ptop_artifact **artifact), *artifact = NULL; return ptop_disabled_())
PTOP_VOID_(ptop_artifact_free, (ptop_artifact *artifact))
/* clang-format on */

/* PTOP_ZONE("name") is a zone from there to the end of the block; PTOP_ZONE_NAMED(text) the same
 * for a name made at run time; PTOP_GPU_ZONE(gpu, "name") the same for the GPU's work.
 * Names that end in an underscore serve these macros only. */
#ifdef PTOP_DISABLE
#pragma GCC diagnostic pop
#define PTOP_ZONE(name) ((void)sizeof("" name))
#define PTOP_ZONE_NAMED(name) ((void)sizeof(name))
#define PTOP_GPU_ZONE(gpu, name) ((void)sizeof(!(gpu)), (void)sizeof("" name))
#else
/* 0 while nobody listens, so that a zone then costs one test and no call. */
extern __attribute__((visibility("default"))) int ptop_listeners_;
/* Returns the id to end the zone with, or 0. `cache` may be NULL. */
PTOP_FUNCTION_(ptop_id, ptop_zone_enter_, (ptop_id * cache, const char *name), )

static inline void ptop_zone_leave_(const ptop_id *zone) {
    if (*zone)
        ptop_zone_end(*zone);
}

static inline ptop_gpu *ptop_gpu_enter_(ptop_gpu *gpu, ptop_id *cache, const char *name) {
    if (gpu) {
        if (!__atomic_load_n(cache, __ATOMIC_RELAXED))
            __atomic_store_n(cache, ptop_id_of(name), __ATOMIC_RELAXED);
        ptop_gpu_zone_begin(gpu, __atomic_load_n(cache, __ATOMIC_RELAXED));
    }
    return gpu;
}

static inline void ptop_gpu_leave_(ptop_gpu *const *gpu) {
    if (*gpu)
        ptop_gpu_zone_end(*gpu);
}

#define PTOP_PASTE_(a, b) a##b
#define PTOP_LOCAL_(stem, number) PTOP_PASTE_(stem, number)
#define PTOP_SCOPE_(number, cache, name)                                                   \
    const ptop_id PTOP_LOCAL_(ptop_zone_,                                                  \
                              number) __attribute__((cleanup(ptop_zone_leave_), unused)) = \
        __atomic_load_n(&ptop_listeners_, __ATOMIC_RELAXED) ? ptop_zone_enter_(cache, name) : 0
#define PTOP_CACHED_SCOPE_(number, name)            \
    static ptop_id PTOP_LOCAL_(ptop_site_, number); \
    PTOP_SCOPE_(number, &PTOP_LOCAL_(ptop_site_, number), name)
#define PTOP_ZONE(name) PTOP_CACHED_SCOPE_(__COUNTER__, "" name)
#define PTOP_ZONE_NAMED(name) PTOP_SCOPE_(__COUNTER__, NULL, name)
#define PTOP_GPU_SCOPE_(number, gpu, name)                  \
    static ptop_id PTOP_LOCAL_(ptop_site_, number);         \
    ptop_gpu *const PTOP_LOCAL_(ptop_zone_, number)         \
        __attribute__((cleanup(ptop_gpu_leave_), unused)) = \
            ptop_gpu_enter_(gpu, &PTOP_LOCAL_(ptop_site_, number), name)
#define PTOP_GPU_ZONE(gpu, name) PTOP_GPU_SCOPE_(__COUNTER__, gpu, "" name)
#endif

#undef PTOP_IMPORTED_
#undef PTOP_FUNCTION_
#undef PTOP_VOID_
#undef PTOP_CHECKED_
#undef PTOP_NEEDED_

#ifdef __cplusplus
}
#endif

#endif
