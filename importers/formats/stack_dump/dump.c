#include "importers/formats/stack_dump/dump.h"

#include "core/model/builder.h"

enum { MOST_MEASURES = 256 };

bool dump_cut(struct ptop_text text, const char *at, struct ptop_text *before,
              struct ptop_text *after) {
    const char *found = memmem(text.at, text.len, at, strlen(at));
    TRY(found);
    *before = ptop_text_slice(text, 0, (size_t)(found - text.at));
    *after = ptop_text_slice(text, (size_t)(found - text.at) + strlen(at), text.len);
    return true;
}

bool dump_cut_last(struct ptop_text text, char at, struct ptop_text *before,
                   struct ptop_text *after) {
    const char *found = memrchr(text.at, at, text.len);
    TRY(found);
    *before = ptop_text_slice(text, 0, (size_t)(found - text.at));
    *after = ptop_text_slice(text, (size_t)(found - text.at) + 1, text.len);
    return true;
}

bool dump_holds(struct ptop_text text, const char *part) {
    return memmem(text.at, text.len, part, strlen(part)) != NULL;
}

struct ptop_text dump_without_offset(struct ptop_text name) {
    for (size_t plus = 1; plus + 1 < name.len; plus++) {
        if (name.at[plus] != '+' || !ptop_is_digit(name.at[plus + 1]))
            continue;
        size_t end = plus + 1;
        while (end < name.len && ptop_is_word_byte(name.at[end]))
            end++;
        if (end == name.len || dump_starts(ptop_text_slice(name, end, name.len), " ("))
            return ptop_text_slice(name, 0, plus);
    }
    return name;
}

void dump_open(struct stack_dump *dump) {
    dump->is_open = true;
    dump->first_line = dump->lines.number;
    dump_frames_clear(&dump->frames);
    dump->text.len = 0;
    dump->weight = 1;
    dump->labels.i = dump->measure.i = dump->thread_name.i = dump->pid.i = dump->tid.i = 0;
}

bool dump_add_frame(struct stack_dump *dump, struct dump_frame frame) {
    return dump_frames_push(&dump->frames, frame, dump->err);
}

bool dump_add_label(struct stack_dump *dump, struct ptop_text key, struct ptop_text value) {
    struct ptop_label label = {.rest = dump->labels};
    return !value.len || !key.len ||
           (ptop_intern_string(dump->profile, key, &label.key, dump->err) &&
            ptop_intern_string(dump->profile, value, &label.value, dump->err) &&
            ptop_intern_label(dump->profile, &label, &dump->labels, dump->err));
}

static bool find_thread(struct stack_dump *dump, ptop_thread_id *out) {
    if (!dump->thread_name.i)
        TRY(ptop_intern_string(dump->profile, ptop_text_of(PTOP_ALL_THREADS), &dump->thread_name,
                               dump->err));
    uint32_t *known = ptop_map_slot(
        &dump->thread_of_key,
        ptop_pair(dump->thread_name.i, dump->tid.i ? dump->tid.i : dump->pid.i), dump->err);
    TRY(known);
    if (!*known) {
        TRY(ptop_add_thread(dump->profile, out, dump->err));
        struct ptop_thread *thread = &dump->profile->threads.at[out->i];
        thread->name = dump->thread_name;
        thread->pid = dump->pid;
        thread->tid = dump->tid;
        *known = out->i + 1;
    }
    out->i = *known - 1;
    return true;
}

bool dump_close(struct stack_dump *dump) {
    struct ptop_profile *profile = dump->profile;
    if (dump->is_open && dump->counts_if_empty && !dump->frames.ends.len)
        TRY(dump_add_frame(dump, (struct dump_frame){0}));
    const bool counts = dump->is_open && dump->frames.ends.len && dump->weight != 0;
    dump->is_open = false;
    if (!counts)
        return true;
    struct ptop_sample sample = {.weight = dump->weight};
    TRY(dump_frames_intern(&dump->frames, profile, &sample.stack, dump->err));
    ptop_measure_id measure;
    ptop_thread_id thread;
    struct ptop_series *series;
    TRY(ptop_intern_measure(profile,
                            dump->measure.i ? ptop_string(profile, dump->measure) : "samples",
                            (struct ptop_measure){0}, &measure, dump->err));
    if (profile->measures.len > MOST_MEASURES) {
        ptop_error_set(dump->err, PTOP_E_LIMIT, "at most 256 maps of stacks", "Print fewer maps.",
                       "the text has too many maps");
        dump->err->line = dump->first_line;
        return false;
    }
    profile->default_measure.i = 0;
    return (!dump->labels.i || ptop_label_stack(profile, dump->labels, &sample.stack, dump->err)) &&
           find_thread(dump, &thread) &&
           ptop_intern_series(profile, thread, measure, &series, dump->err) &&
           ptop_series_add_sample(series, &sample, dump->err);
}
