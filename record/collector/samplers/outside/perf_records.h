/* record/collector/samplers/outside/perf_records.h: the records that the kernel writes to a perf
 * ring, for events that were opened with ptop_perf_attributes. A record has at most 64 KiB. */
#ifndef PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_PERF_RECORDS_H
#define PTOP_RECORD_COLLECTOR_SAMPLERS_OUTSIDE_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "importers/unwind/events.h"

/* This size holds more than 99% of the stacks of compilers and interpreters. */
enum { PTOP_PERF_STACK_BYTES = 32 << 10 };

struct perf_event_attr ptop_perf_attributes(uint64_t period, bool with_kernel);

/* It points into the record's bytes. */
struct ptop_perf_record {
    uint32_t type; /* PERF_RECORD_SAMPLE, _MMAP2, _COMM, _FORK, _EXIT, _SWITCH or _LOST */
    int32_t pid, tid;
    int64_t time;
    uint64_t event_id; /* an inherited event has that of the one that was opened */
    union {
        struct {
            bool has_registers;
            uint64_t registers[PTOP_MOST_REGISTERS];
            struct ptop_stack_copy stack;
            const uint64_t *kernel_calls;
            uint32_t kernel_depth;
        } sample;
        struct ptop_mapping mapping;
        struct {
            struct ptop_thread_name name;
            bool is_exec;
        } comm;
        struct {
            int32_t pid, tid;
        } parent;
        struct {
            bool is_out, is_preempted;
        } context_switch;
        uint64_t lost;
    };
};

/* `header->size` bytes must be readable, and aligned to 8. False for a record of another type, and
 * for one that is malformed. */
bool ptop_perf_record_parse(const struct perf_event_header *header, struct ptop_perf_record *out);

#endif
