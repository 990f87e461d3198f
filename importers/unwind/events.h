/* importers/unwind/events.h: what a sampler reports about threads and processes. These events
 * belong to no sampler: the same code turns them into stacks, wherever they come from. An event
 * borrows all that it points to. Times are nanoseconds of the monotonic clock. */
#ifndef PTOP_IMPORTERS_UNWIND_EVENTS_H
#define PTOP_IMPORTERS_UNWIND_EVENTS_H

#include "core/python/stack.h"
#include "importers/symbols/elf/build_id.h"
#include "importers/unwind/proc_maps.h"
#include "importers/unwind/registers.h"

/* One run of one program in a process: each fork and each exec begins a new image. */
struct ptop_image {
    uint32_t number;   /* never 0, and never used again; a child's is higher than its parent's */
    int32_t pid;       /* 0 if the process cannot be looked up in /proc */
    int32_t inner_pid; /* in its own pid namespace; 0 if that is not known */
};

/* The thread that an event is about. Ids are reused, so only the event's time completes it. */
struct ptop_task {
    uint32_t image;
    int32_t pid, tid;
    bool is_foreign; /* the ids are those of another pid namespace */
};

static inline struct ptop_image ptop_image_of(const struct ptop_task *task) {
    return (struct ptop_image){task->image, task->is_foreign ? 0 : task->pid,
                               task->is_foreign ? task->pid : 0};
}

/* Two namespaces may both have a pid, so there the image tells processes apart. */
static inline uint32_t ptop_process_key(const struct ptop_task *task) {
    return task->is_foreign ? ~task->image : (uint32_t)task->pid;
}

static inline uint64_t ptop_thread_key(const struct ptop_task *task) {
    return (uint64_t)ptop_process_key(task) << 32 | (uint32_t)task->tid;
}

/* An image's life is divided into periods: a new one begins whenever it unmaps code. Within a
 * period, code is only added. A field named `period` holds the start time of a period, or one of
 * these values. */
enum { PTOP_PERIOD_BY_TIME, PTOP_FIRST_PERIOD };

struct ptop_stack_sample {
    int64_t period;
    /* All the machine's registers, in DWARF's order. NULL if the thread has no user state. */
    const uint64_t *registers;
    uint64_t lost_registers; /* a bit for each one whose value is unknown */
    struct ptop_stack_copy stack;
    uint64_t late_bytes;          /* bytes at the end that were read just after the sample */
    const uint64_t *kernel_calls; /* leaf first */
    uint32_t kernel_depth;
    const struct ptop_python_stack *python; /* NULL, or whole and aligned, but unchecked */
};

enum ptop_cpu_sample_kind {
    PTOP_SAMPLED_FROM_OUTSIDE,
    PTOP_SAMPLED_INSIDE,
    PTOP_SYSTEM_TIME_INSIDE, /* taken on the way back from the kernel, for all the time in it */
};

enum ptop_cpu_scope { PTOP_CPU_OF_THREAD, PTOP_CPU_OF_PROCESS, PTOP_CPU_OF_RECORDING };

enum ptop_cpu_reading_kind {
    PTOP_CPU_BASELINE, /* this time was used before the recording began */
    PTOP_CPU_SO_FAR,
    PTOP_CPU_LAST_SEEN, /* no more readings will come, though it may have used a little more */
    PTOP_CPU_AT_EXIT,
};

/* The CPU time that the kernel has counted. */
struct ptop_cpu_reading {
    enum ptop_cpu_scope scope;
    enum ptop_cpu_reading_kind kind;
    int64_t total;
    int64_t system; /* the part of it in the kernel, if the sampler cannot see that; else 0 */
};

/* A program or library, as the dynamic loader describes it. */
struct ptop_loaded_file {
    const char *path;    /* the vDSO's has no slash */
    uint64_t start, end; /* of all its segments */
    uint64_t bias;       /* a run-time address, less the address in the file */
    struct ptop_build_id build_id;
};

/* All that an image has loaded. The program comes first. */
struct ptop_loaded_files {
    int64_t period;
    const struct ptop_loaded_file *at;
    uint32_t len;
};

/* The child has the code that its parent had in that period. */
struct ptop_fork {
    uint32_t parent_image;
    int64_t period;
};

enum { PTOP_MOST_ARGUMENT_BYTES = 32 << 10 };

struct ptop_command {
    struct ptop_text arguments; /* each ends in a NUL; empty if they are not known */
    int32_t parent;             /* 0 if it is not known */
    bool is_of_new_program;     /* so earlier arguments are wrong, even if there are none here */
};

enum { PTOP_THREAD_NAME_BYTES = 16 };

struct ptop_thread_name {
    char text[PTOP_THREAD_NAME_BYTES]; /* may lack its NUL */
    bool may_be_stale;                 /* use it only if there is no other */
};

/* What a thread was doing for a stretch of time. */
enum ptop_thread_activity {
    PTOP_THREAD_RUNNING,
    PTOP_THREAD_RUNNABLE,
    PTOP_THREAD_WAITED_UNSEEN, /* in waits that were over before its stack could be read */
    PTOP_THREAD_WAITING,
    PTOP_THREAD_STILL_WAITING, /* it has not run since it was last seen waiting */
    PTOP_THREAD_HIDDEN,        /* the kernel would not say */
};

/* The stretch ends at the event's time. Those of one thread come in order. */
struct ptop_observation {
    enum ptop_thread_activity activity;
    int64_t elapsed;
    struct ptop_stack_sample sample; /* only for PTOP_THREAD_WAITING */
    int64_t longest_wait;            /* only for PTOP_THREAD_WAITED_UNSEEN */
    bool is_uninterruptible;         /* only for PTOP_THREAD_WAITING */
};

/* A fault is reported twice: by the kernel's count, and by a sample that stands for it. */
struct ptop_page_faults {
    bool are_major;
    uint64_t counted;                /* since the thread's previous count */
    uint64_t weight;                 /* of the sample */
    struct ptop_stack_sample sample; /* without registers if the place is not known */
};

/* Bytes that the program wrote for one measure, which reads them by itself. They are unchecked,
 * and aligned to 8. This is the fast path, for zones and allocations. */
struct ptop_task_data {
    uint32_t type;   /* the collector's enum ptop_data_type */
    uint32_t stream; /* tells apart the streams of one type that are open at a time */
    const void *bytes;
    uint32_t size;
};

enum ptop_task_event_kind {
    PTOP_THREAD_START,
    PTOP_THREAD_FOUND, /* it started at about this time, which may have been told already */
    PTOP_THREAD_NAME,
    PTOP_THREAD_END,
    PTOP_PROCESS_FORK, /* the task is the child */
    PTOP_PROCESS_EXEC, /* the task has its new image */
    PTOP_PROCESS_COMMAND,
    PTOP_PROCESS_LOADED,
    PTOP_PROCESS_MAP,
    PTOP_PROCESS_UNMAP, /* any code may have gone; a new period begins */
    PTOP_IMAGE_END,     /* by exit or exec; no more events of the image will come */
    PTOP_CPU_SAMPLE,
    PTOP_CPU_READING,
    PTOP_OBSERVATION,
    PTOP_TASK_DATA,
    PTOP_PAGE_FAULTS,
};

struct ptop_task_event {
    enum ptop_task_event_kind kind;
    struct ptop_task task;
    int64_t time;
    union {
        bool is_wanted; /* a thread that is found is to be listed even if it never runs */
        struct ptop_thread_name name;
        struct ptop_fork fork;
        struct ptop_command command;
        struct ptop_loaded_files loaded;
        struct ptop_mapping mapping;
        struct {
            struct ptop_stack_sample sample;
            uint64_t weight; /* the nanoseconds of CPU time that it stands for */
            enum ptop_cpu_sample_kind kind;
            /* Optional. Receives how far up the stack the root frame was, or 0 if it was not
             * reached. */
            _Atomic uint64_t *root;
        } cpu;
        struct ptop_cpu_reading reading;
        struct ptop_observation observation;
        struct ptop_page_faults faults;
        struct ptop_task_data data;
    };
};

#endif
