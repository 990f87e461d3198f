/* record/collector/measures/heap/account.h: one heap, from its events in order to samples and a
 * counter. Allocations are added up by stack over short intervals, which grow with the number of
 * stacks. */
#ifndef PTOP_RECORD_COLLECTOR_MEASURES_HEAP_ACCOUNT_H
#define PTOP_RECORD_COLLECTOR_MEASURES_HEAP_ACCOUNT_H

#include "record/collector/measures/heap/blocks.h"
#include "record/collector/recording.h"
#include "record/target/allocations/records.h"

struct ptop_heap_change {
    uint64_t address, bytes;
    int64_t time;
    uint32_t subject; /* a site if ALLOCATED; else the thread */
    enum ptop_heap_record_kind kind;
};

/* What all accounts of a recording write to. */
struct ptop_heap_measures {
    struct ptop_profile *profile;
    struct ptop_heap_totals *totals;
    ptop_measure_id bytes, count, temporary, live, peak, leaked;
};

/* A stack on a thread. */
struct ptop_heap_site {
    ptop_thread_id thread;
    ptop_stack_id stack;
    bool is_no_leak, is_active;
    uint64_t count, bytes, temporary; /* in this interval */
    uint64_t live, live_before;       /* the second is as of the last interval */
    /* What was live at the peak of that number. If a later peak has come, `live` has stood since.
     */
    uint64_t at_peak, peak_number;
};

struct ptop_heap_level {
    int64_t time;
    uint64_t bytes;
};

/* The caller sets `measures` and `counter`, and zeroes the other fields. */
struct ptop_account {
    const struct ptop_heap_measures *measures;
    uint32_t counter;

    struct ptop_blocks blocks;
    PTOP_ARRAY(struct ptop_heap_site) sites;
    struct ptop_map row_of_site; /* to a row + 1, as is the next */
    struct ptop_map moving_of_thread;
    PTOP_ARRAY(struct ptop_block) moving;

    struct ptop_heap_level now, peak, interval_peak;
    uint64_t peak_number;
    uint64_t newest_block; /* its address, until the next call of any kind */
    int64_t birth;
    bool has_begun, is_in_interval;
    uint32_t interval;                 /* its start, in milliseconds from the birth */
    PTOP_ARRAY(uint32_t) active_sites; /* it has room for all */
};

bool ptop_account_site(struct ptop_account *account, ptop_thread_id thread, ptop_stack_id stack,
                       uint32_t *out, struct ptop_error *err);
bool ptop_account_apply(struct ptop_account *account, const struct ptop_heap_change *change,
                        struct ptop_error *err);
/* Ends the interval, so that all so far is in the profile. */
bool ptop_account_settle(struct ptop_account *account, struct ptop_error *err);
/* Also adds what was live at the peak, and what still is. */
bool ptop_account_close(struct ptop_account *account, struct ptop_error *err);
void ptop_account_free(struct ptop_account *account);

#endif
