/* core/extract/arguments.h: where profilers keep command lines, whose arguments may be secret.
 * Each function returns the start of its text, up to the arguments; or all, if it has none. */
#ifndef PTOP_CORE_EXTRACT_ARGUMENTS_H
#define PTOP_CORE_EXTRACT_ARGUMENTS_H

#include "core/base/text.h"

/* Of a thread or a marker. "DOM Worker" is no command line, but "app --token x" is. */
struct ptop_text ptop_name_without_arguments(struct ptop_text name);
/* Of a process, where "python app.py x" is a command line too. */
struct ptop_text ptop_process_without_arguments(struct ptop_text name);
/* py-spy's frame for a child process: process 12:"python app.py x" */
struct ptop_text ptop_function_without_arguments(struct ptop_text name);
/* The value of a fact, or of a marker's field, by what its label says that it is. */
struct ptop_text ptop_value_without_arguments(struct ptop_text label, struct ptop_text value);

/* Appends a marker's payload, which is JSON, with "" for each command line in it. */
bool ptop_payload_without_arguments(struct ptop_text json, struct ptop_buffer *out,
                                    struct ptop_error *err);

#endif
