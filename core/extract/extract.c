#include "core/extract/extract.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/events/counter_summary.h"
#include "core/extract/arguments.h"
#include "core/extract/job.h"
#include "core/model/builder.h"
#include "core/model/facts.h"
#include "core/query/event_filter.h"

/* Processes of two inputs may share an id, but are still different processes. */
bool extract_pid(struct extract_job *job, ptop_string_id *pid) {
    struct ptop_extract *extract = job->extract;
    const uint32_t input = extract->input_count + 1;
    for (bool ok = ptop_row_copier_string(&job->copy, pid); ok;) {
        uint32_t *owner = ptop_map_slot(&extract->input_of_pid, pid->i, job->err);
        TRY(owner);
        *owner = *owner ? *owner : input;
        if (*owner == input)
            return true;
        struct ptop_buffer text = {0};
        ok = ptop_buffer_printf(&text, job->err, "%s.%" PRIu32,
                                pid->i ? ptop_string(job->into, *pid) : "0", input) &&
             ptop_intern_string(job->into, ptop_buffer_text(&text), pid, job->err);
        ptop_buffer_free(&text);
    }
    return false;
}

static bool copy_thread(struct extract_job *job, const struct ptop_thread *thread) {
    ptop_thread_id id;
    TRY(ptop_add_thread(job->into, &id, job->err));
    struct ptop_thread *copy = &job->into->threads.at[id.i];
    copy->pid = thread->pid;
    copy->tid = thread->tid;
    copy->name = thread->name;
    copy->process_name = thread->process_name;
    TRY(extract_pid(job, &copy->pid) && ptop_row_copier_string(&job->copy, &copy->tid) &&
        ptop_row_copier_name(&job->copy, &copy->name,
                             thread->name.i == thread->process_name.i
                                 ? ptop_process_without_arguments
                                 : ptop_name_without_arguments) &&
        ptop_row_copier_name(&job->copy, &copy->process_name, ptop_process_without_arguments));
    for (uint32_t i = 0; i < thread->series.len; i++)
        TRY(extract_series(job, thread, &thread->series.at[i], id));
    return extract_markers(job, thread, copy);
}

static bool copy_counter(struct extract_job *job, const struct ptop_counter *counter) {
    struct ptop_counter head = {.name = counter->name,
                                .description = counter->description,
                                .pid = counter->pid,
                                .unit = counter->unit};
    TRY(ptop_row_copier_string(&job->copy, &head.name) &&
        ptop_row_copier_string(&job->copy, &head.description) && extract_pid(job, &head.pid) &&
        PTOP_PUSH(&job->into->counters, job->err, head));
    struct ptop_counter *copy = &job->into->counters.at[job->into->counters.len - 1];
    const struct ptop_range range = job->scope.range;
    const uint32_t holding = ptop_counter_last_before(counter, range.start);
    if (holding != PTOP_NO_ROW && range.start < range.end)
        TRY(ptop_counter_add(copy, ptop_time_add(range.start, job->shift), counter->value[holding],
                             job->err));
    for (uint32_t i = 0; i < counter->len; i++) {
        const int64_t time = counter->time[i];
        if (ptop_scope_touches(&job->scope, (struct ptop_range){time, time}))
            TRY(ptop_counter_add(copy, ptop_time_add(time, job->shift), counter->value[i],
                                 job->err));
    }
    job->into->counters.len -= copy->len == 0;
    return true;
}

static bool copy_counters(struct extract_job *job) {
    struct ptop_counter_list selected = {0};
    bool ok = ptop_counters_select(job->from, &job->scope, &selected, job->err);
    for (uint32_t i = 0; ok && i < selected.len; i++)
        ok = copy_counter(job, &job->from->counters.at[selected.at[i]]);
    free(selected.at);
    return ok;
}

static bool copy_fact(struct extract_job *job, struct ptop_fact fact) {
    const struct ptop_text label = ptop_string_text(job->from, fact.label);
    const struct ptop_text value = ptop_string_text(job->from, fact.value);
    /* An earlier query may name what this one drops. In pprof it has become a comment. */
    if ((strstr(label.at, PTOP_QUERY_FACT) || strstr(value.at, PTOP_QUERY_FACT ": ")) &&
        !ptop_query_is_empty(job->query))
        return true;
    const struct ptop_text kept =
        job->copy.omits_arguments ? ptop_value_without_arguments(label, value) : value;
    job->copy.had_arguments |= kept.len < value.len;
    return ptop_add_fact(job->into, label.at, kept, job->err);
}

/* Captures without times state how long they took, and a merge took as long as all of them. */
static bool add_duration(struct extract_job *job) {
    const uint64_t known = ptop_stated_duration(job->into), own = ptop_stated_duration(job->from);
    return !(known || own) ||
           ptop_state_duration(job->into,
                               (known ? known : (uint64_t)ptop_range_length(job->into->extent)) +
                                   (own ? own : (uint64_t)ptop_range_length(job->from->extent)),
                               job->err);
}

/* The facts are the first input's; the others are only named. */
static bool copy_notes(struct extract_job *job) {
    const struct ptop_profile *from = job->from;
    const bool is_first = job->extract->input_count == 0;
    for (uint32_t i = 0; is_first && i < from->facts.len; i++)
        TRY(copy_fact(job, from->facts.at[i]));
    TRY(is_first || add_duration(job));
    TRY(is_first || ptop_add_fact(job->into, "Merged with", ptop_text_of(job->name), job->err));
    for (uint32_t i = 0; i < from->warnings.len; i++)
        TRY(ptop_add_warning(job->into, job->err, "%s%s%s", is_first ? "" : job->name,
                             is_first ? "" : ": ", ptop_string(from, from->warnings.at[i])));
    return true;
}

/* The worst status, the first reason, and all that was lost. A copy of a damaged file is whole in
 * itself, so it must say that it is partial. */
static bool add_losses(struct extract_job *job) {
    const struct ptop_completeness *own = &job->from->completeness;
    const struct ptop_completeness *frames = ptop_scope_frame_losses(&job->scope, own);
    struct ptop_completeness *all = &job->into->completeness;
    all->status = PTOP_MAX(all->status, own->status);
    if (job->from->damage.i)
        all->status = PTOP_MAX(all->status, PTOP_PARTIAL);
    all->dropped += PTOP_MIN(own->dropped, UINT64_MAX - all->dropped);
    if (frames->first_affected_frame && !all->first_affected_frame)
        all->first_affected_frame = frames->first_affected_frame + job->frame_id_step;
    if (frames->last_affected_frame)
        all->last_affected_frame = frames->last_affected_frame + job->frame_id_step;
    if (all->reason.i)
        return true;
    all->reason = own->reason.i ? own->reason : job->from->damage;
    return ptop_row_copier_string(&job->copy, &all->reason);
}

/* All of them, and in order, since there are few and the order is the file's. */
static bool copy_categories(struct extract_job *job) {
    for (uint32_t i = 1; i < job->from->categories.len; i++)
        TRY(ptop_row_copier_category(&job->copy, &(ptop_category_id){(uint16_t)i}));
    if (job->into->default_category.i)
        return true;
    job->into->default_category = job->from->default_category;
    return ptop_row_copier_category(&job->copy, &job->into->default_category);
}

static bool copy_all(struct extract_job *job) {
    TRY(ptop_scope_resolve(job->from, job->query, &job->scope, job->err) &&
        ptop_row_copier_init(&job->copy, job->from, job->query, job->into, job->err));
    job->copy.omits_arguments = job->extract->omits_arguments;
    TRY(copy_categories(job) && extract_frames(job) && extract_measures(job));
    for (uint32_t i = 0; i < job->scope.threads.len; i++)
        TRY(copy_thread(job, &job->from->threads.at[job->scope.threads.at[i].i]));
    TRY(extract_processes(job) && extract_code(job) && copy_counters(job));
    return extract_field_schemas(job) && copy_notes(job) && add_losses(job);
}

bool ptop_extract_add(struct ptop_extract *extract, const struct ptop_profile *input,
                      const char *name, const struct ptop_query *query, struct ptop_error *err) {
    TRY(extract->profile || ptop_profile_new(&extract->profile, err));
    struct extract_job job = {.extract = extract,
                              .from = input,
                              .into = extract->profile,
                              .name = name,
                              .query = query,
                              .err = err};
    job.transforms_stacks = query->invert || query->split_by || query->own_code ||
                            query->group_by != PTOP_GROUP_BY_FUNCTION ||
                            !ptop_event_filter_agrees(query, &(struct ptop_query){0});
    if (input->parse_payload)
        job.into->parse_payload = input->parse_payload;
    if (input->default_frame_marker)
        job.into->default_frame_marker = input->default_frame_marker;
    const bool ok = copy_all(&job);
    extract->had_arguments |= job.copy.had_arguments;
    ptop_scope_free(&job.scope);
    ptop_row_copier_free(&job.copy);
    free(job.measures);
    free(job.frames);
    ptop_map_free(&job.payload_lists);
    extract->input_count++;
    ptop_profile_publish(job.into);
    return ok;
}

bool ptop_extract_warn_of_measures(struct ptop_extract *extract, struct ptop_error *err) {
    struct ptop_profile *profile = extract->profile;
    const uint32_t usual = profile->default_measure.i;
    return usual == PTOP_NO_ROW || extract->inputs_of_measure.at[usual] == extract->input_count ||
           ptop_add_warning(profile, err,
                            "only %u of the %u sources can add to the measure %.100s; the others "
                            "weigh something else",
                            extract->inputs_of_measure.at[usual], extract->input_count,
                            ptop_string(profile, profile->measures.at[usual].name));
}

void ptop_extract_free(struct ptop_extract *extract) {
    ptop_profile_free(extract->profile);
    free(extract->inputs_of_measure.at);
    ptop_map_free(&extract->input_of_pid);
    *extract = (struct ptop_extract){0};
}
