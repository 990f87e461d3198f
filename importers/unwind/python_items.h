/* importers/unwind/python_items.h: reads the untrusted bytes of core/python/stack.h. */
#ifndef PTOP_IMPORTERS_UNWIND_PYTHON_ITEMS_H
#define PTOP_IMPORTERS_UNWIND_PYTHON_ITEMS_H

#include "core/base/text.h"
#include "core/python/stack.h"

/* The header, or NULL unless the bytes hold a whole stack. They must be aligned to 8. */
const struct ptop_python_stack *ptop_python_stack_of(const void *bytes, size_t size);

/* The first item for NULL. Returns NULL at the end, and at an item that is damaged. */
const struct ptop_python_item *ptop_python_next_item(const struct ptop_python_stack *stack,
                                                     const struct ptop_python_item *item);

/* These append UTF-8. A path's raw bytes are kept. */
bool ptop_python_item_name(const struct ptop_python_item *item, struct ptop_buffer *out,
                           struct ptop_error *err);
bool ptop_python_item_file(const struct ptop_python_item *item, struct ptop_buffer *out,
                           struct ptop_error *err);
/* Appends nothing if the stack, which may be NULL, has none. */
bool ptop_python_thread_name(const struct ptop_python_stack *stack, struct ptop_buffer *out,
                             struct ptop_error *err);

#endif
