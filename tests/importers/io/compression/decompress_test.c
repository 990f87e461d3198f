#include "importers/io/compression/decompress.h"

#include "tests/support/bytes.h"

typedef struct ptop_text compressor(struct ptop_text plain);
static compressor *const compressors[] = {as_zstd, as_gzip};

static struct ptop_text with_byte_flipped(struct ptop_text bytes, size_t offset) {
    struct ptop_buffer *copy = new_buffer();
    MUST(ptop_buffer_append(copy, bytes, &test_error));
    copy->at[offset] ^= 0x55;
    return ptop_buffer_text(copy);
}

/* On the calling thread, `step` bytes at a time. */
static bool decompress_in_steps(struct ptop_text packed, size_t step, uint64_t limit,
                                struct ptop_buffer *out) {
    struct ptop_stream *stream;
    MUST(ptop_stream_of_memory(packed, &stream, &test_error));
    bool was_compressed, ok = ptop_decompress(&stream, limit, &was_compressed, &test_error);
    char piece[4096];
    for (size_t got = 1; ok && got;)
        ok = stream->read(stream, piece, step, &got, &test_error) &&
             ptop_buffer_append(out, (struct ptop_text){piece, got}, &test_error);
    ptop_stream_close(stream);
    return ok;
}

static void content_comes_back_at_any_size(void **state) {
    static const size_t sizes[] = {0, 1, (256 << 10) - 1, 256 << 10, 2 << 20, (5 << 20) + 7};
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++)
        for (size_t i = 0; i < PTOP_COUNT(sizes); i++) {
            struct ptop_text plain = random_letters(sizes[i]);
            assert_source_holds(scratch_file(compressors[kind](plain)), plain);
        }
}

static void the_size_of_each_read_changes_nothing(void **state) {
    static const size_t steps[] = {1, 7, 1000, 4096};
    struct ptop_text plain = random_letters(3000);
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++)
        for (size_t i = 0; i < PTOP_COUNT(steps); i++) {
            struct ptop_buffer *out = new_buffer();
            MUST(decompress_in_steps(compressors[kind](plain), steps[i], UINT64_MAX, out));
            assert_true(ptop_text_equal(ptop_buffer_text(out), plain));
        }
}

static void frames_and_members_are_joined(void **state) {
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++) {
        struct ptop_text packed =
            joined(compressors[kind](BYTES("one ")), compressors[kind](BYTES("")));
        packed = joined(packed, compressors[kind](BYTES("two")));
        assert_source_holds(scratch_file(packed), BYTES("one two"));
    }
}

static void skippable_frames_and_padding_are_passed_over(void **state) {
    struct ptop_text skippable = BYTES("\x5E\x2A\x4D\x18\x04\0\0\0note");
    struct ptop_text packed = joined(joined(skippable, as_zstd(BYTES("kept"))), skippable);
    assert_source_holds(scratch_file(packed), BYTES("kept"));
    assert_source_holds(scratch_file(joined(as_gzip(BYTES("kept")), BYTES("\0\0\0\0"))),
                        BYTES("kept"));
}

static void a_window_above_the_default_limit_is_accepted(void **state) {
    /* A frame that asks for 256 MiB, and has one raw block. */
    assert_source_holds(scratch_file(BYTES("\x28\xB5\x2F\xFD\x00\x90\x21\x00\x00long")),
                        BYTES("long"));
}

static void layers_are_undone_up_to_the_limit(void **state) {
    struct ptop_text packed = BYTES("core");
    for (unsigned layer = 0; layer < PTOP_MAX_COMPRESSION_LAYERS; layer++) {
        packed = compressors[layer % 2](packed);
        assert_source_holds(scratch_file(packed), BYTES("core"));
    }
    assert_source_fails(scratch_file(as_gzip(packed)), PTOP_E_LIMIT, "more than 4 times");
}

static void every_cut_is_reported_with_its_place(void **state) {
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++) {
        struct ptop_text packed = compressors[kind](random_letters(200));
        for (size_t cut = 4; cut < packed.len; cut++) {
            assert_false(
                decompress_in_steps(ptop_text_slice(packed, 0, cut), 64, UINT64_MAX, new_buffer()));
            assert_error(PTOP_E_COMPRESSION, format_text("byte %zu: it is cut short", cut));
        }
    }
}

static void damage_crosses_the_thread_with_its_offset(void **state) {
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++) {
        struct ptop_text packed = compressors[kind](random_letters(3 << 20));
        assert_source_fails(scratch_file(with_byte_flipped(packed, packed.len - 1)),
                            PTOP_E_COMPRESSION, "is damaged");
        assert_true(test_error.has_offset);
        assert_in_range(test_error.offset, 2 << 20, 3 << 20);
    }
}

static void bytes_after_the_end_are_damage(void **state) {
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++)
        assert_source_fails(
            scratch_file(joined(compressors[kind](BYTES("{}")), BYTES("stray text"))),
            PTOP_E_COMPRESSION, "is damaged");
}

static enum ptop_code cause_of_broken_json(struct ptop_text packed) {
    struct ptop_input input;
    MUST(ptop_input_open(scratch_file(packed), &(struct ptop_input_options){0}, &input,
                         &test_error));
    struct ptop_error error = {.code = PTOP_E_JSON};
    ptop_input_find_cause(&input, &error);
    ptop_input_close(&input);
    return error.code;
}

static void damage_is_blamed_before_the_nonsense_that_it_yields(void **state) {
    struct ptop_text packed = as_gzip(random_letters(3 << 20));
    assert_int_equal(cause_of_broken_json(packed), PTOP_E_JSON);
    assert_int_equal(cause_of_broken_json(with_byte_flipped(packed, packed.len - 6)),
                     PTOP_E_COMPRESSION);
}

static void expansion_stops_at_the_limit(void **state) {
    for (size_t kind = 0; kind < PTOP_COUNT(compressors); kind++) {
        struct ptop_text packed = compressors[kind](random_letters(5000));
        MUST(decompress_in_steps(packed, 100, 5000, new_buffer()));
        assert_false(decompress_in_steps(packed, 100, 4999, new_buffer()));
        assert_error(PTOP_E_LIMIT, "more than 4999 bytes");
    }
}

static void progress_counts_compressed_bytes_on_the_loading_thread(void **state) {
    struct ptop_text packed = as_zstd(random_letters(4 << 20)), content;
    struct progress_log log = {0};
    MUST(try_read_source(scratch_file(packed), logging_progress(&log), &content));
    assert_int_equal(log.done, packed.len);
    assert_int_equal(log.total, packed.len);
    assert_false(log.left_main_thread);
}

static void cancelling_at_any_point_stops_the_second_thread(void **state) {
    const char *path = scratch_file(as_zstd(random_letters(4 << 20)));
    for (unsigned call = 1; call <= 12; call++) {
        struct progress_log log = {.cancel_at = call};
        struct ptop_text content;
        assert_false(try_read_source(path, logging_progress(&log), &content));
        assert_error(PTOP_E_CANCELLED, "cancelled");
    }
}

static void other_containers_are_named(void **state) {
    assert_source_fails(scratch_file(BYTES("PK\x03\x04....")), PTOP_E_UNKNOWN_FORMAT, "zip");
    assert_source_fails(scratch_file(BYTES("Rar!\x1A\x07..")), PTOP_E_UNKNOWN_FORMAT, "RAR");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(content_comes_back_at_any_size),
        TEST(the_size_of_each_read_changes_nothing),
        TEST(frames_and_members_are_joined),
        TEST(skippable_frames_and_padding_are_passed_over),
        TEST(a_window_above_the_default_limit_is_accepted),
        TEST(layers_are_undone_up_to_the_limit),
        TEST(every_cut_is_reported_with_its_place),
        TEST(damage_crosses_the_thread_with_its_offset),
        TEST(bytes_after_the_end_are_damage),
        TEST(damage_is_blamed_before_the_nonsense_that_it_yields),
        TEST(expansion_stops_at_the_limit),
        TEST(progress_counts_compressed_bytes_on_the_loading_thread),
        TEST(cancelling_at_any_point_stops_the_second_thread),
        TEST(other_containers_are_named),
    };
    return cmocka_run_group_tests_name("source/decompress", tests, NULL, NULL);
}
