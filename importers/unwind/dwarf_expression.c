#include "importers/unwind/dwarf_expression.h"

#include <dwarf.h>

#include "core/base/error.h"

enum { MOST_VALUES = 64, MOST_STEPS = 1000, BRANCH_BYTES = 3 };

struct values {
    uint64_t at[MOST_VALUES];
    unsigned len;
};

static bool push(struct values *values, uint64_t value) {
    TRY(values->len < MOST_VALUES);
    values->at[values->len++] = value;
    return true;
}

static bool pop(struct values *values, uint64_t *out) {
    TRY(values->len > 0);
    *out = values->at[--values->len];
    return true;
}

static bool pick(struct values *values, uint64_t depth) {
    return depth < values->len && push(values, values->at[values->len - 1 - depth]);
}

static bool push_register(struct values *values, const struct ptop_registers *registers,
                          uint64_t number, uint64_t offset) {
    uint64_t value;
    return ptop_register_get(registers, number, &value) && push(values, value + offset);
}

static bool dereference(struct values *values, const struct ptop_stack_copy *stack, uint64_t size) {
    uint64_t address, value;
    return size <= sizeof value && pop(values, &address) &&
           ptop_stack_copy_read(stack, address, size, &value) && push(values, value);
}

static uint64_t shift_right_signed(uint64_t value, uint64_t bits) {
    uint64_t sign = (int64_t)value < 0 ? UINT64_MAX : 0;
    return bits < 64 ? ((value ^ sign) >> bits) ^ sign : sign;
}

static bool apply_to_two(struct values *values, uint8_t atom) {
    uint64_t a, b, below;
    TRY(pop(values, &b) && pop(values, &a));
    switch (atom) {
    case DW_OP_swap:
        return push(values, b) && push(values, a);
    case DW_OP_rot:
        return pop(values, &below) && push(values, b) && push(values, below) && push(values, a);
    case DW_OP_and:
        return push(values, a & b);
    case DW_OP_or:
        return push(values, a | b);
    case DW_OP_xor:
        return push(values, a ^ b);
    case DW_OP_plus:
        return push(values, a + b);
    case DW_OP_minus:
        return push(values, a - b);
    case DW_OP_mul:
        return push(values, a * b);
    case DW_OP_div:
        return b != 0 && push(values, b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b));
    case DW_OP_mod:
        return b != 0 && push(values, a % b);
    case DW_OP_shl:
        return push(values, b < 64 ? a << b : 0);
    case DW_OP_shr:
        return push(values, b < 64 ? a >> b : 0);
    case DW_OP_shra:
        return push(values, shift_right_signed(a, b));
    case DW_OP_eq:
        return push(values, a == b);
    case DW_OP_ne:
        return push(values, a != b);
    case DW_OP_lt:
        return push(values, (int64_t)a < (int64_t)b);
    case DW_OP_le:
        return push(values, (int64_t)a <= (int64_t)b);
    case DW_OP_gt:
        return push(values, (int64_t)a > (int64_t)b);
    case DW_OP_ge:
        return push(values, (int64_t)a >= (int64_t)b);
    default:
        return false;
    }
}

static bool apply(struct values *values, const Dwarf_Op *op,
                  const struct ptop_expression_input *input) {
    uint64_t top;
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(values, (uint64_t)op->atom - DW_OP_lit0);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(values, input->registers, (uint64_t)op->atom - DW_OP_breg0,
                             op->number);
    /* libdw has widened each kind of constant. */
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return push(values, op->number);
    switch (op->atom) {
    case DW_OP_nop:
        return true;
    case DW_OP_addr:
        return push(values, op->number + input->bias);
    case DW_OP_bregx:
        return push_register(values, input->registers, op->number, op->number2);
    case DW_OP_call_frame_cfa:
        return input->cfa && push(values, *input->cfa);
    case DW_OP_dup:
        return pick(values, 0);
    case DW_OP_over:
        return pick(values, 1);
    case DW_OP_pick:
        return pick(values, op->number);
    case DW_OP_drop:
        return pop(values, &top);
    case DW_OP_deref:
        return dereference(values, input->stack, sizeof top);
    case DW_OP_deref_size:
        return dereference(values, input->stack, op->number);
    case DW_OP_plus_uconst:
        return pop(values, &top) && push(values, top + op->number);
    case DW_OP_abs:
        return pop(values, &top) && push(values, (int64_t)top < 0 ? -top : top);
    case DW_OP_neg:
        return pop(values, &top) && push(values, -top);
    case DW_OP_not:
        return pop(values, &top) && push(values, ~top);
    default:
        return apply_to_two(values, op->atom);
    }
}

/* A branch counts in bytes. One that passes the last operation ends the expression. */
static bool find_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch, size_t *out) {
    uint64_t target = branch->offset + BRANCH_BYTES + (uint64_t)(int16_t)branch->number;
    for (*out = 0; *out < count; ++*out)
        if (ops[*out].offset == target)
            return true;
    return (int64_t)target > (int64_t)ops[count - 1].offset;
}

bool ptop_expression_evaluate(const Dwarf_Op *ops, size_t count,
                              const struct ptop_expression_input *input, uint64_t *out) {
    struct values values;
    values.len = 0;
    for (size_t next = 0, steps = 0; next < count; steps++) {
        TRY(steps < MOST_STEPS);
        const Dwarf_Op *op = &ops[next++];
        if (op->atom != DW_OP_skip && op->atom != DW_OP_bra) {
            TRY(apply(&values, op, input));
            continue;
        }
        uint64_t is_taken = 1;
        TRY(op->atom == DW_OP_skip || pop(&values, &is_taken));
        TRY(!is_taken || find_target(ops, count, op, &next));
    }
    return pop(&values, out);
}
