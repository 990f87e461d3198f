/* A signal can come while the interpreter is linking or freeing a frame, so its pointers may lead
 * anywhere. A read through the kernel cannot crash, but takes microseconds. So a plain read is used
 * where it is known to be safe: in the thread's own stack and state, in a page that the kernel has
 * just read, and in code objects that are alive, at an address that has held code before. */
#include "record/target/preload/python.h"

#include <errno.h>
#include <stdatomic.h>

#include "core/python/writer.h"
#include "record/target/preload/machine.h"
#include "record/target/preload/thread.h"

#define AS_WEAK(name) extern const char name[] __attribute__((weak, visibility("default")));
PTOP_PYTHON_SYMBOLS(AS_WEAK)
/* It only reads a thread-specific key. */
extern void *PyGILState_GetThisThreadState(void) __attribute__((weak, visibility("default")));

enum { KNOWN_CODES = 4096, SMALLEST_PAGE = 4096, REMEMBERED_PAGES = 16, MOST_HASHED_FRAMES = 8192 };

/* What one walk may read plainly. */
struct readable {
    struct stack_bounds stack;
    uint64_t pages[REMEMBERED_PAGES]; /* each a page's number plus one */
    uint32_t count;
};

static struct ptop_python python;
static _Atomic uint64_t known_codes[KNOWN_CODES];

static size_t read_plainly(void *unused, void *to, uint64_t from, size_t bytes) {
    (void)unused;
    machine_copy(to, from, bytes);
    return bytes;
}

static void note_readable(struct readable *readable, uint64_t address) {
    readable->pages[readable->count++ % REMEMBERED_PAGES] = address / SMALLEST_PAGE + 1;
}

static bool is_readable(const struct readable *readable, uint64_t address) {
    for (size_t i = 0; i < REMEMBERED_PAGES; i++)
        if (readable->pages[i] == address / SMALLEST_PAGE + 1)
            return true;
    return stack_holds(readable->stack, address);
}

static size_t read_carefully(void *readable, void *to, uint64_t from, size_t bytes) {
    if (bytes <= SMALLEST_PAGE && is_readable(readable, from) &&
        is_readable(readable, from + bytes - 1))
        return read_plainly(NULL, to, from, bytes);
    const size_t got = stack_copy_carefully(to, from, bytes);
    if (got)
        note_readable(readable, from);
    return got;
}

static const struct ptop_python_memory plain = {read_plainly, NULL};

void python_find(void) {
#define AS_SYMBOL(name) (uintptr_t)(name),
    const struct ptop_python_symbols symbols = {PTOP_PYTHON_SYMBOLS(AS_SYMBOL)};
    if (PyGILState_GetThisThreadState)
        ptop_python_identify(plain, &symbols, &python);
}

size_t python_room(void) {
    return python.support == PTOP_NO_PYTHON ? 0 : PTOP_PYTHON_STACK_BYTES;
}

/* An object begins with its count of references. Once it is freed, that word is 0 or a pointer.
 * Without a GIL, objects begin otherwise. */
static bool is_live_code(struct ptop_python_memory careful, uint64_t code) {
    const uint64_t pointer_bits = UINT64_C(0xffff) << 32;
    uint64_t head[2];
    return python.offsets.type == sizeof *head &&
           careful.read(careful.context, head, code, sizeof head) == sizeof head &&
           (uint32_t)head[0] != 0 && !(head[0] & pointer_bits) && head[1] == python.code_type;
}

static void write_frames(struct ptop_python_writer *writer, struct ptop_python_walk *walk,
                         bool may_trust) {
    const struct ptop_python_memory careful = walk->memory;
    for (bool goes_on = true; goes_on;) {
        const struct ptop_python_step step = ptop_python_walk_next(walk);
        _Atomic uint64_t *known = &known_codes[step.code / 16 % KNOWN_CODES];
        const bool is_caller = may_trust && writer->last_call && writer->bad_calls == 0;
        const bool is_known =
            step.code && atomic_load_explicit(known, memory_order_relaxed) == step.code;
        const bool is_safe =
            is_known && (is_caller || (may_trust && is_live_code(careful, step.code)));
        goes_on = ptop_python_write_step(writer, is_safe ? plain : careful, &step);
        if (step.kind == PTOP_STEP_CALL && writer->bad_calls == 0)
            atomic_store_explicit(known, step.code, memory_order_relaxed);
        /* Before 3.11, a frame is an object that holds a reference to its caller. */
        if (python.minor < 11 && is_caller)
            walk->memory = plain;
    }
}

/* Not inline: its frame is large, and other programs may have little stack left. */
static __attribute__((noinline)) size_t copy_frames(void *to, uintptr_t sp,
                                                    bool wants_thread_name) {
    struct ptop_python_writer writer = ptop_python_writer_start(&python, to);
    if (python.support == PTOP_UNKNOWN_PYTHON)
        return writer.stack->size;
    const int saved_errno = errno;
    const uint64_t state = (uintptr_t)PyGILState_GetThisThreadState();
    /* At its end, the interpreter frees what other threads still use. */
    const bool may_trust =
        !ptop_python_word(plain, python.runtime + (uint64_t)python.offsets.finalizing);
    struct readable readable = {
        .stack = {sp - sp % SMALLEST_PAGE,
                  stack_holds(this_thread.stack, sp) ? this_thread.stack.high : 0}};
    const struct ptop_python_memory careful = {read_carefully, &readable};
    if (state && may_trust)
        note_readable(&readable, state);
    struct ptop_python_walk walk;
    const bool has_frames = ptop_python_walk_start(&walk, &python, careful, state);
    if (has_frames) {
        write_frames(&writer, &walk, may_trust);
        if (wants_thread_name)
            ptop_python_write_thread_name(&writer, careful);
    }
    errno = saved_errno;
    return has_frames ? writer.stack->size : 0;
}

size_t python_copy(void *to, uintptr_t sp, bool wants_thread_name) {
    return python.support == PTOP_NO_PYTHON ? 0 : copy_frames(to, sp, wants_thread_name);
}

static uint64_t word_at(uint64_t object, int64_t offset) {
    uint64_t word;
    __builtin_memcpy(&word, (const char *)(uintptr_t)object + offset, sizeof word);
    return word;
}

/* A string's hash follows its length. It tells apart code objects that have had one address. */
static uint64_t hash_of_call(uint64_t frame) {
    const struct ptop_python_offsets *at = &python.offsets;
    const uint64_t code = word_at(frame, at->code) & ~(uint64_t)PTOP_PYTHON_TAG_BITS;
    const uint64_t instruction = word_at(frame, at->instruction);
    if (word_at(code, at->type) != python.code_type)
        return 0;
    const uint64_t file = word_at(code, at->file);
    return code + 3 * (python.minor < 11 ? (uint32_t)instruction : instruction) +
           ((uint64_t)(uint32_t)word_at(code, at->first_line) << 40) +
           word_at(word_at(code, at->name), at->length + 8) +
           5 * (file + word_at(file, at->length + 8));
}

uint64_t python_hash(void) {
    const struct ptop_python_offsets *at = &python.offsets;
    if (python.support != PTOP_KNOWN_PYTHON)
        return python.support == PTOP_UNKNOWN_PYTHON;
    const uint64_t state = (uintptr_t)PyGILState_GetThisThreadState();
    if (!state || word_at(python.runtime, at->finalizing))
        return 0;
    uint64_t frame = word_at(state, at->top), hash = 0;
    if (frame && at->cframe_caller)
        frame = word_at(frame, at->cframe_top);
    for (unsigned depth = 0; frame && depth < MOST_HASHED_FRAMES; depth++) {
        if (python.minor < 12 ||
            (uint8_t)word_at(frame, at->entry) < PTOP_PYTHON_OWNED_BY_EVALUATOR)
            hash = (hash ^ hash >> 32 ^ hash_of_call(frame)) * UINT64_C(0x9E3779B97F4A7C15);
        frame = word_at(frame, at->caller);
    }
    return hash;
}
