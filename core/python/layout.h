/* core/python/layout.h: where CPython keeps what a walk of its frames needs.
 * All of core/python/ is safe in a signal handler, and trusts nothing that it reads. */
#ifndef PTOP_CORE_PYTHON_LAYOUT_H
#define PTOP_CORE_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PTOP_OLDEST_PYTHON = 9, PTOP_NEWEST_PYTHON = 14 };

/* The memory of the interpreter's process. `read` returns how many bytes it could copy. */
struct ptop_python_memory {
    size_t (*read)(void *context, void *to, uint64_t from, size_t bytes);
    void *context;
};

/* 0 if it cannot be read. */
static inline uint64_t ptop_python_word(struct ptop_python_memory memory, uint64_t address) {
    uint64_t word;
    return memory.read(memory.context, &word, address, sizeof word) == sizeof word ? word : 0;
}

/* Offsets of members, a line for each kind of object. tests/core/python/layouts.py has CPython's
 * own names for them. */
/* clang-format off */
#define PTOP_PYTHON_OFFSETS(X)                                                          \
    X(first_interpreter) X(finalizing)                                                  \
    X(next_interpreter) X(first_thread)                                                 \
    X(next_thread) X(pthread) X(top)                                                    \
    X(cframe_top) X(cframe_caller)                                                      \
    X(caller) X(code) X(instruction) X(locals) X(entry) X(copy_index)                   \
    X(name) X(file) X(first_line) X(lines) X(bytecode) X(bytecode_copies)               \
    X(type) X(length) X(bytes) X(dict) X(shared_keys)                                   \
    X(text_state) X(text_kind_bit) X(ascii_text) X(compact_text)                        \
    X(dict_keys) X(dict_values) X(values) X(key_count) X(key_indices) X(key_index_size)
/* clang-format on */

struct ptop_python_offsets {
#define PTOP_AS_OFFSET(name) int64_t name;
    PTOP_PYTHON_OFFSETS(PTOP_AS_OFFSET)
};

/* No offset within a frame, a code object or a string is larger. */
enum { PTOP_PYTHON_HEAD_BYTES = 384 };

/* What CPython exports. The last three tell its version. */
#define PTOP_PYTHON_SYMBOLS(X) \
    X(_PyRuntime) X(PyCode_Type) X(Py_Version) X(Py_NewRef) X(PyFrame_GetCode)

/* An address is 0 for a symbol that is absent. */
struct ptop_python_symbols {
#define PTOP_AS_ADDRESS(name) uint64_t name##_at;
    PTOP_PYTHON_SYMBOLS(PTOP_AS_ADDRESS)
};

enum ptop_python_support { PTOP_NO_PYTHON, PTOP_UNKNOWN_PYTHON, PTOP_KNOWN_PYTHON };

/* One process's CPython. */
struct ptop_python {
    enum ptop_python_support support;
    uint8_t minor;
    uint64_t runtime, code_type;
    struct ptop_python_offsets offsets;
};

void ptop_python_identify(struct ptop_python_memory memory,
                          const struct ptop_python_symbols *symbols, struct ptop_python *out);

#endif
