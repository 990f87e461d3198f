#include "tui/text/lock_text.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/path.h"
#include "core/events/lock_sites.h"
#include "core/model/lock_model.h"
#include "tui/text/cells.h"
#include "tui/text/marker_text.h"
#include "tui/text/shorten.h"

enum { NAME_COLUMNS = 32 };

PTOP_PRINTF(2, 3)
static void append(struct lock_phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

struct lock_phrase lock_remark(const struct ptop_profile *profile, const struct ptop_locks *locks,
                               const struct ptop_lock *lock) {
    struct lock_phrase out = {""};
    append(&out, "%.32s", ptop_function_library(profile, ptop_lock_function(profile, lock)));
    /* Several locks may be named after one place. */
    const char *name = ptop_function_name(profile, ptop_lock_function(profile, lock));
    const uint64_t address = profile->locations.at[lock->location.i].address;
    if (address && strncmp(name, PTOP_NAMELESS_LOCK, strlen(PTOP_NAMELESS_LOCK)) == 0)
        append(&out, " 0x%" PRIx64, address);
    if (locks->spans_processes)
        append(&out, ", in process %.32s", ptop_string(profile, lock->pid));
    const uint32_t unfinished = ptop_lock_party_count(lock, PTOP_LOCK_UNFINISHED);
    if (lock->is_deadlocked)
        append(&out, ", deadlocked");
    else if (unfinished)
        append(&out, ", %s unfinished", quantity_count(unfinished).text);
    return out;
}

struct lock_phrase lock_totals(const struct ptop_locks *locks) {
    struct lock_phrase out = {""};
    append(&out, "%s wait%s on %s lock%s, %s in all",
           quantity_count((double)locks->figures.count).text, plural(locks->figures.count),
           quantity_count(locks->locks.len).text, plural(locks->locks.len),
           quantity_time((double)locks->figures.total).text);
    if (locks->unfinished)
        append(&out, "; %s unfinished", quantity_count(locks->unfinished).text);
    return out;
}

static const char *name_at(const struct ptop_profile *profile, ptop_stack_id stack) {
    return ptop_function_name(profile, ptop_stack_function(profile, stack));
}

static void append_function(struct lock_phrase *out, const char *before,
                            const struct ptop_profile *profile, ptop_stack_id stack) {
    struct short_name storage;
    const struct ptop_text name =
        shorten_name(ptop_text_of(name_at(profile, stack)), NAME_COLUMNS, &storage);
    append(out, "%s%.*s", before, PTOP_TEXT_ARG(name));
}

/* Gives the stack of the function that it named. */
static ptop_stack_id append_site(struct lock_phrase *out, const struct ptop_profile *profile,
                                 ptop_stack_id of_lock) {
    const ptop_stack_id call = profile->stacks.parent[of_lock.i],
                        site = ptop_lock_site(profile, call);
    const enum ptop_lock_access access = ptop_lock_access_of(profile, call);
    if (access != PTOP_LOCK_WHOLE)
        append(out, access == PTOP_LOCK_TO_READ ? " to read" : " to write");
    if (!site.i)
        return site;
    append_function(out, " in ", profile, site);
    const struct ptop_location *place = &profile->locations.at[profile->stacks.location[site.i].i];
    const char *path = ptop_string(profile, profile->functions.at[place->function.i].file);
    if (*path && place->line)
        append(out, " (%.64s:%" PRIu32 ")", ptop_base_name(path), place->line);
    return site;
}

struct lock_phrase lock_site_place(const struct ptop_profile *profile,
                                   const struct ptop_locks *locks,
                                   const struct ptop_lock_site *site, int width) {
    const struct ptop_lock_party *party = &locks->parties.at[site->party];
    struct lock_phrase out = {""};
    if (site->thread_count > 1)
        append(&out, "%s threads", quantity_count(site->thread_count).text);
    else
        append(&out, "%s", marker_thread(profile, party->thread).text);
    ptop_stack_id stack = append_site(&out, profile, party->stack);
    if (cells_width(ptop_text_of(out.text)) > width)
        width += width * 2 / 3; /* it wraps anyway */
    width = PTOP_MIN(width, (int)sizeof out.text / 4);
    for (uint32_t i = 0; i < site->shared_callers && (stack = ptop_lock_caller(profile, stack)).i;
         i++) {
        const size_t fitting = strlen(out.text);
        append_function(&out, " < ", profile, stack);
        if (cells_width(ptop_text_of(out.text)) > width) {
            out.text[fitting] = '\0';
            break;
        }
    }
    return out;
}

struct lock_phrase lock_blocker(const struct ptop_profile *profile,
                                const struct ptop_lock_party *party) {
    struct lock_phrase out = {""};
    if (party->holder.i == PTOP_NO_ROW)
        append(&out, "its holder is not known");
    else if (party->holder.i == party->thread.i)
        append(&out, "held by the same thread");
    else
        append(&out, "held by %s", marker_thread(profile, party->holder).text);
    if (party->holder_stack.i && party->holder.i != party->thread.i) {
        append_function(&out, ", which waits for ", profile, party->holder_stack);
        append_site(&out, profile, party->holder_stack);
    }
    if (party->is_deadlock)
        append(&out, ": a deadlock");
    return out;
}

const char *lock_role_title(enum ptop_lock_role role) {
    static const char *const titles[PTOP_LOCK_ROLES] = {[PTOP_LOCK_UNFINISHED] =
                                                            "Still waiting at the end",
                                                        [PTOP_LOCK_WAITER] = "Waited for by",
                                                        [PTOP_LOCK_HOLDER] = "Held meanwhile by"};
    return titles[role];
}
