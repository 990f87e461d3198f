#include "tui/commands/record/recording.h"

#include <unistd.h>

#include "importers/symbols/unnamed.h"
#include "tui/commands/output/page.h"
#include "tui/text/command_line.h"
#include "tui/text/quantity.h"

enum { TOP_FUNCTIONS = 5 };

void recording_notice(const char *format, ...) {
    char text[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    page_words(&(struct page){.out = stderr, .width = SIZE_MAX}, "ptop: %s", text);
}

static void print_totals(const struct ptop_outcome *outcome) {
    const struct ptop_profile *profile = outcome->profile;
    const uint64_t dropped = profile->completeness.dropped;
    recording_notice("recorded %s sample%s (%s of CPU time) in %s thread%s; %s dropped",
                     quantity_count((double)outcome->samples).text, plural(outcome->samples),
                     outcome->samples ? quantity_time(outcome->cpu_time).text : "0 s",
                     quantity_count(profile->threads.len).text, plural(profile->threads.len),
                     dropped ? quantity_count((double)dropped).text : "none");
    if (outcome->zones != 0 || outcome->frames != 0)
        recording_notice("recorded %s zone%s and %s frame%s",
                         quantity_count((double)outcome->zones).text, plural(outcome->zones),
                         quantity_count((double)outcome->frames).text, plural(outcome->frames));
    if (outcome->waiting_time > 0)
        recording_notice("threads waited for %s; see where with --measure wall",
                         quantity_time(outcome->waiting_time).text);
    if (outcome->incomplete_stacks != 0)
        recording_notice(
            "%s of the stacks (%s%%) could not be followed to their root",
            quantity_count((double)outcome->incomplete_stacks).text,
            quantity_percent((double)outcome->incomplete_stacks, (double)outcome->samples).text);
}

static void print_heap(const struct ptop_heap_totals *heap) {
    char leaks[128] = "no leak was seen";
    if (heap->leaked_blocks != 0)
        snprintf(leaks, sizeof leaks, "%s %s in %s block%s",
                 quantity_bytes((double)heap->leaked_bytes).text,
                 heap->is_unreliable ? "may have leaked" : "leaked",
                 quantity_count((double)heap->leaked_blocks).text, plural(heap->leaked_blocks));
    recording_notice("%s allocation%s (%s); peak %s; %s", quantity_count((double)heap->count).text,
                     plural(heap->count), quantity_bytes((double)heap->bytes).text,
                     quantity_bytes((double)heap->peak).text, leaks);
}

static bool ranks_before(const double *self_time, uint32_t a, uint32_t b) {
    return self_time[a] != self_time[b] ? self_time[a] > self_time[b] : a < b;
}

static void print_top_functions(const struct ptop_outcome *outcome) {
    const double *self_time = outcome->self_time.at;
    struct page page = page_on(stderr);
    ptop_function_id last = {PTOP_NO_ROW};
    for (int rank = 0; rank < TOP_FUNCTIONS; rank++) {
        uint32_t best = PTOP_NO_ROW;
        for (uint32_t i = 0; i < outcome->self_time.len; i++)
            if (self_time[i] > 0 && (rank == 0 || ranks_before(self_time, last.i, i)) &&
                (best == PTOP_NO_ROW || ranks_before(self_time, i, best)))
                best = i;
        if (best == PTOP_NO_ROW)
            return;
        last.i = best;
        page_cells(&page, "  %5s%% %9s  ",
                   quantity_percent(self_time[best], outcome->cpu_time).text,
                   quantity_time(self_time[best]).text);
        page_function(&page, ptop_function_name(outcome->profile, last),
                      ptop_function_library(outcome->profile, last));
    }
}

static void print_symbol_advice(const struct ptop_outcome *outcome) {
    struct ptop_buffer advice = {0};
    struct ptop_error ignored;
    if (ptop_unnamed_advice(outcome->profile, outcome->self_time.at, outcome->self_time.len,
                            &advice, &ignored) &&
        advice.len)
        recording_notice("%s", advice.at);
    ptop_buffer_free(&advice);
}

static void print_lock_waits(const struct ptop_lock_counts *locks) {
    char unfinished[64] = "";
    if (locks->unfinished != 0)
        snprintf(unfinished, sizeof unfinished, ", of which %s never ended",
                 quantity_count((double)locks->unfinished).text);
    if (locks->waits != 0)
        recording_notice("recorded %s lock wait%s (%s)%s; ptop locks lists them",
                         quantity_count((double)locks->waits).text, plural(locks->waits),
                         quantity_time(locks->time).text, unfinished);
    else if (locks->are_recorded)
        recording_notice("recorded no lock waits");
}

/* ptop would take a bare word for a command, and one with a dash for an option. */
void recording_print_opening(const struct ptop_output *output, uint64_t bytes) {
    if (output->kind == PTOP_OUTPUT_STREAM || output->is_standard || bytes == 0)
        return;
    const char *path = output->path;
    const bool is_plain = path[0] != '-' && strpbrk(path, "./");
    struct ptop_buffer word = {0}, line = {0};
    struct ptop_error ignored;
    if (ptop_buffer_printf(&word, &ignored, "%s%s", is_plain ? "" : "./", path) &&
        command_line_append_word(&line, word.at, &ignored))
        fprintf(stderr, "ptop: wrote %s; open it with: ptop %s\n",
                quantity_bytes((double)bytes).text, line.at);
    ptop_buffer_free(&word);
    ptop_buffer_free(&line);
}

void recording_print(const struct ptop_outcome *outcome, const struct ptop_output *output) {
    const struct ptop_profile *profile = outcome->profile;
    const struct ptop_completeness *completeness = &profile->completeness;
    if (outcome->is_empty && !outcome->has_failed) {
        recording_notice("nothing was recorded, and no capture was written: the program ended "
                         "before it could be sampled");
        return;
    }
    if (outcome->has_failed) {
        recording_notice("the recording ended early: %s", outcome->failure.message);
    } else {
        print_totals(outcome);
        if (completeness->status != PTOP_COMPLETE)
            recording_notice("the capture is marked %s: %s", ptop_status_name(completeness->status),
                             ptop_string(profile, completeness->reason));
        for (uint32_t i = 0; i < profile->warnings.len; i++)
            recording_notice("%s", ptop_string(profile, profile->warnings.at[i]));
        print_top_functions(outcome);
        print_symbol_advice(outcome);
        if (outcome->heap.is_recorded)
            print_heap(&outcome->heap);
        print_lock_waits(&outcome->locks);
    }
    recording_print_opening(output, outcome->file_bytes);
}

void recording_tell_how_to_save(int64_t length) {
    recording_notice("keeping the last %g s; to save them at any time: kill -USR2 %d",
                     (double)length / PTOP_NS_PER_S, (int)getpid());
}
