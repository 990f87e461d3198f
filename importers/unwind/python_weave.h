/* importers/unwind/python_weave.h: one stack from a native walk and a thread's Python frames.
 * Each native call of the evaluator gives way to the Python calls that it runs. Where the two
 * stacks stop agreeing, the result ends. */
#ifndef PTOP_IMPORTERS_UNWIND_PYTHON_WEAVE_H
#define PTOP_IMPORTERS_UNWIND_PYTHON_WEAVE_H

#include "core/python/stack.h"
#include "importers/unwind/stack_names.h"

/* Zeroed, it is ready. */
struct ptop_weaver {
    PTOP_ARRAY(struct ptop_python_link) links; /* leaf first */
    PTOP_ARRAY(uint8_t) role_of_function;
    struct ptop_buffer text;
    ptop_category_id category;
    uint16_t reported_flags;
};

struct ptop_woven {
    ptop_stack_id stack;
    bool has_leaf; /* it reaches the sample's innermost native call */
};

/* Without Python frames this names the walk as it is, and warns once of a reason that it is told.
 */
bool ptop_weave_python(struct ptop_weaver *weaver, struct ptop_namer *namer,
                       const struct ptop_walk *walk, const struct ptop_python_stack *python,
                       struct ptop_woven *out, struct ptop_error *err);
void ptop_weaver_free(struct ptop_weaver *weaver);

#endif
