#include "importers/unwind/jit/v8_leaf.h"

#include <unistd.h>

enum { BEFORE = 20, AFTER = 28, WORD = sizeof(uint64_t), LARGEST_MARK = 128 };

/* Its frame may hold old return addresses, so only its instructions tell. */
static int optimized_words(int memory, uint64_t pc) {
    static const char enter[] = "\x55\x48\x89\xe5"; /* push %rbp; mov %rsp, %rbp */
    static const char leave[] = "\x48\x8b\xe5\x5d"; /* mov %rbp, %rsp; pop %rbp */
    enum { BYTES = sizeof enter - 1, RETURN = 0xc3, RETURN_AND_POP = 0xc2 };
    uint8_t code[BEFORE + AFTER];
    const uint8_t *const here = code + BEFORE;
    if (pc < BEFORE || pc > INT64_MAX ||
        pread(memory, code, sizeof code, (off_t)(pc - BEFORE)) != sizeof code)
        return PTOP_V8_HAS_FRAME;
    if (memcmp(here - 1, enter, BYTES) == 0)
        return 1;
    if (memmem(here, AFTER, enter, BYTES))
        return 0;
    for (const uint8_t *at = here; at >= code + BYTES; at--) {
        if (memcmp(at - BYTES, leave, BYTES) == 0)
            return 0;
        if (at[-1] == RETURN || at[-1] == RETURN_AND_POP)
            break;
    }
    return PTOP_V8_HAS_FRAME;
}

/* The frames of the two lowest tiers hold only values, so any return address there is live. */
int ptop_v8_script_words(int memory, const char *name, const struct ptop_stack_copy *stack,
                         const struct ptop_registers *registers) {
    const char *colon = strchr(name, ':');
    if (!colon || (colon[1] != '~' && colon[1] != '^'))
        return optimized_words(memory, ptop_pc(registers));
    uint64_t fp, top = 0;
    return ptop_register_get(registers, registers->machine->fp, &fp) &&
           ptop_stack_copy_read(stack, ptop_sp(registers), WORD, &top) && top == fp;
}

/* Most builtins that make a frame mark it with a small number, where a script's has a pointer. */
int ptop_v8_builtin_words(const struct ptop_stack_copy *stack,
                          const struct ptop_registers *registers) {
    uint64_t fp, mark = 0;
    return ptop_register_get(registers, registers->machine->fp, &fp) &&
                   ptop_stack_copy_read(stack, fp - WORD, WORD, &mark) && mark > LARGEST_MARK
               ? 0
               : PTOP_V8_HAS_FRAME;
}
