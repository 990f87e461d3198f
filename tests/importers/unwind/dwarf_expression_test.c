#include "importers/unwind/dwarf_expression.h"

#include <dwarf.h>

#include "importers/unwind/machine.h"
#include "tests/support/fixture.h"

enum { FAILS = 0xbad, STACK = 0x1000 };

static uint64_t value_of(const Dwarf_Op *ops, size_t count) {
    static const uint64_t words[] = {0x1122334455667788, 42};
    const struct ptop_stack_copy stack = {(const uint8_t *)words, STACK, sizeof words};
    const struct ptop_registers registers = {&ptop_x86_64, .value = {[7] = STACK, [16] = 0x40b},
                                             .lost = 1};
    const struct ptop_expression_input input = {&stack, &registers, .bias = 0x500};
    uint64_t value;
    return ptop_expression_evaluate(ops, count, &input, &value) ? value : FAILS;
}
#define VALUE(...) value_of((Dwarf_Op[]){__VA_ARGS__}, PTOP_COUNT(((Dwarf_Op[]){__VA_ARGS__})))

static void operators_take_their_operands_in_order(void **state) {
    static const struct {
        uint8_t atom;
        int64_t a, b, result;
    } cases[] = {
        {DW_OP_minus, 7, 9, -2},  {DW_OP_plus, 7, 9, 16},   {DW_OP_mul, 7, -2, -14},
        {DW_OP_div, -7, 2, -3},   {DW_OP_div, 1, 0, FAILS}, {DW_OP_div, INT64_MIN, -1, INT64_MIN},
        {DW_OP_mod, 7, 4, 3},     {DW_OP_mod, 1, 0, FAILS}, {DW_OP_shl, 3, 2, 12},
        {DW_OP_shl, 3, 64, 0},    {DW_OP_shr, -1, 60, 15},  {DW_OP_shra, -8, 2, -2},
        {DW_OP_shra, -8, 99, -1}, {DW_OP_and, 6, 3, 2},     {DW_OP_or, 6, 3, 7},
        {DW_OP_xor, 6, 3, 5},     {DW_OP_lt, -1, 0, 1},     {DW_OP_le, 1, 0, 0},
        {DW_OP_gt, -1, 0, 0},     {DW_OP_ge, 0, 0, 1},      {DW_OP_eq, 1, 2, 0},
        {DW_OP_ne, 1, 2, 1},      {DW_OP_swap, 1, 2, 1},    {DW_OP_over, 1, 2, 1},
        {DW_OP_drop, 1, 2, 1},    {DW_OP_dup, 1, 2, 2},     {DW_OP_abs, 0, -2, 2},
        {DW_OP_neg, 0, 2, -2},    {DW_OP_not, 0, 2, -3},    {DW_OP_rot, 1, 2, FAILS},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_int_equal(
            VALUE({DW_OP_consts, cases[i].a}, {DW_OP_consts, cases[i].b}, {cases[i].atom}),
            cases[i].result);
    assert_int_equal(VALUE({DW_OP_lit1}, {DW_OP_lit2}, {DW_OP_lit3}, {DW_OP_rot}, {DW_OP_pick, 2}),
                     3);
    assert_int_equal(VALUE({DW_OP_addr, 1}), 0x501);
}

static void only_the_copy_and_known_registers_are_read(void **state) {
    assert_int_equal(VALUE({DW_OP_breg7, 8}, {DW_OP_deref}), 42);
    assert_int_equal(VALUE({DW_OP_bregx, 7, 1}, {DW_OP_deref_size, 2}), 0x6677);
    assert_int_equal(VALUE({DW_OP_breg7, 9}, {DW_OP_deref}), FAILS);
    assert_int_equal(VALUE({DW_OP_breg7, -1}, {DW_OP_deref}), FAILS);
    assert_int_equal(VALUE({DW_OP_breg7}, {DW_OP_deref_size, 16}), FAILS);
    assert_int_equal(VALUE({DW_OP_breg0}), FAILS);
    assert_int_equal(VALUE({DW_OP_breg17}), FAILS);
    assert_int_equal(VALUE({DW_OP_call_frame_cfa}), FAILS);
}

static void branches_count_bytes_and_loops_end(void **state) {
    for (uint8_t taken = 0; taken < 2; taken++)
        assert_int_equal(VALUE({DW_OP_lit5}, {DW_OP_lit0 + taken, .offset = 1},
                               {DW_OP_bra, 1, .offset = 2}, {DW_OP_lit9, .offset = 5}),
                         taken ? 5 : 9);
    assert_int_equal(VALUE({DW_OP_skip, -3}), FAILS);
    assert_int_equal(VALUE({DW_OP_lit1}, {DW_OP_skip, -4, .offset = 1}), FAILS);
}

static enum ptop_call_kind kind_of(const char *code) {
    return ptop_x86_64.call_before((const uint8_t *)code).kind;
}

static void calls_are_recognised_from_behind(void **state) {
    assert_int_equal(
        ptop_x86_64.call_before((const uint8_t *)"\x90\x90\xe8\xf0\xff\xff\xff").distance, -16);
    assert_int_equal(kind_of("\x90\x90\x90\x90\x90\xff\xd0"), PTOP_CALL_INDIRECT); /* rax */
    assert_int_equal(kind_of("\x90\x90\x90\xff\x54\x24\x08"), PTOP_CALL_INDIRECT); /* [rsp + 8] */
    assert_int_equal(kind_of("\x90\xff\x15\x01\x02\x03\x04"), PTOP_CALL_INDIRECT); /* [rip + n] */
    assert_int_equal(kind_of("\xff\x14\xc5\x01\x02\x03\x04"), PTOP_CALL_INDIRECT); /* a table */
    assert_int_equal(kind_of("\x90\x90\x90\x90\x90\xff\xe0"), PTOP_CALL_NONE);     /* jmp rax */
    assert_int_equal(kind_of("\x90\x90\x90\x90\xff\xd0\x90"), PTOP_CALL_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(operators_take_their_operands_in_order),
        TEST(only_the_copy_and_known_registers_are_read),
        TEST(branches_count_bytes_and_loops_end),
        TEST(calls_are_recognised_from_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
