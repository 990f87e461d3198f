#include "record/target/library/fault.h"

#include "record/target/library/stream.h"

static const struct {
    const char *code, *expected, *hint;
} kinds[] = {
    [FAULT_BOUNDARY] = {"capture-boundary-invalid", "limits from 1 to 2^53-1, and a known detail",
                        "Pass both limits."},
    [FAULT_ALREADY_ACTIVE] = {"capture-already-active", "one capture at a time",
                              "Finish the active capture first."},
    [FAULT_STATE] = {"capture-state-invalid", "calls in the order that ptop(3) gives",
                     "Check the order of the calls."},
    [FAULT_NOT_ENABLED] = {"profiler-not-enabled", "a report or capture that this thread started",
                           "Start one first."},
    [FAULT_CATALOG_CONFLICT] = {"phase-catalog-conflict",
                                "one list of distinct names for each source",
                                "Release the other catalog, or register the same list."},
    [FAULT_SOURCE] = {"profile-source-failed", "a phase from its source's catalog",
                      "Register the phase before the capture starts."},
    [FAULT_SINK] = {"profile-sink-failed", "a sink that returns 0",
                    "The capture is kept; save it another way."},
    [FAULT_UNBALANCED] = {"zones-unbalanced", "an end for each begin, innermost first",
                          "Use PTOP_ZONE, or end the zone on every path."},
    [FAULT_REPORT_OVERFLOW] = {"report-overflow", "at most 64 MiB of events between reports",
                               "Call ptop_report more often."},
};

const ptop_fault *fault_no_memory(void) {
    static const ptop_fault fault = {"out-of-memory", "enough memory",
                                     "Free some, or lower the limits.", "out of memory", NULL};
    return &fault;
}

static const ptop_fault *keep(const char *code, const struct ptop_error *error) {
    struct thread_state *state = thread_state();
    if (!state)
        return fault_no_memory();
    state->error = *error;
    state->fault = (ptop_fault){code, error->expected, error->hint, state->error.message,
                                error->has_path ? state->error.path : NULL};
    return &state->fault;
}

const ptop_fault *fault_new(enum fault_kind kind, const char *format, ...) {
    struct ptop_error error;
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(&error, PTOP_E_ARGUMENTS, kinds[kind].expected, kinds[kind].hint, format,
                    arguments);
    va_end(arguments);
    return keep(kinds[kind].code, &error);
}

const ptop_fault *fault_of_error(const struct ptop_error *error) {
    return keep(ptop_code_name(error->code), error);
}
