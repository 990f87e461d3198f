#include "importers/formats/perf/data.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/formats/perf/container.h"
#include "importers/formats/perf/events.h"
#include "importers/formats/perf/kernel.h"
#include "importers/formats/perf/switches.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/unwinder.h"

struct reader {
    struct ptop_perf_recording recording;
    struct ptop_perf_container container;
    struct ptop_perf_events events;
    struct ptop_perf_kernel kernel;
    struct ptop_unwinder *unwinder;
    char cache[PATH_MAX];

    struct ptop_map image_of_process, name_of_thread, text_of_number;
    uint32_t image_count;
    int64_t step; /* the unwinder's clock, since records may have no times, or equal ones */
    uint64_t unreadable, of_32_bits, lost_records, lost_samples;

    bool has_switches;
    PTOP_ARRAY(struct ptop_perf_step) steps;
};

static bool set(struct ptop_map *map, int32_t id, uint32_t value, struct ptop_error *err) {
    uint32_t *slot = ptop_map_slot(map, (uint32_t)id, err);
    TRY(slot);
    *slot = value;
    return true;
}

/* An exec keeps the image: until it is done, samples have the stack of the old program. */
static bool find_task(struct reader *reader, const struct ptop_perf_record *record,
                      struct ptop_task *out, struct ptop_error *err) {
    uint32_t *image = ptop_map_slot(&reader->image_of_process, (uint32_t)record->pid, err);
    TRY(image);
    if (!*image)
        *image = ++reader->image_count;
    *out = (struct ptop_task){*image, record->pid, record->tid, .is_foreign = true};
    return true;
}

static bool read_mapping(struct reader *reader, uint16_t misc,
                         const struct ptop_perf_record *record, struct ptop_error *err) {
    const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode == PERF_RECORD_MISC_KERNEL)
        return ptop_perf_kernel_map(&reader->kernel, &record->mapping, err);
    if (mode != PERF_RECORD_MISC_USER || !record->mapping.is_executable)
        return true;
    struct ptop_task_event event = {PTOP_PROCESS_MAP, .time = reader->step,
                                    .mapping = record->mapping};
    ptop_string_id path;
    TRY(ptop_intern_string(reader->events.profile, event.mapping.path, &path, err));
    const struct ptop_build_id *id = ptop_perf_find_build_id(&reader->recording, path);
    if (id && !event.mapping.build_id.len)
        event.mapping.build_id = (struct ptop_text){(const char *)id->bytes, id->len};
    return find_task(reader, record, &event.task, err) &&
           ptop_unwinder_track(reader->unwinder, &event, err);
}

static bool read_fork(struct reader *reader, uint16_t misc, const struct ptop_perf_record *record,
                      struct ptop_error *err) {
    enum { WAS_RUNNING = 1 << 13 }; /* perf made the record up, and its mappings follow */
    const uint32_t name = ptop_map_get(&reader->name_of_thread, (uint32_t)record->parent.tid);
    TRY(!name || set(&reader->name_of_thread, record->tid, name, err));
    if (record->pid == record->parent.pid || misc & WAS_RUNNING)
        return true;
    struct ptop_task_event event = {
        PTOP_PROCESS_FORK, .time = reader->step,
        .fork.parent_image = ptop_map_get(&reader->image_of_process, (uint32_t)record->parent.pid)};
    return ptop_unwinder_end_image(reader->unwinder,
                                   ptop_map_get(&reader->image_of_process, (uint32_t)record->pid),
                                   err) &&
           set(&reader->image_of_process, record->pid, ++reader->image_count, err) &&
           find_task(reader, record, &event.task, err) &&
           ptop_unwinder_track(reader->unwinder, &event, err);
}

static bool read_name(struct reader *reader, const struct ptop_perf_record *record,
                      struct ptop_error *err) {
    const char *text = record->comm.name.text;
    ptop_string_id name;
    return ptop_intern_string(reader->events.profile,
                              (struct ptop_text){text, strnlen(text, PTOP_THREAD_NAME_BYTES)},
                              &name, err) &&
           (!name.i || set(&reader->name_of_thread, record->tid, name.i, err));
}

static bool spell(struct reader *reader, int32_t number, ptop_string_id *out,
                  struct ptop_error *err) {
    char text[sizeof "-2147483648"];
    out->i = ptop_map_get(&reader->text_of_number, (uint32_t)number);
    if (out->i)
        return true;
    snprintf(text, sizeof text, "%" PRId32, number);
    return ptop_intern_string(reader->events.profile, ptop_text_of(text), out, err) &&
           set(&reader->text_of_number, number, out->i, err);
}

/* A thread that no record has named is called what perf calls it. */
static bool describe_thread(struct reader *reader, const struct ptop_perf_record *record,
                            struct ptop_perf_event *out, struct ptop_error *err) {
    out->comm.i = ptop_map_get(&reader->name_of_thread, (uint32_t)record->tid);
    if (!out->comm.i) {
        char name[sizeof ":-2147483648"];
        snprintf(name, sizeof name, ":%" PRId32, record->tid);
        TRY(ptop_intern_string(reader->events.profile, ptop_text_of(record->tid ? name : "swapper"),
                               &out->comm, err));
    }
    return spell(reader, record->pid, &out->pid, err) && spell(reader, record->tid, &out->tid, err);
}

static bool find_stack(struct reader *reader, const struct perf_event_attr *attributes,
                       uint16_t misc, const struct ptop_perf_record *record, ptop_stack_id *out,
                       struct ptop_error *err) {
    const struct ptop_perf_sample *sample = &record->sample;
    const unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const struct ptop_machine *machine = reader->recording.machine;
    const uint64_t needed = UINT64_C(1) << machine->sp | UINT64_C(1) << machine->pc;
    const bool has_copy = attributes->sample_type & PERF_SAMPLE_STACK_USER &&
                          sample->has_registers && !(sample->lost_registers & needed) &&
                          !sample->user_depth;
    struct ptop_returns user = {sample->user_calls, sample->user_depth},
                        kernel = {sample->kernel_calls, sample->kernel_depth};
    /* Without a call chain, the sample's own address is its one frame. */
    if (mode == PERF_RECORD_MISC_KERNEL && !kernel.len && !user.len && !has_copy)
        kernel = (struct ptop_returns){&sample->address, 1};
    else if (mode == PERF_RECORD_MISC_USER && !user.len && !kernel.len)
        user = (struct ptop_returns){&sample->address, 1};
    struct ptop_task task;
    struct ptop_unwound unwound = {0};
    TRY(find_task(reader, record, &task, err));
    if (has_copy) {
        const struct ptop_stack_sample state = {.registers = sample->registers,
                                                .lost_registers = sample->lost_registers,
                                                .stack = sample->stack};
        reader->of_32_bits += sample->is_32_bit;
        TRY(ptop_unwind_sample(reader->unwinder, ptop_image_of(&task), reader->step, &state,
                               &unwound, err));
    } else if (user.len) {
        const bool has_link = machine->link && sample->user_depth && !sample->is_32_bit;
        TRY(ptop_unwind_chain(reader->unwinder, ptop_image_of(&task), reader->step, user,
                              has_link ? sample->registers[machine->link] : 0, &unwound.stack,
                              err));
    }
    *out = unwound.stack;
    const bool is_idle = attributes->sample_type & PERF_SAMPLE_TID && record->tid == 0;
    return ptop_perf_kernel_push(&reader->kernel, kernel.at, (uint32_t)kernel.len, is_idle, out,
                                 err) &&
           (out->i || ptop_push_name(reader->events.profile, PTOP_UNKNOWN_FUNCTION,
                                     PTOP_ORIGIN_OTHER, out, err));
}

/* Thread 0 is every processor's idle task. */
static bool add_step(struct reader *reader, const struct ptop_perf_record *record,
                     enum ptop_perf_step_kind kind, ptop_stack_id stack, struct ptop_error *err) {
    if (!reader->has_switches || kind == PTOP_PERF_OTHER_SAMPLE || record->tid <= 0)
        return true;
    struct ptop_perf_event event = {0};
    struct ptop_perf_step step = {record->time, .stack = stack, .kind = kind};
    return describe_thread(reader, record, &event, err) &&
           ptop_perf_find_thread(&reader->events, &event, &step.thread, err) &&
           PTOP_PUSH(&reader->steps, err, step);
}

static enum ptop_perf_step_kind kind_of_switch(const struct ptop_perf_record *record) {
    return !record->context_switch.is_out        ? PTOP_PERF_SWITCH_IN
           : record->context_switch.is_preempted ? PTOP_PERF_PREEMPTION
                                                 : PTOP_PERF_SLEEP;
}

/* A tracepoint's hits are counted, as they are in the text of perf script. */
static bool add_sample(struct reader *reader, const struct ptop_perf_source_event *source,
                       struct ptop_perf_event event, ptop_stack_id stack, struct ptop_error *err) {
    event.name = source->name;
    if (source->attributes.type == PERF_TYPE_TRACEPOINT)
        event.period = 0;
    return ptop_perf_add_sample(&reader->events, &event, stack, err);
}

static bool read_sample(struct reader *reader, const struct ptop_perf_source_event *source,
                        uint16_t misc, const struct ptop_perf_record *record,
                        struct ptop_error *err) {
    const struct ptop_perf_counters *counters = &record->sample.counters;
    struct ptop_perf_event event = {.time = record->time, .period = record->sample.period};
    ptop_stack_id stack;
    TRY((!(source->attributes.sample_type & PERF_SAMPLE_TID) ||
         describe_thread(reader, record, &event, err)) &&
        find_stack(reader, &source->attributes, misc, record, &stack, err) &&
        add_step(reader, record,
                 ptop_perf_sample_kind(&source->attributes,
                                       ptop_string(reader->events.profile, source->name)),
                 stack, err));
    /* A group's leader samples for all, and each weighs what it has counted since the last time. */
    for (size_t i = 0; i < counters->len; i++) {
        const uint64_t *read = counters->at + i * counters->stride;
        struct ptop_perf_counter *counter =
            ptop_perf_find_counter(&reader->recording, read[counters->id_place]);
        if (!counter)
            continue;
        uint64_t *total;
        TRY(ptop_perf_find_total(&reader->recording, counter, record->tid, &total, err));
        event.period = read[0] > *total ? read[0] - *total : 0;
        *total = read[0];
        TRY(!event.period ||
            add_sample(reader, &reader->recording.events.at[counter->event], event, stack, err));
    }
    return counters->len || add_sample(reader, source, event, stack, err);
}

static bool read_record(struct reader *reader, uint32_t row, struct ptop_error *err) {
    const struct perf_event_header *header;
    struct ptop_perf_record record;
    TRY(ptop_perf_container_read(&reader->container, row, &header, err));
    const struct ptop_perf_source_event *source = ptop_perf_event_of(&reader->recording, header);
    if (!source ||
        !ptop_perf_record_parse(reader->recording.machine, &source->attributes, header, &record)) {
        reader->unreadable++;
        return ptop_note_damage(reader->events.profile, err,
                                "a sample is malformed or of no known event, at byte %" PRIu64,
                                (uint64_t)reader->container.places.at[row].offset);
    }
    record.time = reader->container.places.at[row].time;
    reader->step = PTOP_FIRST_PERIOD + 1 + (int64_t)row;
    switch (record.type) {
    case PERF_RECORD_SAMPLE:
        return read_sample(reader, source, header->misc, &record, err);
    case PERF_RECORD_MMAP2:
        return read_mapping(reader, header->misc, &record, err);
    case PERF_RECORD_FORK:
        return read_fork(reader, header->misc, &record, err);
    case PERF_RECORD_COMM:
        return read_name(reader, &record, err);
    case PERF_RECORD_SWITCH:
        return add_step(reader, &record, kind_of_switch(&record), (ptop_stack_id){0}, err);
    case PERF_RECORD_EXIT:
        return add_step(reader, &record, PTOP_PERF_EXIT, (ptop_stack_id){0}, err);
    case PERF_RECORD_LOST:
        reader->lost_records += PTOP_MIN(record.lost, INT64_MAX - reader->lost_records);
        return true;
    case PERF_RECORD_LOST_SAMPLES:
        reader->lost_samples += PTOP_MIN(record.lost, INT64_MAX - reader->lost_samples);
        return true;
    default:
        return true;
    }
}

static bool start_unwinder(struct reader *reader, const struct ptop_import_options *options,
                           struct ptop_error *err) {
    const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME"), **directories;
    if (chosen && *chosen)
        snprintf(reader->cache, sizeof reader->cache, "%s", chosen);
    else
        snprintf(reader->cache, sizeof reader->cache, "%s/.debug", home ? home : "");
    const size_t count = options->symbol_directory_count;
    TRY(PTOP_NEW(directories, count + 1, err));
    for (size_t i = 0; i < count; i++)
        directories[i] = options->symbol_directories[i];
    directories[count] = reader->kernel.cache = reader->cache;
    const bool ok = ptop_unwinder_new(reader->events.profile, reader->recording.machine,
                                      directories, count + 1, &reader->unwinder, err);
    free(directories);
    if (ok)
        ptop_unwinder_replay(reader->unwinder);
    return ok;
}

static bool read_records(struct reader *reader, struct ptop_error *err) {
    struct ptop_profile *profile = reader->events.profile;
    for (uint32_t i = 0; i < reader->recording.events.len; i++)
        reader->has_switches |= reader->recording.events.at[i].attributes.context_switch;
    for (uint32_t row = 0; row < reader->container.places.len; row++)
        TRY(read_record(reader, row, err));
    /* Since Linux 6.0, perf reports the same losses in both ways. */
    profile->completeness.dropped = PTOP_MAX(reader->lost_records, reader->lost_samples);
    if (profile->completeness.dropped || reader->unreadable) {
        profile->completeness.status = PTOP_PARTIAL;
        TRY(profile->completeness.reason.i ||
            ptop_intern_string(profile,
                               ptop_text_of(reader->unreadable ? "some samples cannot be read"
                                                               : "perf lost events"),
                               &profile->completeness.reason, err));
    }
    return (!reader->of_32_bits ||
            ptop_add_warning(
                profile, err,
                "samples of 32-bit programs lack their callers; for those, use " PTOP_PERF_PIPE)) &&
           ptop_perf_events_finish(&reader->events, err) &&
           ptop_perf_add_wall(profile, reader->steps.at, reader->steps.len, err);
}

static bool read_data(struct ptop_stream *in, struct ptop_import *import, struct ptop_error *err) {
    import->profile->format = "perf.data";
    struct reader reader = {.recording.profile = import->profile,
                            .events.profile = import->profile,
                            .kernel.recording = &reader.recording};
    const bool ok =
        ptop_perf_container_open(&reader.container, in, &import->options, &reader.recording, err) &&
        start_unwinder(&reader, &import->options, err) && read_records(&reader, err);
    ptop_unwinder_free(reader.unwinder);
    ptop_perf_container_close(&reader.container);
    ptop_perf_recording_free(&reader.recording);
    ptop_perf_events_free(&reader.events);
    ptop_perf_kernel_free(&reader.kernel);
    ptop_map_free(&reader.image_of_process);
    ptop_map_free(&reader.name_of_thread);
    ptop_map_free(&reader.text_of_number);
    free(reader.steps.at);
    return ok;
}

static enum ptop_match sniff(struct ptop_text head) {
    return ptop_text_strip_prefix(&head, "PERFILE2") || ptop_text_strip_prefix(&head, "2ELIFREP") ||
                   ptop_text_strip_prefix(&head, "PERFFILE")
               ? PTOP_MATCH_SURE
               : PTOP_MATCH_NO;
}

const struct ptop_importer ptop_perf_data_importer = {sniff, read_data};
