#include "record/collector/measures/cpu_accounts.h"

#include <stdlib.h>

enum {
    /* Samples lag behind the kernel's count by a few of its ticks. */
    SMALLEST_SLACK = 20 * PTOP_NS_PER_MS,
    /* A long system call is sampled only when it returns, so time must stay unexplained for this
     * long before it is a gap. */
    WINDOW = 250 * PTOP_NS_PER_MS,
    OUTSIDE_SILENCE = 1000 * PTOP_NS_PER_MS,
};

struct ptop_thread_account {
    struct ptop_cpu_account account;
    int64_t inside_lead; /* sampled by the preload, not yet seen from outside */
    int64_t stand_in;    /* added by others, for time that a heavy sample may still claim */
    int64_t last_outside_sample;
};

static int64_t slack_of(const struct ptop_cpu_accounts *accounts) {
    return PTOP_MAX(SMALLEST_SLACK, 2 * accounts->period);
}

/* The accounts that a thread's time is in, by scope. */
struct chain {
    struct ptop_thread_account *thread;
    struct ptop_cpu_account *at[PTOP_CPU_OF_RECORDING + 1];
};

static bool find_chain(struct ptop_cpu_accounts *accounts, struct ptop_thread_numbers numbers,
                       struct chain *out, struct ptop_error *err) {
    while (accounts->threads.len <= numbers.thread)
        TRY(PTOP_PUSH(&accounts->threads, err, (struct ptop_thread_account){0}));
    while (accounts->processes.len <= numbers.process)
        TRY(PTOP_PUSH(&accounts->processes, err, (struct ptop_cpu_account){0}));
    struct ptop_thread_account *thread = &accounts->threads.at[numbers.thread];
    *out = (struct chain){
        thread, {&thread->account, &accounts->processes.at[numbers.process], &accounts->recording}};
    for (size_t i = 0; i + 1 < PTOP_COUNT(out->at); i++) {
        out->at[i + 1]->members += !out->at[i]->is_counted;
        out->at[i]->is_counted = true;
    }
    return true;
}

static int64_t take_from(int64_t *balance, int64_t most) {
    const int64_t taken = PTOP_MAX(0, PTOP_MIN(*balance, most));
    *balance -= taken;
    return taken;
}

/* When both samplers cover a thread, user time comes from the preload, whose stacks are exact,
 * and system time from the outside sampler, which has the kernel's stacks. */
static int64_t weigh(const struct ptop_cpu_accounts *accounts, struct ptop_thread_account *thread,
                     const struct ptop_task_event *event) {
    const int64_t weight = (int64_t)event->cpu.weight;
    switch (event->cpu.kind) {
    case PTOP_SYSTEM_TIME_INSIDE:
        return weight - take_from(&thread->stand_in, weight);
    case PTOP_SAMPLED_INSIDE:
        if (event->time - OUTSIDE_SILENCE > thread->last_outside_sample)
            thread->inside_lead = PTOP_MIN(thread->inside_lead, slack_of(accounts));
        thread->inside_lead = ptop_time_add(thread->inside_lead, weight);
        /* Only a sample that ends a long system call covers time from before the last tick. */
        return weight > slack_of(accounts)
                   ? weight - take_from(&thread->stand_in, weight - accounts->period)
                   : weight;
    case PTOP_SAMPLED_FROM_OUTSIDE:
        break;
    }
    thread->last_outside_sample = event->time;
    const int64_t left =
        weight - (event->cpu.sample.kernel_depth ? 0 : take_from(&thread->inside_lead, weight));
    thread->stand_in = ptop_time_add(thread->stand_in, left);
    return left;
}

static void explain(const struct chain *chain, enum ptop_cpu_scope scope, int64_t weight,
                    int64_t system_gap) {
    for (size_t i = scope; i < PTOP_COUNT(chain->at); i++) {
        chain->at[i]->explained = ptop_time_add(chain->at[i]->explained, weight);
        chain->at[i]->system_gaps += system_gap;
    }
}

bool ptop_cpu_accounts_weigh(struct ptop_cpu_accounts *accounts, struct ptop_thread_numbers numbers,
                             const struct ptop_task_event *event, int64_t *out,
                             struct ptop_error *err) {
    struct chain chain;
    TRY(find_chain(accounts, numbers, &chain, err));
    *out = weigh(accounts, chain.thread, event);
    explain(&chain, PTOP_CPU_OF_THREAD, *out, 0);
    return true;
}

/* How much CPU time has stayed unexplained for a whole window. */
static int64_t lasting_part(struct ptop_cpu_account *account, int64_t unexplained, int64_t slack,
                            int64_t time) {
    account->least_in_window = PTOP_MIN(account->least_in_window, unexplained);
    if (time - WINDOW < account->window_start)
        return 0;
    const int64_t lasting =
        account->least_in_window > 2 * slack ? account->least_in_window - slack : 0;
    account->window_start = time;
    account->least_in_window = unexplained - lasting;
    return lasting;
}

/* Time that is still unexplained when a thread or process ends moves to the enclosing
 * account. */
static int64_t last_part(struct ptop_cpu_accounts *accounts, const struct ptop_cpu_reading *reading,
                         int64_t unexplained) {
    if (reading->scope == PTOP_CPU_OF_RECORDING)
        return PTOP_MAX(0, unexplained);
    if (reading->kind == PTOP_CPU_LAST_SEEN)
        return unexplained > slack_of(accounts) ? unexplained : 0;
    /* A short process is sampled by chance, and one sample may weigh more than it ever used. */
    accounts->excess = ptop_time_add(accounts->excess, PTOP_MAX(0, -unexplained));
    return PTOP_MAX(0, unexplained) - take_from(&accounts->excess, unexplained);
}

bool ptop_cpu_accounts_settle(struct ptop_cpu_accounts *accounts,
                              struct ptop_thread_numbers numbers,
                              const struct ptop_task_event *event, struct ptop_cpu_gap *out,
                              struct ptop_error *err) {
    const struct ptop_cpu_reading *reading = &event->reading;
    struct chain chain;
    TRY(find_chain(accounts, numbers, &chain, err));
    struct ptop_cpu_account *account = chain.at[reading->scope];
    *out = (struct ptop_cpu_gap){.time = event->time};
    if (reading->kind == PTOP_CPU_BASELINE) {
        account->baseline = reading->total - account->explained;
        account->system_baseline = reading->system;
    }
    if (reading->kind == PTOP_CPU_BASELINE || account->is_closed)
        return true;

    const int64_t all_unexplained = reading->total - account->baseline - account->explained;
    const int64_t unexplained = all_unexplained - account->pending_within;
    if (reading->kind == PTOP_CPU_SO_FAR) {
        out->time = account->window_start;
        out->total = lasting_part(account, unexplained, slack_of(accounts), event->time);
    } else {
        /* Threads are not read again at an exit, so the remaining time is charged to the
         * process. */
        out->total = last_part(accounts, reading,
                               reading->kind == PTOP_CPU_AT_EXIT &&
                                       account->pending_within <= slack_of(accounts)
                                   ? all_unexplained
                                   : unexplained);
        account->is_closed = true;
    }
    out->system = PTOP_MAX(
        0, PTOP_MIN(out->total, reading->system - account->system_baseline - account->system_gaps));
    out->is_of_ended_tasks = reading->scope != PTOP_CPU_OF_THREAD &&
                             out->total >= slack_of(accounts) &&
                             (account->members > 1 || reading->scope == PTOP_CPU_OF_RECORDING ||
                              reading->kind == PTOP_CPU_SO_FAR);
    explain(&chain, reading->scope, out->total, out->system);
    chain.thread->stand_in += reading->scope == PTOP_CPU_OF_THREAD ? out->total : 0;

    const int64_t pending =
        reading->kind == PTOP_CPU_SO_FAR ? PTOP_MAX(0, all_unexplained - out->total) : 0;
    if (reading->scope != PTOP_CPU_OF_RECORDING)
        chain.at[reading->scope + 1]->pending_within += pending - account->pending;
    account->pending = pending;
    return true;
}

void ptop_cpu_accounts_free(struct ptop_cpu_accounts *accounts) {
    free(accounts->threads.at);
    free(accounts->processes.at);
}
