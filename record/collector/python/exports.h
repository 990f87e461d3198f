/* record/collector/python/exports.h: finds CPython's symbols in the memory of another process.
 * No file is opened, since it may be in a container, or may have been replaced by an upgrade. */
#ifndef PTOP_RECORD_COLLECTOR_PYTHON_EXPORTS_H
#define PTOP_RECORD_COLLECTOR_PYTHON_EXPORTS_H

#include "core/python/layout.h"

struct ptop_python_memory ptop_memory_of(int32_t pid);

/* False if the process seems to be a Python, and its memory may not be read. */
bool ptop_find_python(int32_t pid, struct ptop_python *out);

#endif
