/* ARM64's table, on any processor. The instructions are as aarch64-linux-gnu-as encodes them. */
#include "tests/support/fixture.h"

#include "importers/unwind/registers.h"

enum { FP = 29, LR = 30, SP = 31, PC = 32, STACK = 0x7000 };

static struct ptop_call call_of(uint32_t instruction) {
    return ptop_arm64.call_before((const uint8_t *)&instruction);
}

static void calls_are_told_from_jumps(void **state) {
    assert_int_equal(call_of(0x94000010).distance, 60);             /* bl .+64 */
    assert_int_equal(call_of(0x97fffffc).distance, -20);            /* bl .-16 */
    assert_int_equal(call_of(0xd63f0060).kind, PTOP_CALL_INDIRECT); /* blr x3 */
    assert_int_equal(call_of(0xd73f0822).kind, PTOP_CALL_INDIRECT); /* blraa x1, x2 */
    assert_int_equal(call_of(0x14000010).kind, PTOP_CALL_NONE);     /* b .+64 */
    assert_int_equal(call_of(0xd61f0220).kind, PTOP_CALL_NONE);     /* br x17 */
    assert_int_equal(call_of(0xd65f03c0).kind, PTOP_CALL_NONE);     /* ret */
}

static void variables_lie_below_the_frame_record(void **state) {
    static const uint32_t code[] = {
        0xd10103ff, /* sub sp, sp, #64 */
        0xa9037bfd, /* stp x29, x30, [sp, #48] */
        0x9100c3fd, /* add x29, sp, #48 */
        0xd14007ff, /* sub sp, sp, #4096 */
        0xcb2063ff, /* sub sp, sp, x0 */
    };
    const struct ptop_frame_shape fixed =
        ptop_arm64.frame_shape((const uint8_t *)code, sizeof code - sizeof *code);
    assert_int_equal(fixed.local_bytes, 48 + 4096);
    assert_false(fixed.may_be_larger);
    assert_true(ptop_arm64.frame_shape((const uint8_t *)code, sizeof code).may_be_larger);
}

static struct ptop_registers after_step(uint64_t link) {
    static const uint64_t words[] = {0, 0, STACK + 64, 0x1234};
    const struct ptop_stack_copy stack = {(const uint8_t *)words, STACK, sizeof words};
    struct ptop_registers registers = {&ptop_arm64, {[FP] = STACK + 16, [LR] = link, [SP] = STACK}};
    assert_true(ptop_arm64.step_over_words(&stack, 0, &registers));
    assert_int_equal(registers.value[PC], link);
    assert_false(ptop_arm64.step_over_words(&stack, 0, &registers));
    return registers;
}

static void the_link_register_serves_once_with_or_without_a_frame(void **state) {
    assert_int_equal(after_step(0x5678).value[FP], STACK + 16);
    assert_int_equal(after_step(0x5678).value[SP], STACK);
    assert_int_equal(after_step(0x1234).value[FP], STACK + 64);
    assert_int_equal(after_step(0x1234).value[SP], STACK + 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(calls_are_told_from_jumps),
                                       TEST(variables_lie_below_the_frame_record),
                                       TEST(the_link_register_serves_once_with_or_without_a_frame)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
