#include "tests/support/fixture.h"

#include <stdlib.h>

#include "importers/formats/perf/records.h"

#define IDS(first, second) ((uint64_t)(second) << 32 | (first))
#define IDENTITY IDS(10, 11), 5000, 77
/* x86-64 in perf's order: ax bx cx dx si di bp sp ip, and r8 to r15. */
#define REGISTERS \
    100, 103, 102, 101, 104, 105, 106, 107, 116, 108, 109, 110, 111, 112, 113, 114, 115
#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})

static struct ptop_perf_record record;

/* The copy has no spare byte, so that a sanitizer sees any read past it. */
static bool parse(uint32_t type, uint16_t misc, const uint64_t *words, size_t bytes) {
    struct perf_event_header *header = own(malloc(sizeof *header + bytes), free);
    *header = (struct perf_event_header){type, misc, (uint16_t)(sizeof *header + bytes)};
    memcpy(header + 1, words, bytes);
    const struct perf_event_attr event = {
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_id_all = true,
        .sample_regs_user = ptop_perf_register_mask(&ptop_x86_64)};
    return ptop_perf_record_parse(&ptop_x86_64, &event, header, &record);
}

static uint64_t word_of(const char *text) {
    uint64_t word = 0;
    memcpy(&word, text, strnlen(text, sizeof word));
    return word;
}

static const uint64_t sample[] = {
    IDENTITY, 3, PERF_CONTEXT_KERNEL, 0xa, 0xb, PERF_SAMPLE_REGS_ABI_64, REGISTERS, 24, 1, 2,
    3,        16};

static void a_sample_has_its_registers_in_dwarfs_order(void **state) {
    assert_true(parse(PERF_RECORD_SAMPLE, 0, sample, sizeof sample));
    assert_int_equal(record.pid, 10);
    assert_int_equal(record.tid, 11);
    assert_int_equal(record.time, 5000);
    assert_int_equal(record.event_id, 77);
    for (uint64_t i = 0; i <= 16; i++)
        assert_int_equal(record.sample.registers[i], 100 + i);
    assert_int_equal(record.sample.kernel_depth, 2);
    assert_int_equal(record.sample.kernel_calls[0], 0xa);
    assert_int_equal(record.sample.stack.address, 107);
    assert_int_equal(record.sample.stack.size, 16);
    assert_memory_equal(record.sample.stack.bytes, ((const uint64_t[]){1, 2}), 16);
}

static void every_cut_of_a_sample_is_refused(void **state) {
    for (size_t bytes = 0; bytes < sizeof sample; bytes += sizeof *sample)
        assert_false(parse(PERF_RECORD_SAMPLE, 0, sample, bytes));
}

static void declared_sizes_are_not_believed(void **state) {
    assert_false(parse(PERF_RECORD_SAMPLE, 0, WORDS(IDENTITY, UINT64_MAX, 0)));
    assert_false(parse(PERF_RECORD_SAMPLE, 0,
                       WORDS(IDENTITY, 0, PERF_SAMPLE_REGS_ABI_64, REGISTERS, 4096, 1, 8)));
    assert_true(parse(PERF_RECORD_SAMPLE, 0,
                      WORDS(IDENTITY, 0, PERF_SAMPLE_REGS_ABI_64, REGISTERS, 8, 1, 4096)));
    assert_int_equal(record.sample.stack.size, 8);
}

static void some_samples_have_no_user_stack(void **state) {
    assert_true(parse(PERF_RECORD_SAMPLE, 0,
                      WORDS(IDENTITY, 0, PERF_SAMPLE_REGS_ABI_32, REGISTERS, 8, 1, 8)));
    assert_true(record.sample.has_registers);
    assert_int_equal(record.sample.stack.size, 0);
    assert_true(parse(PERF_RECORD_SAMPLE, 0, WORDS(IDENTITY, 1, 0xa, PERF_SAMPLE_REGS_ABI_NONE)));
    assert_false(record.sample.has_registers);
    assert_false(parse(PERF_RECORD_SAMPLE, 0, WORDS(IDENTITY, 0, PERF_SAMPLE_REGS_ABI_NONE)));
}

#define MAPPING(...) WORDS(IDS(20, 21), 0x1000, 0x200, 0x30, 0, 0, 0, 0, __VA_ARGS__, IDENTITY)

static void a_mapping_has_its_path(void **state) {
    assert_true(parse(PERF_RECORD_MMAP2, 0, MAPPING(word_of("/bin/cat"))));
    assert_int_equal(record.pid, 20);
    assert_int_equal(record.mapping.end, 0x1200);
    assert_int_equal(record.mapping.offset, 0x30);
    assert_true(ptop_text_is(record.mapping.path, "/bin/cat"));
    assert_true(parse(PERF_RECORD_MMAP2, 0, MAPPING(word_of("/a (dele"), word_of("ted)"))));
    assert_true(record.mapping.is_deleted && ptop_text_is(record.mapping.path, "/a"));
    assert_true(parse(PERF_RECORD_MMAP2, 0, MAPPING(word_of("//anon"))));
    assert_int_equal(record.mapping.path.len, 0);
}

static void the_life_of_a_thread_is_read(void **state) {
    assert_true(parse(PERF_RECORD_FORK, 0, WORDS(IDS(20, 10), IDS(21, 11), 1, IDENTITY)));
    assert_true(record.pid == 20 && record.tid == 21);
    assert_true(record.parent.pid == 10 && record.parent.tid == 11);
    assert_true(parse(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
                      WORDS(IDS(20, 21), word_of("cat"), IDENTITY)));
    assert_true(record.comm.is_exec);
    assert_string_equal(record.comm.name.text, "cat");
    assert_true(parse(PERF_RECORD_LOST, 0, WORDS(77, 42, IDENTITY)));
    assert_int_equal(record.lost, 42);
    assert_false(parse(PERF_RECORD_THROTTLE, 0, WORDS(1, 2, 3, IDENTITY)));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_sample_has_its_registers_in_dwarfs_order),
                                       TEST(every_cut_of_a_sample_is_refused),
                                       TEST(declared_sizes_are_not_believed),
                                       TEST(some_samples_have_no_user_stack),
                                       TEST(a_mapping_has_its_path),
                                       TEST(the_life_of_a_thread_is_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
