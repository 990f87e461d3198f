/* A processor without a sampler: ptop refuses to record there, but the viewer is built. */
#include "record/collector/samplers/outside/stopped/stopped.h"

#if !defined __x86_64__ && !defined __aarch64__

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool ptop_stopped_registers(int32_t tid, uint64_t *out) {
    return false;
}

bool ptop_stopped_call(int32_t tid, struct ptop_system_call *out) {
    return false;
}

bool ptop_stopped_confirm_call(int32_t tid, struct ptop_system_call *call) {
    return false;
}

int64_t ptop_stopped_result(int32_t tid) {
    return 0;
}

bool ptop_stopped_restart_call(int32_t tid) {
    return false;
}

void ptop_stopped_enter_call(int32_t tid, const struct ptop_system_call *call) {
}

void ptop_stopped_leave_call(int32_t tid, const struct ptop_system_call *call) {
}

#endif
