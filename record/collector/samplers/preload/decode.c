#include "record/collector/samplers/preload/decode.h"

#include "importers/unwind/python_items.h"

#define HEAVIEST_SAMPLE (UINT64_C(3600) * PTOP_NS_PER_S)

_Static_assert((int)PTOP_NAME_BYTES == (int)PTOP_THREAD_NAME_BYTES, "a slot's name fits an event");
_Static_assert((int)PTOP_MOST_COMMAND_BYTES == (int)PTOP_MOST_ARGUMENT_BYTES,
               "all samplers cut alike");

bool ptop_decode_sample(const struct ptop_record *record, struct ptop_stack_sample *out) {
    const struct ptop_sample_record *sample = (const void *)record;
    TRY(record->size >= sizeof *sample && sample->stack_bytes <= record->size - sizeof *sample);
    const size_t end = PTOP_MIN((sizeof *sample + sample->stack_bytes + 7) / 8 * 8, record->size);
    *out = (struct ptop_stack_sample){
        .python = ptop_python_stack_of((const uint8_t *)record + end, record->size - end),
        .period = sample->period,
        .registers = sample->registers,
        .stack = {(const uint8_t *)(sample + 1), sample->stack_address, sample->stack_bytes}};
    return true;
}

static const struct ptop_module_record *next_module(const struct ptop_module_record *module) {
    return (const void *)((const char *)module + module->size);
}

static bool is_well_formed(const struct ptop_modules_record *list) {
    TRY(list->record.size >= sizeof *list && list->count > 0);
    size_t left = list->record.size - sizeof *list;
    const struct ptop_module_record *module = (const void *)(list + 1);
    for (uint64_t i = 0; i < list->count; i++, module = next_module(module)) {
        TRY(left > sizeof *module && module->size > sizeof *module && module->size <= left);
        TRY(module->size % 8 == 0 && module->build_id_bytes <= sizeof module->build_id);
        TRY(memchr(module + 1, '\0', module->size - sizeof *module));
        left -= module->size;
    }
    return true;
}

static bool decode_modules(struct ptop_round *round, const struct ptop_modules_record *list,
                           struct ptop_loaded_files *out, struct ptop_error *err) {
    struct ptop_loaded_file *files = ptop_round_allocate(round, list->count * sizeof *files, err);
    TRY(files);
    const struct ptop_module_record *module = (const void *)(list + 1);
    for (uint64_t i = 0; i < list->count; i++, module = next_module(module))
        files[i] = (struct ptop_loaded_file){
            (const char *)(module + 1), module->start, module->end, module->bias,
            ptop_build_id_of_bytes(module->build_id, module->build_id_bytes)};
    *out = (struct ptop_loaded_files){list->period, files, (uint32_t)list->count};
    return true;
}

static bool count_damage(struct ptop_round *round) {
    round->counts.damaged++;
    return true;
}

/* `event` has its task and a time. */
static bool decode_record(struct ptop_round *round, const struct ptop_record *record,
                          struct ptop_task_event event, struct ptop_error *err) {
    const struct ptop_sample_record *sample = (const void *)record;
    const struct ptop_fork_record *fork = (const void *)record;
    const struct ptop_unload_record *unload = (const void *)record;
    const struct ptop_exit_record *last = (const void *)record;
    const struct ptop_command_record *command = (const void *)record;
    switch (record->kind) {
    case PTOP_RECORD_PADDING:
        return true;
    case PTOP_RECORD_SAMPLE:
        if (!ptop_decode_sample(record, &event.cpu.sample) || sample->time < 0 ||
            sample->weight > HEAVIEST_SAMPLE)
            return count_damage(round);
        event.kind = PTOP_CPU_SAMPLE;
        event.time = sample->time;
        event.cpu.weight = sample->weight;
        event.cpu.kind = sample->is_system_time ? PTOP_SYSTEM_TIME_INSIDE : PTOP_SAMPLED_INSIDE;
        break;
    case PTOP_RECORD_MODULES:
        if (!is_well_formed((const void *)record))
            return count_damage(round);
        event.kind = PTOP_PROCESS_LOADED;
        TRY(decode_modules(round, (const void *)record, &event.loaded, err));
        break;
    case PTOP_RECORD_FORK:
        if (record->size < sizeof *fork)
            return count_damage(round);
        event.kind = PTOP_PROCESS_FORK;
        event.fork = (struct ptop_fork){fork->parent_image, fork->period};
        break;
    case PTOP_RECORD_UNLOAD:
        if (record->size < sizeof *unload)
            return count_damage(round);
        event.kind = PTOP_PROCESS_UNMAP;
        event.time = unload->period;
        break;
    case PTOP_RECORD_EXIT:
        if (record->size < sizeof *last || last->time < 0 || (uint64_t)last->cpu_time >> 62)
            return count_damage(round);
        /* A foreign process has no baseline, so its total counts only if all its life is recorded.
         */
        if (last->time < round->opens_at || (event.task.is_foreign && round->has_delay))
            return true;
        event.kind = PTOP_CPU_READING;
        event.time = last->time;
        event.reading = (struct ptop_cpu_reading){PTOP_CPU_OF_PROCESS, PTOP_CPU_AT_EXIT,
                                                  .total = last->cpu_time};
        break;
    case PTOP_RECORD_COMMAND:
        if (record->size < sizeof *command ||
            command->argument_bytes >
                PTOP_MIN(record->size - sizeof *command, PTOP_MOST_COMMAND_BYTES))
            return count_damage(round);
        event.kind = PTOP_PROCESS_COMMAND;
        event.time = command->time;
        event.command = (struct ptop_command){
            {(const char *)(command + 1), command->argument_bytes}, .parent = command->parent};
        break;
    case PTOP_RECORD_LOCKS:
    case PTOP_RECORD_GL:
        event.kind = PTOP_TASK_DATA;
        event.data = (struct ptop_task_data){record->kind == PTOP_RECORD_GL ? PTOP_DATA_SWAP
                                                                            : PTOP_DATA_LOCK,
                                             .bytes = record, .size = record->size};
        break;
    default:
        return count_damage(round);
    }
    return ptop_round_emit(round, &event, err);
}

bool ptop_decode_records(struct ptop_round *round, const struct ptop_task *task, int64_t time,
                         const void *records, uint32_t size, struct ptop_error *err) {
    for (uint32_t offset = 0; offset < size;) {
        const struct ptop_record *record = (const void *)((const char *)records + offset);
        if (record->size == 0 || record->size % sizeof *record || record->size > size - offset)
            return count_damage(round);
        TRY(decode_record(round, record, (struct ptop_task_event){.task = *task, .time = time},
                          err));
        offset += record->size;
    }
    return true;
}
