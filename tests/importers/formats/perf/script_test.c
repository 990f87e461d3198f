#include <inttypes.h>

#include "tests/support/imported.h"
#include "tests/support/process.h"

#define HEADER "app   812 [001] 77.000100:     250000 cpu-clock: \n"
#define CHAIN "\t          401100 walk+0x1c (/opt/app)\n\t          401140 main+0x1d (/opt/app)\n"
#define SAMPLE HEADER CHAIN "\n"

static char *samples_of(const char *text) {
    return samples_as_text(profile_from_bytes(text), "samples");
}

static void headers_may_lack_any_field(void **state) {
    static const char *const cases[][2] = {
        {"app 812 [001] 77.000100: 250000 cpu-clock:", ":812 app ()\ncpu-clock 77000100000"},
        {"app 800/812 77.000100200: cycles:u: ", "800:812 app ()\ncycles:u 77000100200"},
        {"app 812 77,000100: 1 cpu/cycles/P:", ":812 app ()\ncpu/cycles/P 77000100000"},
        {"Gecko\t25122 [007] 1.936601:\t\t1000 task-clock:u:",
         ":25122 Gecko ()\ntask-clock:u 1936601000"},
        {"[IO 12]   813 [001] 7.5: 9 cycles:", ":813 [IO 12] ()\ncycles 7500000000"},
        {"{pool} 2 4 7.000001: cycles:", ":4 {pool} 2 ()\ncycles 7000001000"},
        {"#1 worker 4 7.000001: cycles:", ":4 #1 worker ()\ncycles 7000001000"},
        {"        dd 5 7.000001: kmem:kfree: ptr=(nil)", ":5 dd ()\nkmem:kfree 7000001000"},
        {"postgres: wal 5 7.000001: cycles:", ":5 postgres: wal ()\ncycles 7000001000"},
        {":-1    -1/-1    [-01] 7.000001: cycles:", "-1:-1 :-1 (:-1)\ncycles 7000001000"},
        {"app 5 [000] K  2026-01-05 12:00:01.000001  7.000001: cycles:",
         ":5 app ()\ncycles 7000001000"},
        {"app 5 7.000001:     250000 cycles:                0", ":5 app ()\ncycles 7000001000"},
        {"indexer [bg] 4410 cycles:", ":4410 indexer [bg] ()\ncycles 0"},
        {"worker 1  4410     250000 cycles:", ":4410 worker 1 ()\ncycles 0"},
        {"app     250000 cycles:", ": app ()\ncycles 0"},
        {"15995   428.498594: ", ":15995  ()\nsamples 428498594000"},
        {"a 15995 ", ":15995 a ()\nsamples 0"},
        {"java", ": java ()\nsamples 0"},
        {"", ": all threads ()\nsamples 0"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        const struct ptop_profile *profile =
            profile_from_bytes(repeated(format_text("%s\n" CHAIN "\n", cases[i][0]), 2));
        assert_string_equal(format_text("%s%s %" PRId64, threads_as_text(profile),
                                        ptop_string(profile, profile->measures.at[0].name),
                                        profile->extent.start),
                            cases[i][1]);
        assert_string_equal(samples_as_text(profile, "samples"), "main;walk 1\nmain;walk 1\n");
        assert_string_equal(remarks_as_text(profile), "");
    }
}

static void frames_keep_their_names(void **state) {
    static const char *const cases[][2] = {
        {"Slot<void (int)>::fire+0x1c (/opt/app)", "Slot<void (int)>::fire|app|:0|Program"},
        {"(anonymous namespace)::f() (/opt/my app (deleted))",
         "(anonymous namespace)::f()|my app|:0|Program"},
        {"<[u16; 8] as P>::pack (/opt/smile :-)/app)", "<[u16; 8] as P>::pack|app|:0|Program"},
        {"memcpy@plt+0x4 (/usr/lib/libc.so.6)", "memcpy@plt|libc.so.6|:0|System libraries"},
        {"operator+ (/opt/app+0x1100)", "operator+|app|:0|Program"},
        {"Stub: 12 3.5: x (/tmp/perf-8.map)", "Stub: 12 3.5: x|perf-8.map|:0|JIT"},
        {"schedule ([kernel.kallsyms])", "schedule|[kernel.kallsyms]|:0|Kernel"},
        {"[unknown] ([unknown])", "[unknown]||:0|Other"},
        {" (/opt/app)", "0x401100|app|:0|Program"},
        {"Less::operator()(int)", "Less::operator()(int)||:0|Other"},
        {"_ZN2ns3addEii@plt+0x4 (/opt/app)", "ns::add(int, int)@plt|app|:0|Program"},
        {"_Reset.part.0 (/opt/app)", "_Reset.part.0|app|:0|Program"},
        {"caf\xe9 (/opt/计算)", "caf\xe9|计算|:0|Program"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_string_equal(first_stack_as_text(profile_from_bytes(
                                format_text(HEADER "\t          401100 %s\n", cases[i][0]))),
                            format_text("%s\n", cases[i][1]));
}

static void a_name_that_explodes_stays_mangled(void **state) {
    const char *name = "_Z1f1A1BIS_S_E";
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        name = format_text("%sS0_IS%c_S%c_E", name, *digit, *digit);
    assert_string_equal(samples_of(format_text(HEADER "\t1 %.25s (/a)\n", name)),
                        "f(A, B<A, A>, B<B<A, A>, B<A, A> >) 1\n");
    assert_string_equal(samples_of(format_text(HEADER "\t1 %s (/a)\n", name)),
                        format_text("%s 1\n", name));
}

static void source_lines_and_inlined_calls_are_kept(void **state) {
    const char *text = HEADER "\t11e0 inner+0x20\n  a.h:4 (inlined)\n"
                              "\t11e0 work+0x20 (/opt/app)\n  add b.c:5 (discriminator 2)\n"
                              "\t2a1c0 start (/lib/libc.so.6)\n  libc.so.6[2a1c0]\n"
                              "\t2a300 impl (inlined)\n  ??:0\n"
                              "\t10f0 _start (/opt/app)\n  _start+32\n\n";
    const struct ptop_profile *profile = profile_from_bytes(repeated(text, 2));
    assert_string_equal(first_stack_as_text(profile), "_start|app|:0|Program\n"
                                                      "impl||:0|Program|inlined\n"
                                                      "start|libc.so.6|:0|System libraries\n"
                                                      "work|app|add b.c:5|Program\n"
                                                      "inner|app|a.h:4|Program|inlined\n");
    assert_int_equal(profile->stacks.len, 1 + 5);
    assert_string_equal(remarks_as_text(profile), "");
}

static void code_from_a_header_does_not_split_a_function(void **state) {
    const struct ptop_profile *profile = profile_from_bytes(
        HEADER "\t10 work (/opt/app)\n  a.c:5\n\n" HEADER "\t20 work (/opt/app)\n  vector.h:900\n");
    assert_string_equal(tree_as_text(profile, ""), "work total=500000 self=500000\n");
    assert_int_equal(profile->locations.at[profile->stacks.location[2].i].line, 0);
}

static void a_sample_without_a_call_chain_is_one_line(void **state) {
    static const char *const forms[] = {
        "              dd  812  77.000100:     250000 cpu-clock:            401100 NAME+0x1 "
        "(/opt/app)\n",
        "dd 812 77.000100: cpu-clock: 401100 NAME (/opt/app)\n  a.c:4\n",
        "dd 812 77.000100: page-faults:     7f0000001000 [unknown] (//anon)           401100 NAME "
        "(/opt/app)\n",
        "              dd   77.000100:            401100 NAME\n",
        "              dd     250000 cpu-clock:            401100 NAME\n",
        "              dd   812            401100 NAME (/opt/app)\n",
        "           401100 NAME (/opt/app)\n",
        "dd 812 77.000100: cycles:            401100 NAME ([kernel.kallsyms]) ilen: 1 insn: c3\n",
        "dd\t812 [000] 77.000100: 1 syscalls:sys_enter_read:\n\t401100 NAME (/a)\n\t\tfd : 3\n\n",
    };
    for (size_t i = 0; i < PTOP_COUNT(forms); i++)
        assert_string_equal(samples_of(format_text("%s%s", replace_all(forms[i], "NAME", "add"),
                                                   replace_all(forms[i], "NAME", "walk"))),
                            "add 1\nwalk 1\n");
}

static void each_event_is_a_measure(void **state) {
    const struct ptop_profile *profile =
        profile_from_bytes("app 1 1.000001: 900 cycles:u:\n\t1 hash (/a)\n\n" SAMPLE SAMPLE
                           "app 1 1.000002: 9 cycles:u:\n\n");
    assert_string_equal(samples_as_text(profile, NULL), "hash 900\n");
    assert_string_equal(samples_as_text(profile, "samples"), "hash 1\n");
    assert_string_equal(samples_as_text(profile, "cpu-clock"),
                        "main;walk 250000\nmain;walk 250000\n");
    assert_int_equal(profile->measures.at[0].unit, PTOP_UNIT_COUNT);
    assert_int_equal(profile->measures.at[1].unit, PTOP_UNIT_NANOSECONDS);
    assert_string_equal(samples_as_text(profile, "samples:cpu-clock"),
                        "main;walk 1\nmain;walk 1\n");
    assert_int_equal(profile->measures.at[0].interval, 0);
    assert_int_equal(profile->measures.at[1].interval, 250000);
    assert_string_equal(remarks_as_text(profile), "1 sample has no frames and was left out\n");
    assert_holds(remarks_as_text(profile_from_bytes("db 3 [000] 5.000001: kmem:kfree: ptr=0\n")),
                 "perf record -g");
}

static void the_cores_of_a_hybrid_processor_are_joined(void **state) {
    const struct ptop_profile *profile =
        profile_from_bytes("app 1 1.000001: 5 cpu_atom/cycles/P:\n\t1 start (/a)\n\n"
                           "app 1 1.000002: 90 cpu_core/cycles/P:\n\t2 crunch (/a)\n\n");
    assert_string_equal(samples_as_text(profile, NULL), "start 5\ncrunch 90\n");
    assert_string_equal(samples_as_text(profile, "cycles:P"), "start 5\ncrunch 90\n");
}

static void threads_have_their_last_name_and_swapper_is_idle(void **state) {
    const struct ptop_profile *profile = profile_from_bytes(
        "swapper 0/0 1.000001: cycles:\n" CHAIN "\nperf-exec 7/7 1.000002: cycles:\n" CHAIN
        "\npool 7/8 1.000003: cycles:\n" CHAIN "\napp 7/7 1.000004: cycles:\n" CHAIN);
    assert_string_equal(threads_as_text(profile),
                        "0:0 swapper (swapper)\n7:7 app (app)\n7:8 pool (app)\n");
    assert_string_equal(tree_as_text(profile, "hide-idle"),
                        "main total=3 self=0\n  walk total=3 self=3\n");
}

static void stray_lines_are_counted_and_losses_reported(void **state) {
    const struct ptop_profile *profile =
        profile_from_bytes("Warning:\n# cmdline : perf record -g\n# nrcpus online : 4\n" SAMPLE
                           "Check IO/CPU overload!\n"
                           "app 812 77.000200: PERF_RECORD_COMM exec: app:812/812\n"
                           "app 812 77.000300: PERF_RECORD_LOST lost 12\n" SAMPLE);
    assert_string_equal(samples_as_text(profile, "samples"), "main;walk 1\nmain;walk 1\n");
    assert_string_equal(remarks_as_text(profile),
                        "2 lines were skipped for being no part of a sample; the first is line 1\n"
                        "Command: perf record -g\n");
    assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
    assert_int_equal(profile->completeness.dropped, 12);
}

static void layout_does_not_matter(void **state) {
    static const char *const changes[][2] = {
        {"\n", "\r\n"},       {"\n", "\r"},       {"\n\n", "\n"},
        {"\t          ", ""}, {"\t", "        "}, {"\n", " \n"},
    };
    for (size_t i = 0; i < PTOP_COUNT(changes); i++)
        assert_string_equal(samples_of(replace_all(SAMPLE SAMPLE, changes[i][0], changes[i][1])),
                            "main;walk 1\nmain;walk 1\n");
    assert_string_equal(
        samples_of(format_text("%s" SAMPLE, repeated("# CPU 1: Core ID 1\n", 9000))),
        "main;walk 1\n");
}

static void a_cut_file_keeps_its_whole_samples(void **state) {
    const char *text = SAMPLE SAMPLE;
    const size_t chain = strlen(SAMPLE HEADER);
    for (size_t size = 0; size <= strlen(text); size++) {
        const struct ptop_profile *profile = try_profile_from_bytes(text, size);
        if (size < strlen(SAMPLE))
            continue;
        MUST(profile);
        const char *samples = samples_as_text(profile, "samples");
        assert_memory_equal(samples, "main;walk 1\n", strlen("main;walk 1\n"));
        if (size > chain && !strchr(" \t\n)", text[size - 1])) {
            assert_string_equal(samples, "main;walk 1\n");
            assert_int_equal(profile->completeness.status, PTOP_PARTIAL);
        }
    }
    for (size_t start = strlen(HEADER); start < strlen(SAMPLE); start++)
        assert_string_equal(samples_of(text + start), "main;walk 1\n");
}

/* With CR for a line end, callers are never known by their bytes. */
static void known_callers_give_what_their_lines_would(void **state) {
    static const char *const pieces[] = {
        "\n" HEADER,
        "\n" HEADER,
        "\n" HEADER,
        "\nswapper 0 1.000001: cpu-clock:\n",
        "   " HEADER,
        "\t10 walk (/opt/app)\n",
        "\t10 walk (/opt/app)\n",
        "\t10 step (inlined)\n",
        "\t20 read (/lib/c)\n",
        "  a.c:4\n",
        "\ta.c:5\n",
        "\t???\n",
        "\t\n",
    };
    struct ptop_buffer *text = new_buffer();
    MUST(ptop_buffer_append(text, BYTES(SAMPLE), &test_error));
    for (uint32_t i = 0, seed = 1; i < 60000; i++) {
        seed = seed * 1664525 + 1013904223;
        MUST(ptop_buffer_append(text, ptop_text_of(pieces[(seed >> 16) % PTOP_COUNT(pieces)]),
                                &test_error));
    }
    const struct ptop_profile *quick = profile_from_trickle(ptop_buffer_text(text), 997);
    const struct ptop_profile *slow = profile_from_bytes(replace_all(text->at, "\n", "\r"));
    assert_true(!strcmp(samples_as_text(quick, NULL), samples_as_text(slow, NULL)));
    assert_string_equal(remarks_as_text(quick), remarks_as_text(slow));
    assert_int_equal(quick->stacks.len, slow->stacks.len);
    const struct ptop_series *one = quick->threads.at[0].series.at,
                             *other = slow->threads.at[0].series.at;
    assert_memory_equal(one->stack, other->stack, one->len * sizeof *one->stack);
}

static void a_stack_may_be_100000_deep(void **state) {
    const char *text = format_text(HEADER "%s", repeated(CHAIN, 50000));
    assert_int_equal(profile_from_trickle(ptop_text_of(text), 4099)->stacks.len, 1 + 100000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(headers_may_lack_any_field),
        TEST(frames_keep_their_names),
        TEST(a_name_that_explodes_stays_mangled),
        TEST(source_lines_and_inlined_calls_are_kept),
        TEST(code_from_a_header_does_not_split_a_function),
        TEST(a_sample_without_a_call_chain_is_one_line),
        TEST(each_event_is_a_measure),
        TEST(the_cores_of_a_hybrid_processor_are_joined),
        TEST(threads_have_their_last_name_and_swapper_is_idle),
        TEST(stray_lines_are_counted_and_losses_reported),
        TEST(layout_does_not_matter),
        TEST(a_cut_file_keeps_its_whole_samples),
        TEST(known_callers_give_what_their_lines_would),
        TEST(a_stack_may_be_100000_deep),
    };
    return cmocka_run_group_tests_name("perf/script", tests, NULL, NULL);
}
