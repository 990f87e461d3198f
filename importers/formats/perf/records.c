#include "importers/formats/perf/records.h"

#include <sys/sysmacros.h>

#include "core/base/array.h"

uint64_t ptop_perf_register_mask(const struct ptop_machine *machine) {
    uint64_t mask = 0;
    for (size_t i = 0; i < machine->register_count; i++)
        mask |= UINT64_C(1) << machine->perf_numbers[i];
    return mask;
}

struct words {
    const uint64_t *at;
    size_t len;
};

/* NULL if there are fewer. */
static const uint64_t *take(struct words *words, uint64_t count) {
    if (count > words->len)
        return NULL;
    words->at += count;
    words->len -= count;
    return words->at - count;
}

static bool take_one(struct words *words, uint64_t *out) {
    const uint64_t *word = take(words, 1);
    *out = word ? *word : 0;
    return word != NULL;
}

static bool take_ids(struct words *words, int32_t *first, int32_t *second) {
    int32_t ids[2];
    const uint64_t *word = take(words, 1);
    TRY(word);
    memcpy(ids, word, sizeof ids);
    *first = ids[0];
    *second = ids[1];
    return true;
}

static bool take_if(struct words *words, uint64_t is_there, uint64_t *out) {
    return !is_there || take_one(words, out);
}

static unsigned count_bits(uint64_t bits) {
    return (unsigned)__builtin_popcountll(bits);
}

static struct words body_of(const struct perf_event_header *header) {
    return (struct words){(const uint64_t *)(header + 1),
                          (PTOP_MAX(header->size, sizeof *header) - sizeof *header) /
                              sizeof(uint64_t)};
}

/* Any record but a sample ends with these. */
static bool take_identity(const struct perf_event_attr *event, struct words *words,
                          struct ptop_perf_record *out) {
    const uint64_t has = event->sample_id_all ? event->sample_type : 0;
    const size_t len =
        count_bits(has & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                          PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
    TRY(len <= words->len);
    words->len -= len;
    struct words tail = {words->at + words->len, len};
    return (!(has & PERF_SAMPLE_TID) || take_ids(&tail, &out->pid, &out->tid)) &&
           take_if(&tail, has & PERF_SAMPLE_TIME, (uint64_t *)&out->time) &&
           take_if(&tail, has & PERF_SAMPLE_ID, &out->event_id) &&
           take(&tail, count_bits(has & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU))) &&
           take_if(&tail, has & PERF_SAMPLE_IDENTIFIER, &out->event_id);
}

uint64_t ptop_perf_record_id(const struct perf_event_attr *event,
                             const struct perf_event_header *header) {
    const uint64_t has = event->sample_type;
    struct words words = body_of(header);
    struct ptop_perf_record record;
    record.event_id = 0;
    if (header->type != PERF_RECORD_SAMPLE)
        return take_identity(event, &words, &record) ? record.event_id : 0;
    const size_t place = has & PERF_SAMPLE_IDENTIFIER
                             ? 0
                             : count_bits(has & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                 PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    return has & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) && place < words.len ? words.at[place]
                                                                                : 0;
}

static struct ptop_text text_of(struct words words) {
    return (struct ptop_text){(const char *)words.at,
                              strnlen((const char *)words.at, words.len * sizeof *words.at)};
}

static bool take_counters(uint64_t format, struct words *words, struct ptop_perf_counters *out) {
    enum { FORMAT_LOST = 1 << 4 }; /* older headers lack it */
    const unsigned times =
        count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    const bool is_group = format & PERF_FORMAT_GROUP;
    uint64_t len = 1;
    TRY(!is_group || (take_one(words, &len) && len <= words->len && take(words, times)));
    out->id_place = 1 + (is_group ? 0 : times);
    out->stride = out->id_place + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST));
    out->len = format & PERF_FORMAT_ID ? (uint32_t)len : 0;
    out->at = take(words, len * out->stride);
    return out->at != NULL;
}

/* A mark before each run of calls says whose they are. */
static bool take_calls(struct words *words, struct ptop_perf_sample *out) {
    uint64_t depth, context = (uint64_t)PERF_CONTEXT_KERNEL;
    const uint64_t *calls;
    TRY(take_one(words, &depth) && (calls = take(words, depth)));
    for (uint32_t start = 0, end; start < depth; start = end + 1) {
        for (end = start; end < depth && calls[end] < (uint64_t)PERF_CONTEXT_MAX;)
            end++;
        if (context == (uint64_t)PERF_CONTEXT_KERNEL) {
            out->kernel_calls = calls + start;
            out->kernel_depth = end - start;
        } else if (context == (uint64_t)PERF_CONTEXT_USER) {
            out->user_calls = calls + start;
            out->user_depth = end - start;
        }
        context = end < depth ? calls[end] : 0;
    }
    return true;
}

static bool skip_raw(struct words *words) {
    uint32_t bytes;
    TRY(words->len);
    memcpy(&bytes, words->at, sizeof bytes);
    return take(words, (sizeof bytes + bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t)) != NULL;
}

static bool skip_branches(uint64_t kinds, struct words *words) {
    enum { HAS_INDEX = 1 << 17, HAS_COUNTERS = 1 << 19, BRANCH_WORDS = 3 };
    uint64_t count;
    return take_one(words, &count) && count <= words->len &&
           take(words, count_bits(kinds & HAS_INDEX) +
                           count * (BRANCH_WORDS + count_bits(kinds & HAS_COUNTERS)));
}

static bool take_user_state(const struct ptop_machine *machine, const struct perf_event_attr *event,
                            struct words *words, struct ptop_perf_sample *out) {
    const uint64_t mask = event->sample_regs_user, *values, *stack;
    uint64_t abi, stack_bytes = 0, copied_bytes;
    TRY(take_one(words, &abi));
    out->has_registers = abi != PERF_SAMPLE_REGS_ABI_NONE;
    if (!out->has_registers)
        return true;
    TRY((values = take(words, count_bits(mask))) &&
        take_if(words, event->sample_type & PERF_SAMPLE_STACK_USER, &stack_bytes));
    for (size_t i = 0; i < machine->register_count; i++) {
        const uint64_t bit = UINT64_C(1) << machine->perf_numbers[i];
        if (mask & bit)
            out->registers[i] = values[count_bits(mask & (bit - 1))];
        else
            out->lost_registers |= UINT64_C(1) << i;
    }
    /* The frames of a 32-bit program have another layout, so only its leaf is known. */
    out->is_32_bit = abi != PERF_SAMPLE_REGS_ABI_64;
    if (stack_bytes == 0 || out->is_32_bit)
        return true;
    TRY((stack = take(words, stack_bytes / sizeof *stack)) && take_one(words, &copied_bytes));
    out->stack = (struct ptop_stack_copy){
        (const uint8_t *)stack, out->registers[machine->sp],
        PTOP_MIN(copied_bytes, stack_bytes / sizeof *stack * sizeof *stack)};
    return true;
}

static bool parse_sample(const struct ptop_machine *machine, const struct perf_event_attr *event,
                         struct words words, struct ptop_perf_record *out) {
    const uint64_t has = event->sample_type;
    struct ptop_perf_sample *sample = &out->sample;
    sample->period = event->freq ? 1 : event->sample_period;
    TRY(take_if(&words, has & PERF_SAMPLE_IDENTIFIER, &out->event_id) &&
        take_if(&words, has & PERF_SAMPLE_IP, &sample->address) &&
        (!(has & PERF_SAMPLE_TID) || take_ids(&words, &out->pid, &out->tid)) &&
        take_if(&words, has & PERF_SAMPLE_TIME, (uint64_t *)&out->time) &&
        take(&words, count_bits(has & PERF_SAMPLE_ADDR)) &&
        take_if(&words, has & PERF_SAMPLE_ID, &out->event_id) &&
        take(&words, count_bits(has & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU))) &&
        take_if(&words, has & PERF_SAMPLE_PERIOD, &sample->period));
    TRY(!(has & PERF_SAMPLE_READ) || take_counters(event->read_format, &words, &sample->counters));
    TRY(!(has & PERF_SAMPLE_CALLCHAIN) || take_calls(&words, sample));
    TRY(!(has & PERF_SAMPLE_RAW) || skip_raw(&words));
    TRY(!(has & PERF_SAMPLE_BRANCH_STACK) || skip_branches(event->branch_sample_type, &words));
    TRY(!(has & PERF_SAMPLE_REGS_USER) || take_user_state(machine, event, &words, sample));
    return has & PERF_SAMPLE_IP || sample->has_registers || sample->kernel_depth ||
           sample->user_depth;
}

static bool parse_mapping(uint16_t misc, struct words words, struct ptop_perf_record *out) {
    enum { START, LENGTH, OFFSET, DEVICE, INODE, GENERATION, ACCESS, FIELDS };
    enum { HAS_BUILD_ID = 1 << 14, ID_PLACE = 4, ID_BYTES = 20 };
    const bool has_file = out->type == PERF_RECORD_MMAP2;
    const uint64_t *fields;
    TRY(take_ids(&words, &out->pid, &out->tid) &&
        (fields = take(&words, has_file ? FIELDS : DEVICE)));
    out->type = PERF_RECORD_MMAP2;
    struct ptop_mapping *mapping = &out->mapping;
    *mapping = (struct ptop_mapping){fields[START], fields[START] + fields[LENGTH], fields[OFFSET],
                                     text_of(words),
                                     .is_executable = !(misc & PERF_RECORD_MISC_MMAP_DATA)};
    const char *id = (const char *)&fields[DEVICE];
    if (has_file && misc & HAS_BUILD_ID)
        mapping->build_id =
            (struct ptop_text){id + ID_PLACE, PTOP_MIN((uint8_t)id[0], (size_t)ID_BYTES)};
    else if (has_file)
        mapping->file = (struct ptop_file_id){
            makedev((uint32_t)fields[DEVICE], (uint32_t)(fields[DEVICE] >> 32)), fields[INODE]};
    mapping->is_deleted = ptop_text_strip_suffix(&mapping->path, PTOP_DELETED_SUFFIX);
    if (ptop_text_is(mapping->path, "//anon"))
        mapping->path.len = 0;
    return true;
}

bool ptop_perf_record_parse(const struct ptop_machine *machine, const struct perf_event_attr *event,
                            const struct perf_event_header *header, struct ptop_perf_record *out) {
    enum { FILTERED_ON_PURPOSE = 1 << 15 };
    struct words words = body_of(header);
    memset(out, 0, sizeof *out);
    out->type = header->type;
    if (header->type == PERF_RECORD_SAMPLE)
        return parse_sample(machine, event, words, out);
    TRY(take_identity(event, &words, out));
    switch (header->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return parse_mapping(header->misc, words, out);
    case PERF_RECORD_COMM:
        TRY(take_ids(&words, &out->pid, &out->tid));
        memcpy(out->comm.name.text, words.at,
               PTOP_MIN(text_of(words).len, sizeof out->comm.name.text));
        out->comm.is_exec = header->misc & PERF_RECORD_MISC_COMM_EXEC;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return take_ids(&words, &out->pid, &out->parent.pid) &&
               take_ids(&words, &out->tid, &out->parent.tid);
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        out->type = PERF_RECORD_SWITCH;
        out->context_switch.is_out = header->misc & PERF_RECORD_MISC_SWITCH_OUT;
        out->context_switch.is_preempted = header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        return true;
    case PERF_RECORD_LOST:
        return take(&words, 1) && take_one(&words, &out->lost);
    case PERF_RECORD_LOST_SAMPLES:
        return !(header->misc & FILTERED_ON_PURPOSE) && take_one(&words, &out->lost);
    default:
        return false;
    }
}
