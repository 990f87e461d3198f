#include <stdlib.h>
#include <zstd.h>

#include "importers/formats/ptop/block.h"
#include "importers/formats/ptop/chunk.h"
#include "importers/formats/ptop/reader.h"
#include "tests/support/native.h"
#include "tests/support/process.h"

/* Written by the first release. Never make it again: every later ptop must read it like this. */
#define VERSION_1 "tests/importers/formats/ptop/version-1"

static const char *reason_of(const struct ptop_profile *profile) {
    return ptop_string(profile, profile->completeness.reason);
}

static struct ptop_text prefix(struct ptop_text bytes, size_t len) {
    return ptop_text_slice(bytes, 0, len);
}

/* Where the chunk that holds this byte starts. */
static size_t chunk_start(struct ptop_text file, size_t offset) {
    for (size_t start = NATIVE_HEADER_BYTES;;) {
        struct chunk_head head;
        chunk_head_decode(file.at + start, &(uint32_t){0}, &head);
        if (offset < start + CHUNK_HEAD_BYTES + head.size)
            return start;
        start += CHUNK_HEAD_BYTES + head.size;
    }
}

static const char *text_before(struct ptop_text file, size_t offset) {
    return profile_as_text(offset < NATIVE_HEADER_BYTES
                               ? empty_profile()
                               : profile_from_native(prefix(file, chunk_start(file, offset))));
}

struct forged {
    struct ptop_buffer *bytes;
    uint32_t chain;
};

static void forge_chunk(struct forged *file, const char *kind, struct ptop_text body) {
    char head[CHUNK_HEAD_BYTES];
    chunk_head_encode(kind, body, &file->chain, head);
    MUST(ptop_buffer_append(file->bytes, (struct ptop_text){head, sizeof head}, &test_error) &&
         ptop_buffer_append(file->bytes, body, &test_error));
}

static struct forged forge_header(uint16_t major, uint16_t minor) {
    struct forged file = {new_buffer()};
    char header[NATIVE_HEADER_BYTES];
    native_header_encode((struct native_header){major, minor, 0}, &file.chain, header);
    MUST(ptop_buffer_append(file.bytes, (struct ptop_text){header, sizeof header}, &test_error));
    return file;
}

/* The specimen, then one more chunk, then the end. */
static struct ptop_profile *specimen_with(const char *kind, struct ptop_text body) {
    const struct ptop_text specimen = bytes_of_file(VERSION_1 ".ptop");
    struct forged file = forge_header(NATIVE_MAJOR, 9);
    for (size_t at = NATIVE_HEADER_BYTES; at < specimen.len - CHUNK_HEAD_BYTES;) {
        struct chunk_head head;
        chunk_head_decode(specimen.at + at, &(uint32_t){0}, &head);
        at += CHUNK_HEAD_BYTES;
        forge_chunk(&file, head.kind, ptop_text_slice(specimen, at, at + head.size));
        at += head.size;
    }
    forge_chunk(&file, kind, body);
    forge_chunk(&file, CHUNK_END, BYTES(""));
    return profile_from_native(ptop_buffer_text(file.bytes));
}

static struct ptop_text packed(struct ptop_text content) {
    const size_t bound = ZSTD_compressBound(content.len);
    char *body = own(malloc(bound), free);
    return (struct ptop_text){body, ZSTD_compress(body, bound, content.at, content.len, 1)};
}

static void the_version_1_file_reads_as_it_always_did(void **state) {
    const struct ptop_profile *profile = profile_from_native(bytes_of_file(VERSION_1 ".ptop"));
    const struct ptop_text expected = bytes_of_file(VERSION_1 ".txt");
    assert_string_equal(profile_as_text(profile),
                        format_text("%.*s", (int)expected.len, expected.at));
    assert_string_equal(profile->format, "ptop");
    assert_string_equal(ptop_string(profile, profile->format_version), "1.0");
    assert_int_equal(profile->completeness.status, PTOP_OVERFLOW);
    assert_int_equal(profile->completeness.dropped, 7);
    assert_int_equal(profile->completeness.first_affected_frame, 3);
    assert_int_equal(profile->completeness.last_affected_frame, 4);
    assert_string_equal(reason_of(profile), "a ring was full");
}

static void every_cut_gives_the_whole_chunks_as_partial(void **state) {
    const struct ptop_text file = specimen_file();
    for (size_t len = 1; len < file.len; len++) {
        const struct ptop_profile *profile = profile_from_native(prefix(file, len));
        assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
        assert_holds(reason_of(profile), format_text("stops at byte %zu:", len));
        assert_string_equal(profile_as_text(profile), text_before(file, len));
    }
    const struct ptop_profile *all_but_end = profile_from_native(prefix(file, file.len - 1));
    assert_string_equal(profile_as_text(all_but_end), profile_as_text(profile_from_native(file)));
    assert_int_equal(all_but_end->completeness.dropped, 7);
    assert_holds(reason_of(all_but_end), "; a ring was full");
}

static void every_flipped_byte_is_noticed(void **state) {
    const struct ptop_text file = specimen_file();
    char *copy = own(ptop_text_copy(file, &test_error), free);
    for (size_t i = 0; i < file.len; i++) {
        copy[i] = (char)(file.at[i] ^ 1 << i % 8);
        const struct ptop_profile *profile = try_profile_from_bytes(copy, file.len);
        copy[i] = file.at[i];
        if (i < NATIVE_HEADER_BYTES) {
            assert_null(profile);
            assert_int_equal(test_error.code,
                             i < NATIVE_MAGIC_BYTES ? PTOP_E_UNKNOWN_FORMAT : PTOP_E_INVALID);
            continue;
        }
        MUST(profile);
        assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
        assert_holds(reason_of(profile),
                     format_text("damaged from byte %zu on", chunk_start(file, i)));
        assert_string_equal(profile_as_text(profile), text_before(file, i));
    }
}

static void a_missing_chunk_is_noticed(void **state) {
    const struct ptop_text file = specimen_file();
    const size_t end = file.len - CHUNK_HEAD_BYTES;
    const struct ptop_profile *profile = profile_from_native(
        joined(prefix(file, chunk_start(file, end - 1)), ptop_text_slice(file, end, file.len)));
    assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
    assert_holds(reason_of(profile), "damaged");
}

static void bytes_after_the_end_get_a_warning(void **state) {
    const struct ptop_text file = as_native(empty_profile());
    const struct ptop_profile *profile = profile_from_native(joined(file, file));
    assert_int_equal(profile->completeness.status, PTOP_COMPLETE);
    assert_holds(profile_as_text(profile), "warning the capture ends at byte 36,");
}

static void reading_goes_on_from_any_byte(void **state) {
    const struct ptop_text file = specimen_file();
    struct ptop_profile *profile = empty_profile();
    struct ptop_reader *reader;
    MUST(ptop_reader_new(profile, &reader, &test_error));
    for (size_t i = 0; i < file.len; i++) {
        assert_false(ptop_reader_is_done(reader));
        MUST(ptop_reader_publish(reader, true, &test_error));
        assert_holds(reason_of(profile), "still being recorded");
        MUST(ptop_reader_feed(reader, ptop_text_slice(file, i, i + 1), &test_error));
    }
    assert_true(ptop_reader_is_done(reader));
    MUST(ptop_reader_publish(reader, true, &test_error));
    ptop_reader_free(reader);
    assert_string_equal(reason_of(profile), "a ring was full");
    assert_string_equal(profile_as_text(profile), profile_as_text(profile_from_native(file)));
}

static void a_newer_major_version_is_refused(void **state) {
    const struct ptop_buffer *file = forge_header(2, 3).bytes;
    assert_null(try_profile_from_bytes(file->at, file->len));
    assert_error(PTOP_E_INCOMPATIBLE, "version 2.3");
}

static void unknown_chunks_tables_columns_and_values_are_passed_over(void **state) {
    const struct ptop_profile *profile = specimen_with("NEWS", BYTES("not even zstd"));
    assert_int_equal(profile->completeness.status, PTOP_OVERFLOW);
    assert_string_equal(profile_as_text(profile),
                        profile_as_text(profile_from_native(bytes_of_file(VERSION_1 ".ptop"))));

    /* Table 99; then a counter with string 1 as its name, unit 77, and a column 50 of coding 9. */
    profile = specimen_with(CHUNK_DATA, packed(BYTES("\143\3???"
                                                     "\21\16\1"
                                                     "\0\0\1\1"
                                                     "\3\0\1\115"
                                                     "\62\11\2??")));
    assert_int_equal(profile->completeness.status, PTOP_OVERFLOW);
    assert_holds(profile_as_text(profile), "counter update <> of  in count\n");
}

static void malformed_content_is_damage(void **state) {
    const struct {
        struct ptop_text content;
        const char *fault;
    } cases[] = {
        {BYTES("\12\77\1"), "runs past its chunk"},
        {BYTES("\12\377\377\377\377\377\377\377\377\377\177"), "runs past its chunk"},
        {BYTES("\12\1\0"), "impossible number of rows"},
        {BYTES("\12\6\177\0\2\2\1\177"), "impossible number of rows"},
        {BYTES("\12\5\1\0\0\7\1"), "malformed column"},
        {BYTES("\12\11\1\0\0\1\1\0\0\1\1"), "malformed column"},
        {BYTES("\12\5\2\0\0\1\1"), "column text of a warning block"},
        {BYTES("\12\6\1\0\0\2\1\1"), "column text of a warning block"},
        {BYTES("\12\6\1\0\2\2\1\0"), "column text of a warning block"},
        {BYTES("\12\6\1\0\2\2\1\2"), "column text of a warning block"},
        {BYTES("\12\5\1\0\3\1\0"), "column text of a warning block"},
        {BYTES("\0\6\1\0\3\2\5a"), "column text of a string block"},
        {BYTES("\0\5\1\0\0\1\1"), "column text of a string block"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_holds(reason_of(specimen_with(CHUNK_DATA, packed(cases[i].content))),
                     cases[i].fault);
    assert_holds(reason_of(specimen_with(CHUNK_DATA, BYTES("not zstd"))), "unknown size");
    const struct ptop_text frame = packed(BYTES("\143\3???"));
    assert_holds(reason_of(specimen_with(CHUNK_DATA, prefix(frame, frame.len - 1))),
                 "does not decompress");
    /* A zstd frame that announces a terabyte. */
    assert_holds(
        reason_of(specimen_with(CHUNK_DATA, BYTES("\x28\xB5\x2F\xFD\xE0\0\0\0\0\0\1\0\0"))),
        "too large");
}

/* The specimen and a row that is valid until one cell is changed. */
static const struct ptop_profile *specimen_with_row(enum native_table table, unsigned column,
                                                    uint64_t value) {
    static const uint64_t valid[TABLE_COUNT][MOST_COLUMNS] = {
        [TABLE_STACKS] = {1, 1},  [TABLE_SPANS] = {0, 0, 1}, [TABLE_FRAMES] = {9},
        [TABLE_CATALOG] = {1, 1}, [TABLE_PHASES] = {1, 1},   [TABLE_CODE_BLOCKS] = {[5] = 1},
    };
    struct native_block block = {.table = TABLE_CODE_BLOCKS, .rows = 1};
    struct ptop_buffer *content = new_buffer();
    MUST(PTOP_RESERVE(&block.cells, MOST_COLUMNS, &test_error) &&
         PTOP_PUSH(&block.texts, &test_error, BYTES("code")));
    /* The specimen has no code for a row to refer to. */
    memcpy(block.cells.at, valid[block.table], sizeof valid[table]);
    MUST(native_block_encode(&block, content, &test_error));
    block.table = table;
    memcpy(block.cells.at, valid[table], sizeof valid[table]);
    if (column < MOST_COLUMNS)
        block.cells.at[column] = value;
    MUST(native_block_encode(&block, content, &test_error));
    native_block_free(&block);
    return specimen_with(CHUNK_DATA, packed(ptop_buffer_text(content)));
}

static void every_index_is_checked(void **state) {
    static const uint64_t values[] = {0, 1, 2, 3, 4, 1000, UINT32_MAX, INT64_MAX, UINT64_MAX};
    for (enum native_table table = 0; table < TABLE_COUNT; table++) {
        const struct native_layout *layout = &native_layouts[table];
        assert_lacks(reason_of(specimen_with_row(table, MOST_COLUMNS, 0)), "damaged");
        for (unsigned column = 0; column < layout->width; column++) {
            const enum cell_type type = layout->columns[column].type;
            for (size_t i = 0; type != CELL_TEXT && i < PTOP_COUNT(values); i++) {
                const struct ptop_profile *profile = specimen_with_row(table, column, values[i]);
                if (type <= CELL_PHASE && values[i] >= 1000)
                    assert_holds(reason_of(profile), layout->columns[column].name);
                /* These follow every index, under the eyes of the sanitizers. */
                assert_holds(profile_as_text(profile), "function update");
                assert_holds(tree_as_text(profile, "measure zones"), "update");
            }
        }
    }
}

static void rows_that_contradict_the_others_are_damage(void **state) {
#define CELL(TABLE, name, column) TABLE, offsetof(struct name##_row, column) / sizeof(uint64_t)
    static const struct {
        enum native_table table;
        unsigned column;
        uint64_t value;
        const char *fault;
    } cases[] = {
        {CELL(TABLE_STACKS, stack, rows_after_parent), 0, "stack has an impossible parent"},
        {CELL(TABLE_STACKS, stack, rows_after_parent), 5, "stack has an impossible parent"},
        {CELL(TABLE_STATE, state, default_measure_plus_one), 3, "default measure"},
        {CELL(TABLE_FACTS, fact, row), 2, "fact has an impossible row"},
        {CELL(TABLE_THREADS, thread, row), 3, "thread has an impossible row"},
        {CELL(TABLE_THREADS, thread, list_plus_one), 2, "impossible list"},
        {CELL(TABLE_THREADS, thread, process_plus_one), 1, "impossible process"},
        {CELL(TABLE_PROCESSES, process, row), 1, "process has an impossible row"},
        {CELL(TABLE_POSITIONS, position, caller), 1, "impossible caller"},
        {CELL(TABLE_CODE_BLOCKS, code_block, bytes), 0, "impossible size"},
        {CELL(TABLE_CODE_LINES, code_line, offset), 4, "impossible offset"},
        {CELL(TABLE_LIST_ENTRIES, list_entry, list), 2, "impossible list"},
        {CELL(TABLE_SAMPLES, sample, measure), 1, "sample has an impossible measure"},
        {CELL(TABLE_SAMPLES, sample, weight_bits), UINT64_MAX, "weight"},
        {CELL(TABLE_SAMPLES, sample, weight_bits), UINT64_C(0x7FE) << 52, "weight"},
        {CELL(TABLE_SAMPLES, sample, cpu_bits), UINT64_C(0x7FE) << 52, "CPU time"},
        {CELL(TABLE_SPANS, span, measure), 0, "span has an impossible measure"},
        {CELL(TABLE_SPANS, span, duration), UINT64_MAX, "duration"},
        {CELL(TABLE_SPANS, span, frame_plus_one), 3, "impossible frame"},
        {CELL(TABLE_FRAMES, frame, id), 3, "impossible id"},
        {CELL(TABLE_FRAMES, frame, first_record), 3, "run of records"},
        {CELL(TABLE_FRAMES, frame, record_count), 3, "run of records"},
        {CELL(TABLE_PHASES, phase, source), 0, "source"},
        {CELL(TABLE_PHASES, phase, parent_source), 3, "source"},
        {CELL(TABLE_RECORDS, record, duration_us), INT64_MAX, "time"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_holds(reason_of(specimen_with_row(cases[i].table, cases[i].column, cases[i].value)),
                     cases[i].fault);
}

static void phases_imply_a_phase_log(void **state) {
    assert_true(specimen_with_row(TABLE_STATE, MOST_COLUMNS, 0)->phase_log.present);
}

static void a_broken_payload_gives_the_fields_before_its_fault(void **state) {
    struct ptop_profile *written = profile_from_text("main\n");
    struct ptop_marker marker = {0};
    MUST(ptop_add_payload(written, BYTES("{\"a\":1,\"b\":\"cut"), &marker.payload, &test_error));
    MUST(PTOP_PUSH(&written->threads.at[0].markers, &test_error, marker));
    const struct ptop_profile *read = profile_from_native(as_native(written));
    struct ptop_fields fields = {0};
    MUST(ptop_marker_read_fields(read, read->threads.at, read->threads.at[0].markers.at, &fields,
                                 &test_error));
    assert_true(fields.list.len == 1 && fields.list.at[0].number == 1);
    ptop_fields_free(&fields);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_version_1_file_reads_as_it_always_did),
        TEST(every_cut_gives_the_whole_chunks_as_partial),
        TEST(every_flipped_byte_is_noticed),
        TEST(a_missing_chunk_is_noticed),
        TEST(bytes_after_the_end_get_a_warning),
        TEST(reading_goes_on_from_any_byte),
        TEST(a_newer_major_version_is_refused),
        TEST(unknown_chunks_tables_columns_and_values_are_passed_over),
        TEST(malformed_content_is_damage),
        TEST(every_index_is_checked),
        TEST(rows_that_contradict_the_others_are_damage),
        TEST(phases_imply_a_phase_log),
        TEST(a_broken_payload_gives_the_fields_before_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
