/* A signal can come while the interpreter is linking or freeing a frame, so its pointers may lead
 * anywhere. A read through the kernel cannot crash, but is slow. So a plain read is used only for
 * what the thread itself keeps alive: the code of callers, at an address that has held code before.
 */
#include "record/target/preload/python.h"

#include <errno.h>
#include <stdatomic.h>

#include "core/python/writer.h"
#include "record/target/preload/machine.h"
#include "record/target/stack.h"

#define AS_WEAK(name) extern const char name[] __attribute__((weak, visibility("default")));
PTOP_PYTHON_SYMBOLS(AS_WEAK)
/* It only reads a thread-specific key. */
extern void *PyGILState_GetThisThreadState(void) __attribute__((weak, visibility("default")));

enum { KNOWN_CODES = 4096 };

static struct ptop_python python;
static _Atomic uint64_t known_codes[KNOWN_CODES];

static size_t read_carefully(int32_t process, void *to, uint64_t from, size_t bytes) {
    (void)process;
    return stack_copy_carefully(to, from, bytes);
}

static size_t read_plainly(int32_t process, void *to, uint64_t from, size_t bytes) {
    (void)process;
    machine_copy(to, from, bytes);
    return bytes;
}

static const struct ptop_python_memory careful = {read_carefully, 0}, plain = {read_plainly, 0};

void python_find(void) {
#define AS_SYMBOL(name) (uintptr_t)(name),
    const struct ptop_python_symbols symbols = {PTOP_PYTHON_SYMBOLS(AS_SYMBOL)};
    if (PyGILState_GetThisThreadState)
        ptop_python_identify(plain, &symbols, &python);
}

size_t python_room(void) {
    return python.support == PTOP_NO_PYTHON ? 0 : PTOP_PYTHON_STACK_BYTES;
}

static void write_frames(struct ptop_python_writer *writer, struct ptop_python_walk *walk,
                         bool may_trust) {
    for (bool goes_on = true; goes_on;) {
        const struct ptop_python_step step = ptop_python_walk_next(walk);
        _Atomic uint64_t *known = &known_codes[step.code / 16 % KNOWN_CODES];
        const bool is_caller = may_trust && writer->last_call && writer->bad_calls == 0;
        const bool is_known = atomic_load_explicit(known, memory_order_relaxed) == step.code;
        goes_on = ptop_python_write_step(
            writer, is_caller && is_known && step.code ? plain : careful, &step);
        if (step.kind == PTOP_STEP_CALL && writer->bad_calls == 0)
            atomic_store_explicit(known, step.code, memory_order_relaxed);
        /* Before 3.11, a frame is an object that holds a reference to its caller. */
        if (python.minor < 11 && is_caller)
            walk->memory = plain;
    }
}

size_t python_copy(void *to, bool wants_thread_name) {
    if (python.support == PTOP_NO_PYTHON)
        return 0;
    struct ptop_python_writer writer = ptop_python_writer_start(&python, to);
    if (python.support == PTOP_UNKNOWN_PYTHON)
        return writer.stack->size;
    const int saved_errno = errno;
    struct ptop_python_walk walk;
    const bool has_frames =
        ptop_python_walk_start(&walk, &python, careful, (uintptr_t)PyGILState_GetThisThreadState());
    if (has_frames) {
        /* At its end, the interpreter frees what other threads still use. */
        const uint64_t finalizing = python.runtime + (uint64_t)python.offsets.finalizing;
        write_frames(&writer, &walk, !ptop_python_word(plain, finalizing));
        if (wants_thread_name)
            ptop_python_write_thread_name(&writer, careful);
    }
    errno = saved_errno;
    return has_frames ? writer.stack->size : 0;
}
