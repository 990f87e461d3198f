#include "tui/commands/output/explanation.h"

#include <stdlib.h>

#include "tui/commands/output/function_rows.h"
#include "tui/text/answer_text.h"
#include "tui/text/cells.h"
#include "tui/text/excess.h"
#include "tui/text/inlining.h"

enum { CALLERS_PRINTED = 3, WEIGHTS_WIDTH = 32 };

static const char *name_of(const struct ptop_result *result, ptop_call_id call) {
    return ptop_function_name(result->profile, result->calls.function[call.i]);
}

static void print_weight(struct page *page, struct ptop_frame_weight weight, enum ptop_unit unit) {
    page_cells(page, "%10s %9s %9s  ", excess_amount(weight, unit).text,
               quantity_of(weight.actual, unit).text, quantity_of(weight.typical, unit).text);
}

void cause_print_place(struct page *page, const struct ptop_result *result,
                       const struct ptop_cause *cause) {
    const struct excess_phrase place = excess_place(result->profile, cause);
    if (cause->is_elsewhere)
        page_column(page, place.text, (size_t)cells_width(ptop_text_of(place.text)));
}

static void print_cause(struct page *page, const struct ptop_result *result,
                        const struct ptop_cause *cause) {
    print_weight(page, cause->weight, result->scope.measure.unit);
    cause_print_place(page, result, cause);
    page_marked_function(
        page, name_of(result, cause->call), inlining_mark(result->calls.inlining[cause->call.i]),
        ptop_function_library(result->profile, result->calls.function[cause->call.i]));
    ptop_call_id caller = result->calls.parent[cause->call.i];
    for (int i = 0; caller.i && i < CALLERS_PRINTED; i++) {
        page_cells(page, "%*s  in ", WEIGHTS_WIDTH, "");
        page_function(page, name_of(result, caller), "");
        caller = result->calls.parent[caller.i];
    }
}

void explanation_print_headline(struct page *page, const struct ptop_answer *answer) {
    if (answer->reason_count)
        page_field(page, "Why", "%s", answer_headline(answer).text);
    if (answer->advice)
        page_field(page, "", "%s", answer_advice(answer));
}

static void print_header(struct page *page, const char *title) {
    page_end_line(page);
    page_cells(page, "%10s %9s %9s  %s", "Excess", "Here", "Typical", title);
    page_end_line(page);
}

static void print_reasons(struct page *page, const struct ptop_answer *answer) {
    if (answer->reason_count)
        print_header(page, "Where the time went");
    for (uint32_t i = 0; i < answer->reason_count; i++) {
        print_weight(page, answer->reasons[i].weight, reason_unit(&answer->reasons[i]));
        page_words(page, "%s",
                   reason_label(answer->typical.result->profile, &answer->reasons[i]).text);
    }
}

void explanation_print(struct page *page, const struct ptop_answer *answer) {
    const struct ptop_typical_frame *typical = &answer->typical;
    const struct ptop_explanation *explanation = &answer->calls;
    const char *label = answer->reason_count ? "" : "Why";
    if (typical->frame_count && answer->subject.kind == PTOP_SUBJECT_RANGE)
        page_field(page, "Typical", "%s", answer_method(answer).text);
    else if (typical->frame_count)
        page_field(page, label, "%s, which is %s",
                   excess_of_duration(explanation->duration, typical).text,
                   answer_method(answer).text);
    if (typical->frame_count && explanation->only_thread.i != PTOP_NO_ROW)
        page_field(page, "", "causes are looked for only on %s, the thread of these frames",
                   excess_thread_name(typical->result->profile, explanation->only_thread));
    if (explanation->cause_count == 0)
        page_field(page, typical->frame_count ? "" : "Why", "%s", answer_absence(answer));
    print_reasons(page, answer);
    if (explanation->cause_count == 0)
        return;
    print_header(page, "Cause");
    for (uint32_t i = 0; i < explanation->cause_count; i++)
        print_cause(page, typical->result, &explanation->causes[i]);
    print_weight(page, explanation->rest, typical->result->scope.measure.unit);
    page_words(page, "all other paths");
}

static void emit_weight(struct emitter *json, struct ptop_frame_weight weight) {
    emit_number(json, "excess", ptop_excess(weight));
    emit_number(json, "weight", weight.actual);
    emit_number(json, "typicalWeight", weight.typical);
}

void cause_emit(struct emitter *json, const struct ptop_result *result,
                const struct ptop_cause *cause) {
    emit_string(json, "name", name_of(result, cause->call));
    function_emit_inlining(json, result->calls.inlining[cause->call.i]);
    emit_weight(json, cause->weight);
    if (cause->is_elsewhere) {
        emit_count(json, "threadIndex", cause->thread.i);
        emit_string(json, "threadName", excess_thread_name(result->profile, cause->thread));
    }
}

static void emit_function(struct emitter *json, const char *key, const struct ptop_profile *profile,
                          ptop_function_id function) {
    if (function.i)
        emit_string(json, key, ptop_function_name(profile, function));
}

void reason_emit(struct emitter *json, const char *key, const struct ptop_profile *profile,
                 const struct ptop_reason *reason) {
    static const char *const kinds[PTOP_USES] = {
        [PTOP_USE_RUNNING] = "running",
        [PTOP_USE_RUNNABLE] = "runnable",
        [PTOP_USE_LOCK] = "lock",
        [PTOP_USE_DISK] = "disk",
        [PTOP_USE_SLEEPING] = "sleeping",
        [PTOP_USE_OFF_CPU] = "off-cpu",
        [PTOP_USE_MINOR_FAULTS] = "minor-faults",
        [PTOP_USE_MAJOR_FAULTS] = "major-faults",
    };
    emit_object(json, key);
    emit_string(json, "kind", kinds[reason->use]);
    emit_weight(json, reason->weight);
    emit_bool(json, "notable", reason->is_notable);
    emit_function(json, "function", profile, reason->function);
    emit_function(json, "caller", profile, reason->caller);
    emit_function(json, "lock", profile, reason->lock);
    if (reason->holder.i != PTOP_NO_ROW) {
        emit_count(json, "holderIndex", reason->holder.i);
        emit_string(json, "holderName", excess_thread_name(profile, reason->holder));
    }
    emit_function(json, "heldIn", profile, reason->held_in);
    emit_end_object(json);
}

static void emit_reasons(struct emitter *json, const struct ptop_answer *answer) {
    if (answer->reason_count == 0)
        return;
    emit_string(json, "headline", answer_headline(answer).text);
    if (answer->advice)
        emit_string(json, "advice", answer_advice(answer));
    emit_list(json, "reasons");
    for (uint32_t i = 0; i < answer->reason_count; i++)
        reason_emit(json, NULL, answer->typical.result->profile, &answer->reasons[i]);
    emit_end_list(json);
}

bool explanation_emit(struct emitter *json, const struct ptop_answer *answer,
                      struct ptop_error *err) {
    const struct ptop_typical_frame *typical = &answer->typical;
    const struct ptop_explanation *explanation = &answer->calls;
    if (typical->frame_count == 0) {
        emit_null(json, "explanation");
        return true;
    }
    emit_object(json, "explanation");
    emit_count(json, "typicalFrameCount", typical->frame_count);
    emit_integer(json, "typicalDurationNanos", typical->duration);
    if (explanation->only_thread.i != PTOP_NO_ROW)
        emit_count(json, "threadIndex", explanation->only_thread.i);
    emit_weight(json, explanation->whole);
    emit_reasons(json, answer);
    emit_list(json, "causes");
    struct ptop_call_chain chain = {0};
    for (uint32_t i = 0; i < explanation->cause_count; i++) {
        if (!ptop_call_chain_of(&typical->result->calls, explanation->causes[i].call, &chain,
                                err)) {
            free(chain.at);
            return false;
        }
        emit_object(json, NULL);
        cause_emit(json, typical->result, &explanation->causes[i]);
        emit_list(json, "stack");
        for (uint32_t depth = 0; depth < chain.len; depth++)
            emit_string(json, NULL, name_of(typical->result, chain.at[depth]));
        emit_end_list(json);
        emit_end_object(json);
    }
    free(chain.at);
    emit_end_list(json);
    emit_end_object(json);
    return true;
}
