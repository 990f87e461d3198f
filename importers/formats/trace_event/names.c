#include "importers/formats/trace_event/names.h"

#include "core/model/builder.h"
#include "importers/encoding/json/payload.h"
#include "importers/symbols/origin.h"

bool trace_thread(struct trace_names *names, struct ptop_profile *profile, ptop_string_id pid,
                  ptop_string_id tid, ptop_thread_id *out, struct ptop_error *err) {
    *out = names->last_thread;
    if (out->i < profile->threads.len && profile->threads.at[out->i].tid.i == tid.i &&
        profile->threads.at[out->i].pid.i == pid.i)
        return true;
    uint32_t *row = ptop_map_slot(&names->threads, ptop_pair(pid.i, tid.i), err);
    TRY(row);
    if (!*row) {
        TRY(ptop_add_thread(profile, out, err));
        profile->threads.at[out->i].pid = pid;
        profile->threads.at[out->i].tid = tid;
        *row = out->i + 1;
    }
    names->last_thread.i = out->i = *row - 1;
    return true;
}

/* The colour follows from the name, so that two captures agree. */
static bool find_category(struct ptop_profile *profile, ptop_string_id name, ptop_category_id *out,
                          struct ptop_error *err) {
    enum { MOST_CATEGORIES = 60000, HUES = PTOP_COLOR_COUNT - PTOP_COLOR_RED };
    out->i = (uint16_t)ptop_map_get(&profile->category_index, name.i);
    if (out->i || !name.i || profile->categories.len > MOST_CATEGORIES)
        return true;
    const struct ptop_text text = ptop_string_text(profile, name);
    const uint32_t hue = PTOP_COLOR_RED + ptop_hash_bytes(text.at, text.len) % HUES;
    const enum ptop_color color = ptop_text_is(text, "Other")   ? PTOP_COLOR_GREY
                                  : ptop_text_is(text, "Zones") ? PTOP_COLOR_BLUE
                                  : ptop_text_is(text, "Idle")  ? PTOP_COLOR_FAINT
                                                                : (enum ptop_color)hue;
    return ptop_intern_category(profile, (struct ptop_category){name, color}, out, err);
}

static bool ensure_name(struct ptop_profile *profile, ptop_string_id *name, const char *otherwise,
                        struct ptop_error *err) {
    return name->i || ptop_intern_string(profile, ptop_text_of(otherwise), name, err);
}

bool trace_location(struct trace_names *names, struct ptop_profile *profile, ptop_string_id name,
                    ptop_string_id category, ptop_location_id *out, struct ptop_error *err) {
    uint32_t *known = ptop_map_slot(&names->locations, ptop_pair(name.i, category.i), err);
    TRY(known);
    out->i = *known;
    if (out->i)
        return true;
    struct ptop_function function = {.name = name};
    struct ptop_location location = {0};
    TRY(ensure_name(profile, &function.name, "(unnamed)", err) &&
        ptop_intern_symbol(profile, ptop_string_text(profile, function.name), &function.name,
                           err) &&
        ensure_name(profile, &category, "Zones", err) &&
        find_category(profile, category, &location.category, err) &&
        ptop_intern_function(profile, &function, &location.function, err) &&
        ptop_intern_location(profile, &location, out, err));
    *known = out->i;
    return true;
}

bool trace_instant(struct ptop_profile *profile, ptop_string_id name, ptop_string_id category,
                   int64_t time, struct ptop_marker *out, struct ptop_error *err) {
    *out = (struct ptop_marker){.time = {time, time}, .name = name};
    return ensure_name(profile, &out->name, "(unnamed)", err) &&
           ensure_name(profile, &category, "Other", err) &&
           find_category(profile, category, &out->category, err);
}

bool trace_marker(const struct trace_event *event, struct ptop_profile *profile,
                  struct ptop_marker *out, struct ptop_error *err) {
    return trace_instant(profile, event->is.name, event->is.category, event->is.time, out, err) &&
           trace_event_keep_args(event, profile, &out->payload, err);
}

struct wanted_name {
    struct ptop_profile *profile;
    struct ptop_map *names;
    uint64_t key;
};

static bool take_name(void *context, struct ptop_text key, struct ptop_text text,
                      const double *number, struct ptop_error *err) {
    (void)number;
    const struct wanted_name *wanted = context;
    ptop_string_id name;
    if (!text.len || !(ptop_text_is(key, "name") || ptop_text_is(key, "labels")))
        return true;
    TRY(ptop_intern_string(wanted->profile, text, &name, err));
    uint32_t *slot = ptop_map_slot(wanted->names, wanted->key, err);
    TRY(slot);
    *slot = name.i;
    return true;
}

bool trace_names_add_metadata(struct trace_names *names, const struct trace_event *event,
                              struct ptop_profile *profile, struct ptop_error *err) {
    const struct ptop_text kind = ptop_string_text(profile, event->is.name);
    struct wanted_name wanted = {profile, NULL, event->is.pid.i};
    if (ptop_text_is(kind, "process_name")) {
        wanted.names = &names->process_names;
    } else if (ptop_text_is(kind, "process_labels")) {
        wanted.names = &names->process_labels;
    } else if (ptop_text_is(kind, "thread_name") || ptop_text_is(kind, TRACE_MEASURE_EVENT)) {
        wanted.names =
            ptop_text_is(kind, TRACE_MEASURE_EVENT) ? &names->measures : &names->thread_names;
        wanted.key = ptop_pair(event->is.pid.i, event->is.tid.i);
    }
    return !wanted.names || !event->args.len ||
           ptop_payload_parse(ptop_buffer_text(&event->args), take_name, &wanted, err);
}

ptop_string_id trace_measure_name(const struct trace_names *names,
                                  const struct ptop_thread *thread) {
    return (ptop_string_id){
        ptop_map_get(&names->measures, ptop_pair(thread->pid.i, thread->tid.i))};
}

/* An id that is no number is a name too. */
static ptop_string_id name_or_id(const struct ptop_profile *profile, uint32_t name,
                                 ptop_string_id id) {
    const struct ptop_text text = ptop_string_text(profile, id);
    return name || strspn(text.at, "-0123456789") == text.len ? (ptop_string_id){name} : id;
}

/* Labels tell apart processes of one name, such as a browser's tabs. */
static bool add_label(struct ptop_profile *profile, ptop_string_id label, ptop_string_id *name,
                      struct ptop_error *err) {
    if (!label.i || !name->i) {
        name->i |= label.i;
        return true;
    }
    struct ptop_buffer text = {0};
    const bool ok = ptop_buffer_printf(&text, err, "%.*s (%.*s)",
                                       PTOP_TEXT_ARG(ptop_string_text(profile, *name)),
                                       PTOP_TEXT_ARG(ptop_string_text(profile, label))) &&
                    ptop_intern_string(profile, ptop_buffer_text(&text), name, err);
    ptop_buffer_free(&text);
    return ok;
}

bool trace_names_apply(const struct trace_names *names, struct ptop_profile *profile,
                       struct ptop_error *err) {
    for (uint32_t i = 0; i < profile->threads.len; i++) {
        struct ptop_thread *thread = &profile->threads.at[i];
        const ptop_string_id pid = thread->pid, tid = thread->tid;
        thread->name =
            name_or_id(profile, ptop_map_get(&names->thread_names, ptop_pair(pid.i, tid.i)), tid);
        thread->process_name = name_or_id(profile, ptop_map_get(&names->process_names, pid.i), pid);
        TRY(add_label(profile, (ptop_string_id){ptop_map_get(&names->process_labels, pid.i)},
                      &thread->process_name, err));
    }
    return true;
}

void trace_names_free(struct trace_names *names) {
    ptop_map_free(&names->threads);
    ptop_map_free(&names->locations);
    ptop_map_free(&names->thread_names);
    ptop_map_free(&names->process_names);
    ptop_map_free(&names->process_labels);
    ptop_map_free(&names->measures);
}
