#include "tui/text/answer_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "tui/text/cells.h"
#include "tui/text/excess.h"
#include "tui/text/shorten.h"

enum { NAME_COLUMNS = 32, LONGEST_NAME = 160 };

PTOP_PRINTF(2, 3) static void append(struct answer_phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

/* Nothing for a function that is none. */
static void append_function(struct answer_phrase *phrase, const char *before,
                            const struct ptop_profile *profile, ptop_function_id function) {
    struct short_name storage;
    if (!function.i)
        return;
    const struct ptop_text name =
        shorten_name(ptop_text_of(ptop_function_name(profile, function)), NAME_COLUMNS, &storage);
    append(phrase, "%s%.*s", before, (int)PTOP_MIN(name.len, LONGEST_NAME), name.at);
}

static const char *name_of_use(const struct ptop_reason *reason) {
    static const char *const names[PTOP_USES] = {
        [PTOP_USE_RUNNING] = "running",          [PTOP_USE_RUNNABLE] = "waiting for a CPU",
        [PTOP_USE_LOCK] = "waiting for locks",   [PTOP_USE_DISK] = "waiting for the disk",
        [PTOP_USE_SLEEPING] = "sleeping",        [PTOP_USE_OFF_CPU] = "off the CPU",
        [PTOP_USE_MINOR_FAULTS] = "page faults", [PTOP_USE_MAJOR_FAULTS] = "major page faults",
    };
    const bool is_one_fault = reason->use == PTOP_USE_MAJOR_FAULTS && reason->weight.actual == 1;
    return is_one_fault ? "major page fault" : names[reason->use];
}

struct answer_phrase reason_label(const struct ptop_profile *profile,
                                  const struct ptop_reason *reason) {
    struct answer_phrase out = {""};
    if (reason->lock.i)
        append_function(&out, "waiting for ", profile, reason->lock);
    else
        append(&out, "%s", name_of_use(reason));
    if (reason->lock.i && reason->holder.i != PTOP_NO_ROW) {
        append(&out, ", held by %.80s", excess_thread_name(profile, reason->holder));
        append_function(&out, " in ", profile, reason->held_in);
    } else {
        append_function(&out, " in ", profile, reason->function);
        append_function(&out, ", under ", profile, reason->caller);
    }
    return out;
}

static struct quantity amount_of(const struct ptop_reason *reason) {
    return quantity_of(round(reason->weight.actual), reason_unit(reason));
}

struct answer_phrase reason_in_list(const struct ptop_profile *profile,
                                    const struct ptop_reason *reason, int width) {
    const struct ptop_reason bare = {reason->use, reason->weight, .lock = reason->lock,
                                     .holder = {PTOP_NO_ROW}};
    struct answer_phrase out = {""};
    if (reason->use >= PTOP_TIME_USES)
        append(&out, "%s ", amount_of(reason).text);
    const struct answer_phrase whole = reason_label(profile, reason);
    const bool fits = (int)strlen(out.text) + cells_width(ptop_text_of(whole.text)) <= width;
    append(&out, "%s", fits ? whole.text : reason_label(profile, &bare).text);
    return out;
}

/* How long it ran says how much a wait for a CPU, or one of no known kind, has cost. */
static bool is_worth_adding(const struct ptop_reason *first, const struct ptop_reason *reason) {
    const bool lacks_place = first->use == PTOP_USE_RUNNABLE || first->use == PTOP_USE_OFF_CPU;
    return reason->weight.actual > 0 && (reason->is_notable || !first->is_notable ||
                                         (lacks_place && reason->use == PTOP_USE_RUNNING));
}

struct answer_phrase answer_headline(const struct ptop_answer *answer) {
    const struct ptop_result *result = answer->typical.result;
    const struct ptop_reason *first = &answer->reasons[0];
    const struct ptop_cause *cause = &answer->calls.causes[0];
    struct answer_phrase out = {""};
    for (const struct ptop_reason *it = first; it < first + answer->reason_count; it++) {
        if (it > first && it[-1].use >= PTOP_TIME_USES) {
            append(&out, " (%s %s)", amount_of(it).text, name_of_use(it));
            continue;
        }
        if (it > first && !is_worth_adding(first, it))
            continue;
        append(&out, "%s%s %s", it > first ? ", " : "", amount_of(it).text,
               reason_label(result->profile, it).text);
        if (it == first && it->is_notable && cause->is_elsewhere &&
            (it->use == PTOP_USE_OFF_CPU || it->use == PTOP_USE_SLEEPING)) {
            append(&out, " while %.80s was", excess_thread_name(result->profile, cause->thread));
            append_function(&out, " in ", result->profile, result->calls.function[cause->call.i]);
        }
    }
    return out;
}

const char *answer_advice(const struct ptop_answer *answer) {
    static const char *const advice[] = {
        [PTOP_NO_ADVICE] = "",
        [PTOP_ADVISE_WALL_FOR_WAITS] = "ptop record --wall would tell what it waited for",
        [PTOP_ADVISE_WALL_AND_LOCKS] = "ptop record --wall --locks would tell what it waited for",
        [PTOP_ADVISE_WALL_FOR_FAULTS] =
            "ptop record --wall would tell page faults from computation",
        [PTOP_ADVISE_LOCKS] = "ptop record --locks would tell if it was a lock, and who held it",
    };
    return advice[answer->advice];
}

struct answer_phrase answer_method(const struct ptop_answer *answer) {
    struct answer_phrase out = {""};
    const uint32_t count = answer->typical.frame_count;
    if (answer->subject.kind == PTOP_SUBJECT_FRAME)
        append(&out, "%s", excess_method(&answer->typical).text);
    else if (answer->subject.kind == PTOP_SUBJECT_RANGE)
        append(&out, "the rest of the capture, scaled to this length");
    else if (count == 1)
        append(&out, "the other one of median duration");
    else
        append(&out, "the mean of %s others near the median", quantity_count(count).text);
    if (answer->reason_count && answer->thread_count > 1)
        append(&out, "; the times of %s threads are added",
               quantity_count(answer->thread_count).text);
    return out;
}

const char *answer_absence(const struct ptop_answer *answer) {
    const bool is_span = answer->subject.kind == PTOP_SUBJECT_SPAN;
    if (answer->subject.kind == PTOP_SUBJECT_FRAME)
        return excess_absence(&answer->calls, &answer->typical);
    if (answer->typical.frame_count == 0)
        return is_span ? "Nothing else has this name, so there is nothing to compare it with"
                       : "This range, or the rest, has no recorded time";
    if (answer->calls.whole.actual == 0)
        return "The query keeps no sample or span of this time";
    return is_span ? "No call path weighs more than in the typical one"
                   : "No call path weighs more than in the rest";
}
