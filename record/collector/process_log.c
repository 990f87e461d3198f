#include "record/collector/process_log.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"

/* /proc rounds a start time down to this. */
enum { START_STEP = 10 * PTOP_NS_PER_MS };

struct ptop_logged_process {
    int64_t started, command_at;
    bool has_exit_time;
};

static bool is_wanted(const struct ptop_task_event *event) {
    switch (event->kind) {
    case PTOP_THREAD_START:
    case PTOP_THREAD_FOUND:
    case PTOP_THREAD_END:
    case PTOP_PROCESS_EXEC:
        return event->task.pid == event->task.tid;
    case PTOP_CPU_READING:
        return event->reading.scope == PTOP_CPU_OF_PROCESS &&
               event->reading.kind == PTOP_CPU_AT_EXIT;
    default:
        return event->kind == PTOP_PROCESS_COMMAND;
    }
}

static bool set_command(struct ptop_process_log *log, struct ptop_profile *profile,
                        struct ptop_text arguments, ptop_string_id *out, struct ptop_error *err) {
    const uint32_t strings_before = profile->strings.texts.len;
    if (log->command_bytes >= PTOP_MOST_KEPT_COMMANDS)
        arguments.len = strnlen(arguments.at, arguments.len);
    log->command.len = 0;
    TRY(ptop_command_quote(arguments, &log->command, err) &&
        ptop_intern_string(profile, ptop_buffer_text(&log->command), out, err));
    log->command_bytes += out->i >= strings_before ? log->command.len : 0;
    return true;
}

/* The first parent counts, because an orphan is given another. */
static bool note_command(struct ptop_process_log *log, struct ptop_profile *profile, uint32_t row,
                         const struct ptop_task_event *event, struct ptop_error *err) {
    const struct ptop_command *command = &event->command;
    struct ptop_process *process = &profile->processes.at[row];
    struct ptop_logged_process *logged = &log->processes.at[row];
    char digits[16];
    snprintf(digits, sizeof digits, "%d", command->parent);
    TRY(process->parent_pid.i || command->parent <= 0 ||
        ptop_intern_string(profile, ptop_text_of(digits), &process->parent_pid, err));
    if (event->time < logged->command_at ||
        (!command->arguments.len && !command->is_of_new_program))
        return true;
    logged->command_at = event->time;
    process->command.i = 0;
    return !command->arguments.len ||
           set_command(log, profile, command->arguments, &process->command, err);
}

bool ptop_process_log_track(struct ptop_process_log *log, struct ptop_thread_table *threads,
                            const struct ptop_task_event *event, struct ptop_error *err) {
    const uint32_t row = is_wanted(event)
                             ? ptop_thread_table_process(threads, &event->task, event->time)
                             : PTOP_NO_ROW;
    if (row == PTOP_NO_ROW)
        return true;
    while (log->processes.len <= row)
        TRY(PTOP_PUSH(&log->processes, err, (struct ptop_logged_process){.started = INT64_MAX}));
    struct ptop_logged_process *logged = &log->processes.at[row];
    struct ptop_process *process = &threads->profile->processes.at[row];
    threads->profile->processes.are_linked = false;
    switch (event->kind) {
    case PTOP_PROCESS_COMMAND:
        return note_command(log, threads->profile, row, event, err);
    case PTOP_CPU_READING:
        logged->has_exit_time = true;
        process->life.end = event->time;
        break;
    case PTOP_THREAD_END:
        if (!logged->has_exit_time)
            process->life.end = PTOP_MIN(process->life.end, event->time);
        break;
    default:
        logged->started =
            PTOP_MIN(logged->started,
                     ptop_time_add(event->time, event->kind == PTOP_THREAD_FOUND ? START_STEP : 0));
        process->life.start = logged->started;
    }
    return true;
}

void ptop_process_log_free(struct ptop_process_log *log) {
    free(log->processes.at);
    ptop_buffer_free(&log->command);
}
