#include "record/collector/samplers/outside/perf_records.h"

#include <sys/sysmacros.h>
#include <time.h>

#include "core/base/array.h"

/* For each register in DWARF's order, its bit in perf's mask for x86-64. */
static const uint8_t perf_numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};

static uint64_t register_mask(void) {
    uint64_t mask = 0;
    for (size_t i = 0; i < PTOP_COUNT(perf_numbers); i++)
        mask |= UINT64_C(1) << perf_numbers[i];
    return mask;
}

struct perf_event_attr ptop_perf_attributes(uint64_t period, bool with_kernel) {
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .inherit = true,
        .exclude_kernel = !with_kernel,
        .exclude_hv = true,
        .mmap = true,
        .comm = true,
        .task = true,
        .sample_id_all = true,
        .exclude_callchain_kernel = !with_kernel,
        .exclude_callchain_user = true,
        .mmap2 = true,
        .comm_exec = true,
        .use_clockid = true,
        .sample_regs_user = register_mask(),
        .sample_stack_user = PTOP_PERF_STACK_BYTES,
        .clockid = CLOCK_MONOTONIC,
    };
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

/* A sample starts with these, and any other record ends with them. */
static bool take_identity(struct words *words, struct ptop_perf_record *out) {
    uint64_t time;
    TRY(take_ids(words, &out->pid, &out->tid) && take_one(words, &time) &&
        take_one(words, &out->event_id));
    out->time = (int64_t)time;
    return out->time >= 0;
}

static struct ptop_text text_of(struct words words) {
    return (struct ptop_text){(const char *)words.at,
                              strnlen((const char *)words.at, words.len * sizeof *words.at)};
}

static bool parse_sample(struct words words, struct ptop_perf_record *out) {
    uint64_t depth, abi, stack_bytes, copied_bytes;
    const uint64_t *calls, *values, *stack, mask = register_mask();
    TRY(take_identity(&words, out) && take_one(&words, &depth) && (calls = take(&words, depth)) &&
        take_one(&words, &abi));
    /* The chain starts with a mark that says whose calls follow. */
    for (; depth > 0 && *calls >= (uint64_t)PERF_CONTEXT_MAX; depth--)
        calls++;
    out->sample.kernel_calls = calls;
    out->sample.kernel_depth = (uint32_t)depth;
    out->sample.has_registers = abi != PERF_SAMPLE_REGS_ABI_NONE;
    if (!out->sample.has_registers)
        return depth != 0;
    TRY((values = take(&words, PTOP_COUNT(perf_numbers))) && take_one(&words, &stack_bytes));
    for (size_t i = 0; i < PTOP_COUNT(perf_numbers); i++)
        out->sample.registers[i] =
            values[__builtin_popcountll(mask & ((UINT64_C(1) << perf_numbers[i]) - 1))];
    /* The frames of a 32-bit program have another layout, so only its leaf is known. */
    if (stack_bytes == 0 || abi != PERF_SAMPLE_REGS_ABI_64)
        return true;
    TRY((stack = take(&words, stack_bytes / sizeof *stack)) && take_one(&words, &copied_bytes));
    out->sample.stack = (struct ptop_stack_copy){
        (const uint8_t *)stack, out->sample.registers[ptop_x86_64.sp],
        PTOP_MIN(copied_bytes, stack_bytes / sizeof *stack * sizeof *stack)};
    return true;
}

static bool parse_mapping(struct words words, struct ptop_perf_record *out) {
    enum { START, LENGTH, OFFSET, DEVICE, INODE, GENERATION, ACCESS, FIELDS };
    const uint64_t *fields;
    TRY(take_ids(&words, &out->pid, &out->tid) && (fields = take(&words, FIELDS)));
    struct ptop_mapping *mapping = &out->mapping;
    *mapping = (struct ptop_mapping){fields[START], fields[START] + fields[LENGTH], fields[OFFSET],
                                     text_of(words), .is_executable = true};
    mapping->file = (struct ptop_file_id){
        makedev((uint32_t)fields[DEVICE], (uint32_t)(fields[DEVICE] >> 32)), fields[INODE]};
    mapping->is_deleted = ptop_text_strip_suffix(&mapping->path, PTOP_DELETED_SUFFIX);
    if (ptop_text_is(mapping->path, "//anon"))
        mapping->path.len = 0;
    return true;
}

bool ptop_perf_record_parse(const struct perf_event_header *header, struct ptop_perf_record *out) {
    enum { IDENTITY_WORDS = 3 };
    TRY(header->size >= sizeof *header + IDENTITY_WORDS * sizeof(uint64_t));
    struct words words = {(const uint64_t *)(header + 1),
                          (header->size - sizeof *header) / sizeof(uint64_t)};
    memset(out, 0, sizeof *out);
    out->type = header->type;
    if (header->type == PERF_RECORD_SAMPLE)
        return parse_sample(words, out);
    words.len -= IDENTITY_WORDS;
    TRY(take_identity(&(struct words){words.at + words.len, IDENTITY_WORDS}, out));
    switch (header->type) {
    case PERF_RECORD_MMAP2:
        return parse_mapping(words, out);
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
        out->context_switch.is_out = header->misc & PERF_RECORD_MISC_SWITCH_OUT;
        out->context_switch.is_preempted = header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        return true;
    case PERF_RECORD_LOST:
        return take(&words, 1) && take_one(&words, &out->lost);
    default:
        return false;
    }
}
