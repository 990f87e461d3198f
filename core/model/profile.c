#include "core/model/profile.h"

#include <stdlib.h>

static bool add_empty_rows(struct ptop_profile *profile, struct ptop_error *err) {
    struct ptop_stacks *stacks = &profile->stacks;
    TRY(ptop_strings_init(&profile->strings, err));
    TRY(PTOP_PUSH(&profile->categories, err, (struct ptop_category){0}));
    TRY(PTOP_PUSH(&profile->libraries, err, (struct ptop_library){0}));
    TRY(PTOP_PUSH(&profile->resources, err, (struct ptop_resource){0}));
    TRY(PTOP_PUSH(&profile->functions, err, (struct ptop_function){0}));
    TRY(PTOP_PUSH(&profile->previous_of_name, err, (ptop_function_id){0}));
    TRY(PTOP_PUSH(&profile->locations, err, (struct ptop_location){0}));
    TRY(PTOP_PUSH(&profile->labels, err, (struct ptop_label){0}));
    TRY(ptop_buffer_append(&profile->payloads, (struct ptop_text){"", 1}, err));
    TRY(PTOP_NEW(stacks->parent, 1, err) && PTOP_NEW(stacks->location, 1, err) &&
        PTOP_NEW(stacks->category, 1, err));
    stacks->len = stacks->cap = 1;
    return true;
}

bool ptop_profile_new(struct ptop_profile **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->format = "";
    (*out)->default_measure.i = PTOP_NO_ROW;
    if (add_empty_rows(*out, err))
        return true;
    ptop_profile_free(*out);
    *out = NULL;
    return false;
}

static void free_events(struct ptop_profile *profile) {
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        struct ptop_thread *thread = &profile->threads.at[i];
        for (uint32_t s = 0; s < thread->series.len; s++)
            ptop_series_free(&thread->series.at[s]);
        free(thread->series.at);
        free(thread->markers.at);
    }
    free(profile->threads.at);
    free(profile->processes.at);
    for (uint32_t i = 0; i < profile->counters.len; i++) {
        free(profile->counters.at[i].time);
        free(profile->counters.at[i].value);
    }
    free(profile->counters.at);
    free(profile->measures.at);
    free(profile->frames.at);
    ptop_phase_log_free(&profile->phase_log);
    ptop_buffer_free(&profile->payloads);
    free(profile->field_schemas.at);
    for (uint32_t i = 0; i < profile->payload_strings.len; i++)
        free(profile->payload_strings.at[i].at);
    free(profile->payload_strings.at);
}

static void free_derived(struct ptop_derived *derived) {
    for (uint32_t i = 0; i < derived->owner_rules.len; i++)
        free(derived->owner_rules.at[i].term);
    free(derived->owner_rules.at);
    free(derived->owners.at);
    for (size_t i = 0; i < PTOP_COUNT(derived->groups); i++)
        free(derived->groups[i].at);
    free(derived->split);
    free(derived->roots.at);
}

void ptop_profile_free(struct ptop_profile *profile) {
    if (!profile)
        return;
    free_events(profile);
    ptop_strings_free(&profile->strings);
    free(profile->categories.at);
    free(profile->libraries.at);
    free(profile->resources.at);
    free(profile->functions.at);
    free(profile->locations.at);
    free(profile->renamed.at);
    free(profile->stacks.parent);
    free(profile->stacks.location);
    free(profile->stacks.category);
    free(profile->stacks.labels);
    free(profile->labels.at);
    free_derived(&profile->derived);
    ptop_machine_code_free(&profile->code);
    free(profile->facts.at);
    free(profile->warnings.at);
    ptop_map_free(&profile->last_of_name);
    free(profile->previous_of_name.at);
    ptop_index_free(&profile->library_index);
    ptop_index_free(&profile->function_index);
    ptop_index_free(&profile->location_index);
    ptop_map_free(&profile->category_index);
    ptop_map_free(&profile->resource_index);
    ptop_map_free(&profile->stack_index);
    ptop_index_free(&profile->label_index);
    ptop_map_free(&profile->labelled_stacks);
    free(profile);
}

const struct ptop_series *ptop_thread_series(const struct ptop_thread *thread,
                                             ptop_measure_id measure) {
    for (uint32_t i = 0; i < thread->series.len; i++)
        if (thread->series.at[i].measure.i == measure.i)
            return &thread->series.at[i];
    return NULL;
}

ptop_category_id ptop_idle_category(const struct ptop_profile *profile) {
    ptop_string_id name;
    if (!ptop_strings_find(&profile->strings, ptop_text_of("Idle"), &name))
        return (ptop_category_id){0};
    return (ptop_category_id){(uint16_t)ptop_map_get(&profile->category_index, name.i)};
}

uint32_t ptop_counter_last_before(const struct ptop_counter *counter, int64_t time) {
    uint32_t last = PTOP_NO_ROW;
    for (uint32_t row = 0; row < counter->len; row++)
        if (counter->time[row] < time &&
            (last == PTOP_NO_ROW || counter->time[row] >= counter->time[last]))
            last = row;
    return last;
}

uint64_t ptop_marker_count(const struct ptop_profile *profile) {
    uint64_t count = 0;
    for (uint32_t t = 0; t < profile->threads.len; t++)
        count += profile->threads.at[t].markers.len;
    return count;
}
