/* The input is the memory of a Python process, at every address, and also a stack that a program
 * has put in its ring. */
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/python/writer.h"
#include "importers/unwind/python_items.h"
#include "importers/unwind/unwinder.h"
#include "tests/fuzz/exercise.h"

enum { CODE_TYPE = 0x7000, VERSION_AT = 8, RUNTIME_AT = 16 };

static struct ptop_text memory_bytes;

static size_t read_input(void *context, void *to, uint64_t from, size_t bytes) {
    (void)context;
    const size_t start = from % memory_bytes.len, got = PTOP_MIN(bytes, memory_bytes.len - start);
    memcpy(to, memory_bytes.at + start, got);
    return got;
}

static void name_stack(struct ptop_unwinder *unwinder, const struct ptop_python_stack *python) {
    const uint64_t registers[PTOP_MOST_REGISTERS] = {0};
    const struct ptop_stack_sample sample = {.registers = registers, .python = python};
    struct ptop_unwound unwound;
    struct ptop_buffer name = {0};
    REQUIRE(ptop_unwind_sample(unwinder, (struct ptop_image){.number = 1}, 0, &sample, &unwound,
                               &fuzz_error));
    REQUIRE(unwound.stack.i != 0 && ptop_python_thread_name(python, &name, &fuzz_error));
    ptop_buffer_free(&name);
}

static void walk_memory(struct ptop_unwinder *unwinder) {
    static _Alignas(8) uint8_t room[PTOP_PYTHON_STACK_BYTES];
    const struct ptop_python_memory memory = {.read = read_input};
    const struct ptop_python_symbols symbols = {
        ._PyRuntime_at = RUNTIME_AT, .PyCode_Type_at = CODE_TYPE, .Py_Version_at = VERSION_AT};
    struct ptop_python python;
    struct ptop_python_walk walk;
    ptop_python_identify(memory, &symbols, &python);
    struct ptop_python_writer writer = ptop_python_writer_start(&python, room);
    if (python.support == PTOP_KNOWN_PYTHON &&
        ptop_python_walk_start(&walk, &python, memory, ptop_python_word(memory, 0))) {
        for (struct ptop_python_step step = ptop_python_walk_next(&walk);
             ptop_python_write_step(&writer, memory, &step);)
            step = ptop_python_walk_next(&walk);
        ptop_python_write_thread_name(&writer, memory);
    }
    REQUIRE(ptop_python_stack_of(room, sizeof room));
    name_stack(unwinder, writer.stack);
}

void fuzz_python(struct ptop_text input) {
    struct ptop_profile *profile;
    struct ptop_unwinder *unwinder;
    if (input.len == 0)
        return;
    void *copy = memcpy(malloc(input.len), input.at, input.len);
    REQUIRE(ptop_profile_new(&profile, &fuzz_error) &&
            ptop_unwinder_new(profile, &ptop_x86_64, NULL, 0, &unwinder, &fuzz_error));
    memory_bytes = input;
    walk_memory(unwinder);
    name_stack(unwinder, ptop_python_stack_of(copy, input.len));
    ptop_unwinder_free(unwinder);
    ptop_profile_free(profile);
    free(copy);
}
