/* record/target/protocol.h: what a recorded program and its collector share.
 *
 * A recording has one arena, a memfd: a header, and then one ring for each slot. A program maps
 * the header once, and each thread claims a slot and maps its ring without a descriptor. The
 * pages outlive a SIGKILL. The program may scribble on any of it, so the collector trusts nothing.
 * Both sides come from one build: none of this is promised to anyone else. */
#ifndef PTOP_RECORD_TARGET_PROTOCOL_H
#define PTOP_RECORD_TARGET_PROTOCOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "record/target/loader/loader.h"
#include "record/target/processor.h"

enum { PTOP_PROTOCOL_VERSION = 1 };

/* Joining. The variable holds "NAME:TOKEN", and NAME starts with "ptop-PID-DESCRIPTOR-INODE". After
 * each exec the library opens that descriptor of the collector through /proc, with no wait. Where
 * it may not, it connects a stream socket to the abstract address NAME, sends a hello, and gets a
 * welcome with the arena's descriptor. A forked child keeps its parent's mapping. */
#define PTOP_COLLECTOR_VARIABLE "PTOP_COLLECTOR"
enum { PTOP_TOKEN_BYTES = 32, PTOP_ADDRESS_BYTES = 128 };
/* Nobody waits longer for a welcome, or at all once the collector has been silent for so long. */
enum { PTOP_LONGEST_SILENCE_MS = 500 };

struct ptop_hello {
    uint32_t version;
    char token[PTOP_TOKEN_BYTES];
};

struct ptop_welcome {
    uint32_t version;
    int32_t pid; /* the sender's, as the collector sees it */
};

/* Under a bare LD_PRELOAD the library runs "ptop record --collect-for PID" in a session of its
 * own, with the program's standard error and environment, less LD_PRELOAD. Once it is ready, the
 * collector writes the variable's value to this descriptor, and closes that and standard error.
 * If it cannot record, it says why on standard error and exits. */
#define PTOP_COLLECT_OPTION "--collect-for"
enum { PTOP_READY_DESCRIPTOR = 3 };

/* The objects of record/target/preload/host.h. */
#define PTOP_ADDONS(X) X(ALLOCATIONS, allocations) X(LOCKS, locks) X(GL, gl)
#define PTOP_AS_ADDON(id, name) PTOP_ADDON_##id,
enum ptop_addon { PTOP_ADDONS(PTOP_AS_ADDON) PTOP_ADDON_COUNT };

enum ptop_recording_state {
    PTOP_RECORDING_WAITING, /* --delay: threads join, but take no samples */
    PTOP_RECORDING_RUNNING,
    PTOP_RECORDING_STOPPED, /* each thread turns its timers off at its next tick */
};

/* The thread moves a slot from FREE up to DONE; the collector zeroes it and moves it back. */
enum ptop_slot_state { PTOP_SLOT_FREE, PTOP_SLOT_CLAIMED, PTOP_SLOT_ACTIVE, PTOP_SLOT_DONE };

enum ptop_slot_flag {
    PTOP_SLOT_FOREIGN_PID = 1,  /* pid and tid may be another namespace's: do not look them up */
    PTOP_SLOT_AT_TICK_RATE = 2, /* this thread has no perf event */
    PTOP_SLOT_UNSAMPLED = 4,    /* nor a timer */
    /* A second slot of the thread, taken by libptop. Its ring holds the words of
     * core/zones/words.h in place of records; no event wraps, and head and tail only creep up.
     * `dropped` counts events. Its image is libptop's own, and replaces no other. */
    PTOP_SLOT_EVENTS = 8,
    /* A slot of the whole process, for record/target/allocations/records.h. Its tid is the pid, its
     * ring has PTOP_LANE_BYTES, and head and tail only creep up. */
    PTOP_SLOT_LANE = 16,
    PTOP_SLOT_AFTER_EXEC = 32, /* the thread is not new: it has just begun this image */
};

enum { PTOP_NAME_BYTES = 16 };

/* One thread. A killed or exec'd thread never reaches DONE: the collector must notice. */
struct ptop_slot {
    _Alignas(64) _Atomic uint32_t state;
    _Atomic uint32_t flags;
    int32_t pid, tid;
    uint32_t image;             /* counts from 1; each exec and each fork makes a new one */
    char name[PTOP_NAME_BYTES]; /* changes now and then, and may lack its NUL */
    _Atomic uint64_t dropped;   /* samples that found the ring full */
    /* Only the sampler's slots have these. */
    int64_t start_time;
    uint64_t stack_low, stack_high;

    /* Bytes written and read; a position in the ring is one of these modulo PTOP_RING_BYTES.
     * Load head before tail, with acquire; the ring is empty unless head - tail, taken as signed,
     * is positive. While it is empty the thread may move both up to the ring's start, so that a
     * ring that is drained in time touches few pages. So store tail only after reading a record. */
    _Atomic uint64_t head;
    _Alignas(64) _Atomic uint64_t tail;
};

enum { PTOP_BREVITY_HINTS = 64, PTOP_SLOT_COUNT = 4096, PTOP_MESSAGE_BYTES = 1024 };

struct ptop_arena {
    /* Set by the collector before anyone joins. */
    struct ptop_file_identity usable_loader;
    uint64_t period;     /* nanoseconds of CPU time between samples */
    int32_t root_pid;    /* the program that was started */
    int32_t watcher_pid; /* the collector's, if it may read stacks from outside */
    struct ptop_hello key;
    bool needs_preload;    /* see ptop_gets_preload */
    bool may_use_perf;     /* a child of the collector opened a perf event, and lived */
    bool is_under_seccomp; /* the collector is; if only the program is, perf might kill it */
    bool root_waits;       /* at its exit, for `is_saved` */
    bool ignores_python;
    /* For record/target/runtimes. */
    bool sets_up_runtimes;
    int32_t collector_pid;
    struct ptop_file_identity jit_map_folder;

    _Atomic uint64_t missed_threads; /* found no free slot, or no memory */
    _Atomic uint64_t lock_waits;     /* that have begun, recorded or not */
    _Atomic uint64_t lost_allocations;
    _Atomic uint64_t heartbeat;  /* the monotonic time of the collector's last round */
    _Atomic int64_t named_until; /* earlier samples no longer need the memory of their process */
    _Atomic uint32_t state;
    _Atomic uint32_t last_image;
    _Atomic uint32_t first_periods; /* how many were chosen; see record/target/preload/ticks.h */
    /* While the first is ahead, a process may be on its way that the collector cannot see yet. */
    _Atomic uint32_t expected_images, joined_images;
    _Atomic uint32_t brief_kinds[PTOP_BREVITY_HINTS]; /* see record/target/preload/brevity.h */
    _Atomic uint32_t slots_used;                      /* no higher slot was ever claimed */
    _Atomic bool has_own_frames;  /* libptop has marked one, so swaps are not sent */
    _Atomic bool has_slow_reader; /* of the output, so that a full lane is not worth waiting at */

    /* The root sets the first in its exit handler. The collector sets the second once all that
     * came before is in the file, and the file is finished unless other processes go on. */
    _Atomic bool root_is_leaving, is_saved;
    char message[PTOP_MESSAGE_BYTES]; /* a failure, for a waiting root to print; set before that */

    struct ptop_slot slots[PTOP_SLOT_COUNT];
};

/* Slot N's ring lies at PTOP_HEADER_BYTES + N * PTOP_RING_BYTES. The memfd is sparse. */
#define PTOP_HEADER_BYTES (UINT64_C(1) << 20)
#define PTOP_RING_BYTES (UINT64_C(8) << 20)
#define PTOP_LANE_BYTES (UINT64_C(2) << 20)
#define PTOP_ARENA_BYTES (PTOP_HEADER_BYTES + PTOP_SLOT_COUNT * PTOP_RING_BYTES)
_Static_assert(sizeof(struct ptop_arena) <= PTOP_HEADER_BYTES, "the header fits");

/* A record never wraps: padding fills the end of the ring. Sizes are multiples of 8. */
enum ptop_record_kind {
    PTOP_RECORD_PADDING,
    PTOP_RECORD_SAMPLE,
    PTOP_RECORD_MODULES,
    PTOP_RECORD_FORK,
    PTOP_RECORD_UNLOAD,
    /* Each add-on lays out its own, in record/NAME/records.h. */
    PTOP_RECORD_LOCKS,
    PTOP_RECORD_GL,
    PTOP_RECORD_EXIT,
    PTOP_RECORD_COMMAND,
};

struct ptop_record {
    uint32_t kind, size; /* of the whole record */
};

enum {
    PTOP_MOST_STACK_BYTES = 1 << 20,
    PTOP_UNKNOWN_STACK_BYTES =
        64 << 10, /* of a coroutine's or a signal's, whose end nobody knows */
};

/* `stack_bytes` of the thread's memory follow, from `stack_address`, which is a little below sp. */
struct ptop_sample_record {
    struct ptop_record record;
    int64_t time;    /* CLOCK_MONOTONIC */
    uint64_t weight; /* the nanoseconds of CPU time that it stands for */
    int64_t period;
    uint64_t stack_address;
    uint32_t stack_bytes;
    uint32_t is_system_time;
    uint64_t registers[PTOP_REGISTER_COUNT];
};

/* A record's `period` is the time at which its image last finished a dlclose, 1 if it never has,
 * or 0 if the writer does not know. Within one period modules are only added. All that are loaded
 * are listed at the start, before each dlclose and at exit: a sample's modules are in the last list
 * of its period, or, if none has come yet, in /proc/PID/maps. `count` module records follow. */
struct ptop_modules_record {
    struct ptop_record record;
    int64_t period;
    uint64_t count;
};

/* Sent after a dlclose, for the sake of stacks that are read from outside. */
struct ptop_unload_record {
    struct ptop_record record;
    int64_t period; /* the one that begins */
};

/* A process's last record, if it leaves through exit. */
struct ptop_exit_record {
    struct ptop_record record;
    int64_t time, cpu_time;
};

enum { PTOP_MOST_COMMAND_BYTES = 32 << 10 };

/* Sent after each exec and fork. The arguments follow, each with a NUL. */
struct ptop_command_record {
    struct ptop_record record;
    int64_t time;
    int32_t parent;
    uint32_t argument_bytes;
};

enum { PTOP_BUILD_ID_BYTES = 32 };

/* The path follows, with a NUL. The program comes first. The vDSO's path has no slash. */
struct ptop_module_record {
    uint32_t size; /* with the path and its padding */
    uint32_t build_id_bytes;
    uint64_t start, end; /* of all its segments */
    uint64_t bias;       /* a run-time address, less the address in the file */
    uint8_t build_id[PTOP_BUILD_ID_BYTES];
};

/* A forked child's first record. It may not take the loader's lock, so it has no list of its own
 * to begin with: its modules are those of its parent in that period, from which its own go on. */
struct ptop_fork_record {
    struct ptop_record record;
    int64_t period;
    uint32_t parent_image;
};

#endif
