/* record/target/preload/thread.h: the life of a sampled thread. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_THREAD_H
#define PTOP_RECORD_TARGET_PRELOAD_THREAD_H

#include "record/target/preload/real.h"
#include "record/target/preload/ticks.h"
#include "record/target/ring.h"
#include "record/target/stack.h"

struct thread {
    struct ring ring;
    struct ticks ticks;
    struct stack_bounds stack;
    stack_t signal_stack; /* ours; the handler must not need the thread's own */
    uint32_t samples;
    volatile sig_atomic_t is_writing; /* outside the handler, which then leaves the ring alone */
};

extern PER_THREAD struct thread this_thread;

void thread_start_first(void);
/* Returns whether the parent had ever started another thread. */
bool thread_restart_in_child(void);
/* Before anything that may start a thread. */
void thread_expect_others(void);
bool thread_has_started_others(void);
/* For a thread that libc has made itself. It does nothing in any other. */
void thread_adopt(void);
/* Safe in a signal handler. */
void thread_note_name(void);
/* Call these three with every signal blocked. The second returns whether they were paused. */
void thread_pause_ticks(void);
bool thread_resume_ticks(void);
void thread_after_tick(const siginfo_t *info);
bool thread_open_lane(struct ring *out);

/* For writing outside the handler: room for a record of up to this size, or NULL. */
void *thread_begin_record(size_t bytes);
void thread_end_record(const struct ptop_record *record);

#endif
