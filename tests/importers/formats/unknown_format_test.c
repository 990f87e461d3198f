#include "tests/support/imported.h"
#include "tests/support/process.h"

static void assert_unknown_format(struct ptop_text bytes, const char *description) {
    if (try_profile_from_bytes(bytes.at, bytes.len))
        fail_msg("taken for a profile: %.*s", PTOP_TEXT_ARG(bytes));
    assert_error(PTOP_E_UNKNOWN_FORMAT, description);
    assert_holds(test_error.expected, "perf script text, folded stacks, pprof");
}

static void other_text_is_no_profile(void **state) {
    static const char *const texts[] = {
        "It was late, and nobody had\nread as far as chapter 3\nof the report.\n",
        "\nHello there.\n",
        "The answer to the question is 42\n",
        "2026-01-05 12:00:01 INFO request took 35\n2026-01-05 12:00:02 INFO request took 41\n",
        "[12:00:01] done 3\n[12:00:02] done 4\n",
        "[    0.000000] Linux version 6\n[    0.000120] e820: update 4\n[    0.1] pid_max: 32768\n",
        "Jan  5 12:00:01 host cron[12]: session 4\n",
        "10.0.0.1 - - [05/Jan/2026:12:00:01 +0000] \"GET / HTTP/1.1\" 200 2326\n",
        "name,count\nwalk,3\nrun,4\n",
        "name;count\nwalk;3\nrun;4\n",
        "walk, left, 3\nrun, right, 4\n",
        "name\tside\tcount\nwalk\tleft\t3\nrun\tright\t4\n",
        "1\n2\n3\n",
        "1 2 3\n4 5 6\n7 8 9\n",
        "#include <stdio.h>\nint main(void) {\n    int a = 1; a += 2\n    ;\n    return 0;\n}\n",
        "def add(a, b):\n    a = 1\n    return 2\n",
        "[server]\nport = 80\nworkers = 4\n",
        "port: 80\nworkers: 4\n",
        "# only a comment 1\n",
        "0000000000001040 T _start\n0000000000001130 T main\n                 U puts\n",
        "00000000: 7f45 4c46 0201 0100  .ELF....\n00000010: 0300 3e00 0100 0000  ..>.....\n",
        "    bash-123   [000] d...  77.000100: sched_switch: prev_comm=bash next_prio=120\n",
        "a1b2c3d Fix the parser (again)\nbeef123 Add a test (at last)\n",
    };
    for (size_t i = 0; i < PTOP_COUNT(texts); i++)
        assert_unknown_format(ptop_text_of(texts[i]), "text, but");
    assert_unknown_format(ptop_text_of(repeated("a=1;b=2;", 100000)), "no line is a stack");
}

static void junk_is_no_profile(void **state) {
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char junk[600];
        for (size_t i = 0; i < sizeof junk; i++)
            junk[i] = (char)((seed = seed * 6364136223846793005u + 1442695040888963407u) >> 56);
        if (junk[1] != '"') /* after a bracket, that is JSON */
            assert_unknown_format((struct ptop_text){junk, sizeof junk}, "");
    }
    assert_unknown_format(BYTES("\0\0\0\0\0\0\0\0"), "binary");
    /* Another protobuf, whose first field holds messages. */
    assert_unknown_format(BYTES("\x0a\x06\x32\x04\x0a\x02\x08\x01\x0a\x02\x18\x01"), "binary");
}

static void near_misses_say_what_to_do(void **state) {
    assert_unknown_format(BYTES("--- mutex:\ncycles/second=1000\n"), "without debug=");
}

static void broken_json_stays_broken_json(void **state) {
    static const char *const texts[] = {"{", "{oops", "{\"a;b 1", "[1, 2", "{'a': 1}"};
    for (size_t i = 0; i < PTOP_COUNT(texts); i++) {
        assert_null(try_profile_from_bytes(texts[i], strlen(texts[i])));
        assert_int_equal(test_error.code, PTOP_E_JSON);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(other_text_is_no_profile),
        TEST(junk_is_no_profile),
        TEST(near_misses_say_what_to_do),
        TEST(broken_json_stays_broken_json),
    };
    return cmocka_run_group_tests_name("unknown_format", tests, NULL, NULL);
}
