#include "importers/unwind/python_items.h"

#include "core/base/utf8.h"

const struct ptop_python_stack *ptop_python_stack_of(const void *bytes, size_t size) {
    const struct ptop_python_stack *stack = bytes;
    return size >= sizeof *stack && stack->size >= sizeof *stack && stack->size <= size ? stack
                                                                                        : NULL;
}

const struct ptop_python_item *ptop_python_next_item(const struct ptop_python_stack *stack,
                                                     const struct ptop_python_item *item) {
    const uint8_t *start = item ? (const uint8_t *)item + item->size : (const uint8_t *)(stack + 1);
    const size_t left = stack->size - (size_t)(start - (const uint8_t *)stack);
    const struct ptop_python_item *next = (const void *)start;
    return left >= sizeof *next && next->size <= left && next->size % 8 == 0 &&
                   sizeof *next + next->name.bytes + next->file.bytes <= next->size
               ? next
               : NULL;
}

static bool append_text(const uint8_t *units, struct ptop_python_text text, struct ptop_buffer *out,
                        struct ptop_error *err) {
    enum { LAST_CODE_POINT = 0x10FFFF };
    if (text.width == 0 || text.width > sizeof(uint32_t))
        return true;
    TRY(ptop_buffer_reserve(out, (size_t)text.bytes * PTOP_UTF8_MAX, err));
    for (size_t at = 0; at + text.width <= text.bytes; at += text.width) {
        uint32_t point = units[at];
        if (text.width > 1)
            memcpy(&point, units + at, text.width);
        if ((point != 0 && point < 0x80) || ptop_is_raw_byte(point))
            out->at[out->len++] = (char)point;
        else
            out->len += ptop_utf8_encode(
                point == 0 || point > LAST_CODE_POINT ? PTOP_REPLACEMENT_CHARACTER : point,
                out->at + out->len);
    }
    out->at[out->len] = '\0';
    return true;
}

bool ptop_python_item_name(const struct ptop_python_item *item, struct ptop_buffer *out,
                           struct ptop_error *err) {
    return append_text((const uint8_t *)(item + 1), item->name, out, err);
}

bool ptop_python_item_file(const struct ptop_python_item *item, struct ptop_buffer *out,
                           struct ptop_error *err) {
    return append_text((const uint8_t *)(item + 1) + item->name.bytes, item->file, out, err);
}

bool ptop_python_thread_name(const struct ptop_python_stack *stack, struct ptop_buffer *out,
                             struct ptop_error *err) {
    for (const struct ptop_python_item *item = NULL;
         stack && (item = ptop_python_next_item(stack, item));)
        if (item->kind == PTOP_PYTHON_THREAD_NAME)
            return ptop_python_item_name(item, out, err);
    return true;
}
