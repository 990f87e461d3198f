#include "record/collector/samplers/commands.h"

#include "core/base/clock.h"
#include "record/collector/procfs.h"

bool ptop_emit_command(struct ptop_round *round, int32_t pid, int32_t parent,
                       struct ptop_error *err) {
    struct ptop_task_event event = {
        PTOP_PROCESS_COMMAND, {.pid = pid, .tid = pid}, ptop_now(), .command = {.parent = parent}};
    struct ptop_buffer line = {0};
    const size_t len =
        ptop_process_read(pid, "cmdline", &line) ? PTOP_MIN(line.len, PTOP_MOST_ARGUMENT_BYTES) : 0;
    char *copy = ptop_round_allocate(round, len, err);
    if (copy && len)
        event.command.arguments = (struct ptop_text){memcpy(copy, line.at, len), len};
    ptop_buffer_free(&line);
    return copy && ptop_round_emit(round, &event, err);
}
