#include "core/python/layout.h"

#include "core/base/array.h"

static const struct layout {
    uint8_t minor;
    bool is_free_threaded;
    struct ptop_python_offsets fixed;
    /* From 3.13 the runtime begins with a list of offsets. These are places in that list. */
    struct ptop_python_offsets published;
} layouts[] = {
#include "core/python/layouts.h"
};

enum { FIRST_TO_PUBLISH = 13, FREE_THREADED_AT = 16 };
#define DEBUG_COOKIE UINT64_C(0x7970677562656478) /* "xdebugpy" */

/* 0 for a version before 3.9. */
static uint8_t minor_version(struct ptop_python_memory memory,
                             const struct ptop_python_symbols *symbols) {
    if (symbols->Py_Version_at)
        return (uint8_t)(ptop_python_word(memory, symbols->Py_Version_at) >> 16);
    return symbols->Py_NewRef_at ? 10 : symbols->PyFrame_GetCode_at ? 9 : 0;
}

static bool fits_heads(const struct ptop_python_offsets *at) {
    const int64_t within[] = {at->caller, at->code, at->instruction, at->locals, at->entry,
                              at->name,   at->file, at->first_line,  at->lines};
    for (size_t i = 0; i < PTOP_COUNT(within); i++)
        if (within[i] > PTOP_PYTHON_HEAD_BYTES - (int64_t)sizeof(uint64_t))
            return false;
    return true;
}

static void read_published(struct ptop_python_memory memory,
                           const struct ptop_python_offsets *places, struct ptop_python *python) {
#define AS_READ(name)          \
    if (places->name)          \
        python->offsets.name = \
            (uint16_t)ptop_python_word(memory, python->runtime + (uint64_t)places->name);
    PTOP_PYTHON_OFFSETS(AS_READ)
}

void ptop_python_identify(struct ptop_python_memory memory,
                          const struct ptop_python_symbols *symbols, struct ptop_python *out) {
    *out = (struct ptop_python){.runtime = symbols->_PyRuntime_at,
                                .code_type = symbols->PyCode_Type_at};
    out->minor = minor_version(memory, symbols);
    /* A type's second word is 0 until the loader has relocated it, and once the process has gone.
     */
    if (!out->code_type || !ptop_python_word(memory, out->code_type + sizeof(uint64_t)))
        return;
    out->support = PTOP_UNKNOWN_PYTHON;
    const bool publishes = out->minor >= FIRST_TO_PUBLISH;
    if (!out->runtime || (publishes && ptop_python_word(memory, out->runtime) != DEBUG_COOKIE))
        return;
    const bool is_free_threaded =
        publishes && ptop_python_word(memory, out->runtime + FREE_THREADED_AT);
    for (const struct layout *row = layouts; row < layouts + PTOP_COUNT(layouts); row++) {
        if (row->minor != out->minor || row->is_free_threaded != is_free_threaded)
            continue;
        out->offsets = row->fixed;
        read_published(memory, &row->published, out);
        out->support = fits_heads(&out->offsets) ? PTOP_KNOWN_PYTHON : PTOP_UNKNOWN_PYTHON;
    }
}
