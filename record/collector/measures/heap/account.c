#include "record/collector/measures/heap/account.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "record/collector/measures/heap/runtime.h"

enum {
    SHORTEST_INTERVAL = 5 * PTOP_NS_PER_MS,
    LONGEST_INTERVAL = 200 * PTOP_NS_PER_MS,
    INTERVAL_FOR_A_SITE = PTOP_NS_PER_MS / 10,
};

bool ptop_account_site(struct ptop_account *account, ptop_thread_id thread, ptop_stack_id stack,
                       uint32_t *out, struct ptop_error *err) {
    const struct ptop_heap_site site = {.thread = thread, .stack = stack};
    uint32_t *row = ptop_map_slot(&account->row_of_site, ptop_pair(thread.i, stack.i), err);
    TRY(row && (*row || (PTOP_PUSH(&account->sites, err, site) &&
                         PTOP_RESERVE(&account->active_sites, account->sites.len, err))));
    *row = *row ? *row : account->sites.len;
    *out = *row - 1;
    return true;
}

static int64_t start_of(const struct ptop_account *account, uint32_t interval) {
    return account->birth + interval * (int64_t)PTOP_NS_PER_MS;
}

static bool add_sample(const struct ptop_account *account, ptop_measure_id measure,
                       const struct ptop_heap_site *site, int64_t time, double weight,
                       struct ptop_error *err) {
    const struct ptop_sample sample = {.time = time, .stack = site->stack, .weight = weight};
    struct ptop_series *series;
    return weight == 0 ||
           (ptop_intern_series(account->measures->profile, site->thread, measure, &series, err) &&
            ptop_series_add_sample(series, &sample, err));
}

static bool plot(const struct ptop_account *account, struct ptop_heap_level level,
                 struct ptop_error *err) {
    return ptop_counter_add(&account->measures->profile->counters.at[account->counter], level.time,
                            (double)level.bytes, err);
}

bool ptop_account_settle(struct ptop_account *account, struct ptop_error *err) {
    if (!account->is_in_interval)
        return true;
    account->is_in_interval = false;
    const struct ptop_heap_measures *measures = account->measures;
    const int64_t time = start_of(account, account->interval);
    for (uint32_t i = 0; i < account->active_sites.len; i++) {
        struct ptop_heap_site *site = &account->sites.at[account->active_sites.at[i]];
        TRY(add_sample(account, measures->bytes, site, time, (double)site->bytes, err));
        TRY(add_sample(account, measures->count, site, time, (double)site->count, err));
        TRY(add_sample(account, measures->temporary, site, time, (double)site->temporary, err));
        TRY(add_sample(account, measures->live, site, time,
                       (double)(int64_t)(site->live - site->live_before), err));
        measures->totals->count += site->count;
        measures->totals->bytes += site->bytes;
        site->count = site->bytes = site->temporary = 0;
        site->live_before = site->live;
        site->is_active = false;
    }
    account->active_sites.len = 0;
    TRY(account->interval_peak.bytes <= account->now.bytes ||
        plot(account, account->interval_peak, err));
    return plot(account, account->now, err);
}

static bool pass_time(struct ptop_account *account, int64_t time, struct ptop_error *err) {
    const int64_t length =
        PTOP_MIN(SHORTEST_INTERVAL + account->active_sites.len * (int64_t)INTERVAL_FOR_A_SITE,
                 LONGEST_INTERVAL);
    if (time - start_of(account, account->interval) >= length)
        TRY(ptop_account_settle(account, err));
    account->now.time = time;
    if (!account->has_begun) {
        account->has_begun = true;
        account->birth = time;
        TRY(plot(account, account->now, err));
    }
    if (!account->is_in_interval) {
        account->is_in_interval = true;
        account->interval =
            (uint32_t)PTOP_MIN((time - account->birth) / PTOP_NS_PER_MS, UINT32_MAX);
        account->interval_peak.bytes = 0;
    }
    return true;
}

/* Call this before a site's live bytes change. Peaks are saved lazily, so a new peak costs
 * nothing, however many sites there are. */
static struct ptop_heap_site *catch_up(struct ptop_account *account, uint32_t row) {
    struct ptop_heap_site *site = &account->sites.at[row];
    if (site->peak_number != account->peak_number) {
        site->peak_number = account->peak_number;
        site->at_peak = site->live;
    }
    return site;
}

static struct ptop_heap_site *activate(struct ptop_account *account, uint32_t row) {
    struct ptop_heap_site *site = catch_up(account, row);
    if (!site->is_active)
        account->active_sites.at[account->active_sites.len++] = row;
    site->is_active = true;
    return site;
}

/* A block is temporary if it is freed before anything else happens to the heap. */
static struct ptop_block release(struct ptop_account *account, struct ptop_block block) {
    if (block.address) {
        struct ptop_heap_site *site = activate(account, block.site);
        site->live -= block.bytes;
        site->temporary += block.address == account->newest_block;
        account->now.bytes -= block.bytes;
    }
    account->newest_block = 0;
    return block;
}

static inline bool hold(struct ptop_account *account, struct ptop_block block,
                        struct ptop_error *err) {
    while (!ptop_blocks_try_to_put(&account->blocks, block)) {
        /* The address is still taken if the allocator freed it by a function of its own. */
        struct ptop_block replaced;
        TRY(ptop_blocks_make_room(&account->blocks, block.address, &replaced, err));
        release(account, replaced);
    }
    activate(account, block.site)->live += block.bytes;
    account->newest_block = block.address;
    const struct ptop_heap_level level = {account->now.time, account->now.bytes += block.bytes};
    if (level.bytes > account->interval_peak.bytes)
        account->interval_peak = level;
    if (level.bytes > account->peak.bytes) {
        account->peak = level;
        account->peak_number++;
    }
    return true;
}

static bool allocate(struct ptop_account *account, const struct ptop_heap_change *change,
                     struct ptop_error *err) {
    struct ptop_heap_site *site = &account->sites.at[change->subject];

    site->count++;
    site->bytes += change->bytes;
    return hold(
        account,
        (struct ptop_block){change->address, change->bytes, change->subject, account->interval},
        err);
}

static bool follow_realloc(struct ptop_account *account, const struct ptop_heap_change *change,
                           struct ptop_error *err) {
    uint32_t *row = ptop_map_slot(&account->moving_of_thread, change->subject, err);
    TRY(row && (*row || PTOP_PUSH(&account->moving, err, (struct ptop_block){0})));
    *row = *row ? *row : account->moving.len;
    struct ptop_block *moving = &account->moving.at[*row - 1];
    if (change->kind == PTOP_HEAP_KEPT)
        return moving->address != change->address || hold(account, *moving, err);
    *moving = release(account, ptop_blocks_take(&account->blocks, change->address));
    return true;
}

bool ptop_account_apply(struct ptop_account *account, const struct ptop_heap_change *change,
                        struct ptop_error *err) {
    /* The clocks of two lanes may differ a little. */
    if (change->time > account->now.time || !account->is_in_interval)
        TRY(pass_time(account, PTOP_MAX(change->time, account->now.time), err));
    if (change->kind == PTOP_HEAP_ALLOCATED)
        return allocate(account, change, err);
    if (change->kind != PTOP_HEAP_FREED)
        return follow_realloc(account, change, err);
    release(account, ptop_blocks_take(&account->blocks, change->address));
    return true;
}

static int by_birth(const void *left, const void *right) {
    const struct ptop_block *a = left, *b = right;
    const uint64_t first = ptop_pair(a->interval, a->site),
                   second = ptop_pair(b->interval, b->site);
    return (first > second) - (first < second);
}

/* By site and interval. */
struct leaks {
    PTOP_ARRAY(struct ptop_block) sums;
    struct ptop_map row_of_sum;
};

/* A leak has the time of its allocation. */
static bool add_leaks(struct ptop_account *account, struct leaks *leaks, struct ptop_error *err) {
    struct ptop_block block;
    for (uint64_t cursor = 0; ptop_blocks_next(&account->blocks, &cursor, &block);) {
        if (account->sites.at[block.site].is_no_leak)
            continue;
        account->measures->totals->leaked_bytes += block.bytes;
        account->measures->totals->leaked_blocks++;
        uint32_t *row =
            ptop_map_slot(&leaks->row_of_sum, ptop_pair(block.interval, block.site), err);
        TRY(row && (*row || PTOP_PUSH(&leaks->sums, err, block)));
        if (*row)
            leaks->sums.at[*row - 1].bytes += block.bytes;
        else
            *row = leaks->sums.len;
    }
    if (leaks->sums.len != 0)
        qsort(leaks->sums.at, leaks->sums.len, sizeof block, by_birth);
    for (uint32_t i = 0; i < leaks->sums.len; i++) {
        const struct ptop_block *sum = &leaks->sums.at[i];
        TRY(add_sample(account, account->measures->leaked, &account->sites.at[sum->site],
                       start_of(account, sum->interval), (double)sum->bytes, err));
    }
    return true;
}

bool ptop_account_close(struct ptop_account *account, struct ptop_error *err) {
    TRY(ptop_account_settle(account, err));
    for (uint32_t row = 0; row < account->sites.len; row++) {
        struct ptop_heap_site *site = catch_up(account, row);
        site->is_no_leak =
            site->live != 0 && ptop_runtime_keeps(account->measures->profile, site->stack);
        TRY(add_sample(account, account->measures->peak, site, account->peak.time,
                       (double)site->at_peak, err));
    }
    struct ptop_heap_totals *totals = account->measures->totals;
    totals->peak = PTOP_MAX(totals->peak, account->peak.bytes);
    struct leaks leaks = {0};
    const bool added = add_leaks(account, &leaks, err);
    ptop_map_free(&leaks.row_of_sum);
    free(leaks.sums.at);
    return added;
}

void ptop_account_free(struct ptop_account *account) {
    ptop_blocks_free(&account->blocks);
    free(account->sites.at);
    free(account->moving.at);
    free(account->active_sites.at);
    ptop_map_free(&account->row_of_site);
    ptop_map_free(&account->moving_of_thread);
}
