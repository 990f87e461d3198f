/* importers/formats/perf/records.h: the records that the kernel writes to a perf ring, and that
 * perf copies to a perf.data. A record has at most 64 KiB. */
#ifndef PTOP_IMPORTERS_FORMATS_PERF_RECORDS_H
#define PTOP_IMPORTERS_FORMATS_PERF_RECORDS_H

#include <linux/perf_event.h>

#include "importers/unwind/events.h"

/* The registers that unwinding needs, as an event asks for them. */
uint64_t ptop_perf_register_mask(const struct ptop_machine *machine);

/* The totals that a sample has read. Each begins `stride` words, of which one is its event's id. */
struct ptop_perf_counters {
    const uint64_t *at;
    uint32_t len, stride, id_place;
};

struct ptop_perf_sample {
    uint64_t address, period;
    bool has_registers, is_32_bit;
    uint64_t registers[PTOP_MOST_REGISTERS], lost_registers;
    struct ptop_stack_copy stack;
    const uint64_t *kernel_calls, *user_calls; /* leaf first */
    uint32_t kernel_depth, user_depth;
    struct ptop_perf_counters counters;
};

/* It points into the record's bytes. */
struct ptop_perf_record {
    uint32_t
        type; /* PERF_RECORD_SAMPLE, _MMAP2, _COMM, _FORK, _EXIT, _SWITCH, _LOST or _LOST_SAMPLES */
    int32_t pid, tid;
    int64_t time;
    uint64_t event_id; /* an inherited event has that of the one that was opened */
    union {
        struct ptop_perf_sample sample;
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
bool ptop_perf_record_parse(const struct ptop_machine *machine, const struct perf_event_attr *event,
                            const struct perf_event_header *header, struct ptop_perf_record *out);
/* The id of the record's own event, or 0. All events of a recording have it in the same place. */
uint64_t ptop_perf_record_id(const struct perf_event_attr *event,
                             const struct perf_event_header *header);

#endif
