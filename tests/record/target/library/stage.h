/* tests/record/target/library/stage.h: a clock that moves only when it is told to. */
#ifndef PTOP_TESTS_RECORD_TARGET_LIBRARY_STAGE_H
#define PTOP_TESTS_RECORD_TARGET_LIBRARY_STAGE_H

#include <ptop.h>

#include "tests/support/fixture.h"

static _Thread_local int64_t fake_now;

static inline int64_t read_fake_clock(void *unused) {
    return fake_now;
}

static inline const char *code_of(const ptop_fault *fault) {
    return fault ? fault->code : "success";
}

#define assert_fault(call, code) assert_string_equal(code_of(call), code)
#define assert_fine(call) assert_fault(call, "success")

static inline int use_fake_clock(void **state) {
    fake_now = 1000000;
    return ptop_set_clock(read_fake_clock, NULL) != NULL;
}

#define CLOCKED_TEST(name) cmocka_unit_test_setup_teardown(name, use_fake_clock, fixture_teardown)

#endif
