/* The processes of the selected threads. The command lines of the others stay behind. */
#include <stdlib.h>

#include "core/extract/arguments.h"
#include "core/extract/job.h"

static struct ptop_text without_arguments(struct ptop_text command) {
    return ptop_value_without_arguments(ptop_text_of("Command"), command);
}

static bool copy_process(struct extract_job *job, struct ptop_process process) {
    const bool has_ended = process.life.end != INT64_MAX;
    process.life = extract_shift(job, process.life);
    process.life.end = has_ended ? process.life.end : INT64_MAX;
    return extract_pid(job, &process.pid) &&
           (!process.parent_pid.i || extract_pid(job, &process.parent_pid)) &&
           ptop_row_copier_name(&job->copy, &process.name, ptop_process_without_arguments) &&
           ptop_row_copier_name(&job->copy, &process.command, without_arguments) &&
           ptop_set_process(job->into, (ptop_process_id){job->into->processes.len}, process,
                            job->err);
}

/* `copies` has 0 for each process, and receives one more than the row of its copy. */
static bool copy_processes(struct extract_job *job, uint32_t first_thread, uint32_t *copies) {
    const struct ptop_process_list *all = &job->from->processes;
    const bool keeps_all = job->scope.threads.len == job->from->threads.len;
    for (uint32_t i = 0; i < job->scope.threads.len; i++) {
        const uint32_t row = job->from->threads.at[job->scope.threads.at[i].i].process_plus_one;
        if (row)
            copies[row - 1] = 1;
    }
    for (uint32_t i = 0; i < all->len; i++) {
        TRY(!(keeps_all || copies[i]) || copy_process(job, all->at[i]));
        copies[i] = keeps_all || copies[i] ? job->into->processes.len : 0;
    }
    for (uint32_t i = 0; i < job->scope.threads.len; i++) {
        const uint32_t row = job->from->threads.at[job->scope.threads.at[i].i].process_plus_one;
        if (row)
            job->into->threads.at[first_thread + i].process_plus_one = copies[row - 1];
    }
    return true;
}

bool extract_processes(struct extract_job *job) {
    uint32_t *copies;
    TRY(PTOP_NEW(copies, job->from->processes.len, job->err));
    const bool ok = copy_processes(job, job->into->threads.len - job->scope.threads.len, copies);
    free(copies);
    return ok;
}
