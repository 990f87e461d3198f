#include <inttypes.h>
#include <stdlib.h>

#include "tests/support/document.h"
#include "tests/support/imported.h"
#include "tests/support/probed.h"

static void put_varint(struct ptop_buffer *out, uint64_t value) {
    do {
        const char byte = (char)((value & 0x7F) | (value > 0x7F) << 7);
        MUST(ptop_buffer_append(out, (struct ptop_text){&byte, 1}, &test_error));
    } while (value >>= 7);
}

/* Encodes "1:5" (a number), "6'text'", "2{...}" (a message) and "1{3 4}" (packed numbers). */
/* NOLINTNEXTLINE(misc-no-recursion): the messages are shallow */
static struct ptop_text encode_until_brace(const char **cursor) {
    struct ptop_buffer *out = new_buffer();
    while (*(*cursor += strspn(*cursor, " ")) && **cursor != '}') {
        char *at;
        const uint64_t number = strtoull(*cursor, &at, 0);
        *cursor = at;
        if (*at == ':') {
            put_varint(out, number << 3);
            *cursor = at + 1;
        } else if (*at == '{' || *at == '\'') {
            *cursor = at + 1;
            const struct ptop_text body = *at == '{'
                                              ? encode_until_brace(cursor)
                                              : (struct ptop_text){at + 1, strcspn(at + 1, "'")};
            *cursor += 1 + (*at == '{' ? 0 : body.len);
            put_varint(out, number << 3 | 2);
            put_varint(out, body.len);
            MUST(ptop_buffer_append(out, body, &test_error));
        } else {
            put_varint(out, number);
        }
    }
    return ptop_buffer_text(out);
}

static struct ptop_text encode(const char *text) {
    return encode_until_brace(&text);
}

static const struct ptop_profile *try_pprof(const char *text) {
    const struct ptop_text bytes = encode(text);
    return try_profile_from_bytes(bytes.at, bytes.len);
}

static const struct ptop_profile *pprof(const char *text) {
    const struct ptop_profile *profile = try_pprof(text);
    MUST(profile);
    return profile;
}

#define TYPES "1{1:1 2:2} 1{1:3 2:4} 11{1:3 2:4} 12:10000000 "
#define SAMPLES "2{1{0xFFFFFFFFFF 7} 2{3 30000000}} 2{1:7 2:0 2:-5} "
#define PLACES                                                                                   \
    "3{1:9 2:0x1000 3:0x9000 4:0x200 5:9} "                                                      \
    "4{1:7 2:9 3:0x1010 4{1:50 2:11}} 4{1:0xFFFFFFFFFF 2:9 3:0x1020 4{1:70 2:33} 4{1:60 2:22}} " \
    "5{1:50 2:5 4:8 5:10} 5{1:60 2:6 4:8} 5{1:70 2:7 4:8} "
#define STRINGS                                                                              \
    "6'' 6'samples' 6'count' 6'cpu' 6'nanoseconds' 6'main' 6'walk' 6'runtime.step' 6'a.go' " \
    "6'/opt/app' "
#define PROFILE TYPES SAMPLES PLACES STRINGS

static void each_sample_type_is_a_measure(void **state) {
    static const char *const orders[] = {PROFILE, STRINGS PLACES SAMPLES TYPES,
                                         "9:1 10:1 " PROFILE "99'new' 98:1"};
    for (size_t i = 0; i < PTOP_COUNT(orders); i++) {
        const struct ptop_profile *profile = pprof(orders[i]);
        assert_string_equal(samples_as_text(profile, NULL),
                            "main;walk;runtime.step 30000000\nmain -5\n");
        assert_string_equal(samples_as_text(profile, "samples"), "main;walk;runtime.step 3\n");
        assert_int_equal(profile->measures.at[0].unit, PTOP_UNIT_SAMPLES);
        assert_int_equal(profile->measures.at[0].interval, 10000000);
        assert_int_equal(profile->measures.at[1].unit, PTOP_UNIT_NANOSECONDS);
    }
    assert_string_equal(samples_as_text(pprof(PROFILE "14:1"), NULL),
                        "main;walk;runtime.step 3\nmain 0\n");
    assert_string_equal(
        samples_as_text(pprof("1{1:1 2:2} 1{1:1 2:4} 2{1:7 2{1 2}} " PLACES STRINGS), "samples-2"),
        "main 2\n");
}

static void files_lines_mappings_and_inlining_are_kept(void **state) {
    assert_string_equal(first_stack_as_text(pprof(PROFILE)),
                        "main|app|a.go:11|Program\nwalk|app|a.go:22|Program\n"
                        "runtime.step|app|a.go:33|System libraries|inlined\n");
}

static void facts_tell_what_the_measures_cannot(void **state) {
    const char *text = edited(PROFILE "6'joules' 6'hello' 13{11} 9:86400000000000 10:1500000000",
                              "1{1:3 2:4}", "1{1:3 2:10}");
    assert_string_equal(remarks_as_text(pprof(text)),
                        "Recorded: 1970-01-02 00:00:00 UTC\nDuration: 1.500 s\n"
                        "Unit of cpu: joules\nComment: hello\n");
    assert_holds(samples_as_text(pprof(text), NULL), " 30000000\n");
}

static void labels_make_threads(void **state) {
    const struct ptop_profile *profile = pprof(
        TYPES "2{1:7 2{1 1} 3{1:10 3:42} 3{1:11 2:6}} 2{1:7 2{1 1} 3{1:5 2:6}} "
              "2{1:7 2{1 1} 3{1:11 2:6} 3{1:10 3:42}} " PLACES STRINGS "6'tid' 6'thread_name'");
    assert_string_equal(threads_as_text(profile), ":42 walk ()\n: all threads ()\n");
}

static void a_numeric_label_keeps_its_unit_and_an_empty_one_is_none(void **state) {
    const struct ptop_profile *profile =
        pprof(TYPES "2{1:7 2{1 1} 3{1:10 3:4096 4:11}} 2{1:7 2{1 2} 3{1:10 3:0 4:11}} "
                    "2{1:7 2{1 4} 3{1:10}} 2{1:7 2{1 8} 3{1:10 3:4096 4:11}} " PLACES STRINGS
                    "6'size' 6'bytes'");
    assert_int_equal(profile->labels.len, 3);
    assert_int_equal(profile->labels.at[1].flags, PTOP_LABEL_IS_NUMBER);
    assert_string_equal(ptop_string(profile, profile->labels.at[1].unit), "bytes");
    assert_int_equal(ptop_analysis_result(analyse(profile, "label size=4096"))->weight, 9);
    assert_int_equal(ptop_analysis_result(analyse(profile, "label size=0"))->weight, 2);
    assert_int_equal(ptop_analysis_result(analyse(profile, "label size!=/./"))->weight, 4);
}

/* Here the code's address is not its offset in the file, counted from the same start. */
static void a_bare_address_is_named_from_its_binary(void **state) {
    const struct probed program =
        build_probed("cc -g -O1 -no-pie -Wl,--section-start=.text=0x800000",
                     "int main(void) { probe(); return 0; }\n");
    uint64_t address = ptop_binary_base(open_binary(new_symbols(NULL), program.path, &program.id)) +
                       program.returns[0] - 1;
    size_t count;
    const GElf_Phdr *segment =
        ptop_binary_segments(open_binary(new_symbols(NULL), program.path, &program.id), &count);
    while (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_filesz)
        segment++;
    const char *path = scratch_file(
        encode(format_text("1{1:1} 2{1:1 2:4} 3{1:1 2:%" PRIu64 " 4:%" PRIu64
                           " 5:2 6:3} 4{1:1 2:1 3:%" PRIu64 "} 6'' 6'n' 6'%s' 6'%s'",
                           (uint64_t)segment->p_vaddr, (uint64_t)segment->p_offset, address,
                           program.path, ptop_build_id_format(&program.id).at)));
    assert_string_equal(output_of("ptop stacks %s", path), "main 4\n");
    assert_string_equal(
        output_of("ptop stacks %s --no-symbolicate", path),
        format_text("0x%" PRIx64 " 4\n", address - segment->p_vaddr + segment->p_offset));
}

/* 100 samples against 200, which one heavy sample against another would not be. */
static void noise_follows_the_number_of_samples(void **state) {
    const char *paths[2];
    for (int i = 0; i < 2; i++)
        paths[i] = scratch_file(
            encode(format_text(TYPES "2{1:7 2{%d00 %d000000000}} " PLACES STRINGS, i + 1, i + 1)));
    assert_holds(output_of("ptop compare %s %s", paths[0], paths[1]), "beyond the noise");
}

static void faults_are_named_and_placed(void **state) {
    static const char *const cases[][3] = {
        {"2{1:7 ", "2{1:8 ", "location 8, which it lacks"},
        {"4{1:50 ", "4{1:51 ", "function 51, which it lacks"},
        {"5{1:60 2:6", "5{1:60 2:10", "string 10, but has only 10"},
        {"5{1:60 ", "5{1:50 ", "two functions have the id 50"},
        {"2:0 2:-5", "2:0", "values number 1"},
        {"2:0 2:-5", "2'\x80'", "sample of the pprof profile is damaged"},
        {"5{1:60 2:6 4:8}", "5'\x08'", "function of the pprof profile is damaged"},
        {"4{1:50 2:11}", "4'\x08'", "line of the pprof profile is damaged"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        assert_null(try_pprof(edited(PROFILE, cases[i][0], cases[i][1])));
        assert_error(PTOP_E_INVALID, cases[i][2]);
        assert_true(test_error.has_offset && test_error.offset > 0);
    }
    assert_null(try_pprof(edited(PROFILE, "4{1:50 2:11}", repeated("4{1:50} ", 1025))));
    assert_error(PTOP_E_LIMIT, "too many lines");
}

static void every_cut_is_a_broken_profile(void **state) {
    const struct ptop_text bytes = encode(PROFILE);
    for (size_t size = encode("1{1:1 2:2}").len; size < bytes.len; size++) {
        assert_null(try_profile_from_bytes(bytes.at, size));
        assert_error(PTOP_E_INVALID, "pprof");
    }
}

static void a_stack_may_be_100000_deep(void **state) {
    const char *text = format_text("2{1{%s} 2{1 1}} " TYPES PLACES STRINGS, repeated("7 ", 100000));
    assert_int_equal(pprof(text)->stacks.len, 1 + 100000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_sample_type_is_a_measure),
        TEST(files_lines_mappings_and_inlining_are_kept),
        TEST(facts_tell_what_the_measures_cannot),
        TEST(labels_make_threads),
        TEST(a_numeric_label_keeps_its_unit_and_an_empty_one_is_none),
        TEST(a_bare_address_is_named_from_its_binary),
        TEST(noise_follows_the_number_of_samples),
        TEST(faults_are_named_and_placed),
        TEST(every_cut_is_a_broken_profile),
        TEST(a_stack_may_be_100000_deep),
    };
    return cmocka_run_group_tests_name("pprof/reader", tests, NULL, NULL);
}
