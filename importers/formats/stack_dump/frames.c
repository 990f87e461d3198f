#include "importers/formats/stack_dump/frames.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/stack_dump/dump.h"

/* A key is a digit for the origin, one for an inlined call, the name, a newline and the source. */
enum { HEAD_BYTES = 2 };

bool dump_frames_push(struct dump_frames *frames, struct dump_frame frame, struct ptop_error *err) {
    const char head[HEAD_BYTES] = {(char)('0' + frame.origin), frame.is_inlined ? '1' : '0'};
    return ptop_buffer_append(&frames->keys, (struct ptop_text){head, HEAD_BYTES}, err) &&
           ptop_buffer_append(&frames->keys, frame.name, err) &&
           ptop_buffer_append(&frames->keys, ptop_text_of("\n"), err) &&
           ptop_buffer_append(&frames->keys, frame.source, err) &&
           PTOP_PUSH(&frames->ends, err, frames->keys.len);
}

static struct dump_frame unpack(struct ptop_text key) {
    struct dump_frame frame = {.origin = (enum ptop_origin)(key.at[0] - '0'),
                               .is_inlined = key.at[1] == '1'};
    dump_cut_last(ptop_text_slice(key, HEAD_BYTES, key.len), '\n', &frame.name, &frame.source);
    return frame;
}

static bool intern_frame(struct ptop_profile *profile, struct dump_frame frame,
                         ptop_location_id *out, struct ptop_error *err) {
    struct ptop_function function = {.flags = ptop_origin_flags(frame.origin)};
    struct ptop_location location = {.flags = frame.is_inlined ? PTOP_LOCATION_INLINED : 0};
    struct ptop_text file, digits;
    uint64_t line;
    if (frame.source.len && dump_cut_last(frame.source, ':', &file, &digits) &&
        ptop_text_to_u64(digits, &line)) {
        frame.source = file;
        location.line = line <= UINT32_MAX ? (uint32_t)line : 0;
    }
    const struct ptop_text name = frame.name.len ? frame.name : ptop_text_of(PTOP_UNKNOWN_FUNCTION);
    return ptop_intern_symbol(profile, name, &function.name, err) &&
           ptop_intern_string(profile, frame.source, &function.file, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, frame.origin, &location.category, err) &&
           ptop_intern_location(profile, &location, out, err);
}

static bool push_call(struct dump_frames *frames, struct ptop_profile *profile,
                      struct ptop_text key, ptop_stack_id *stack, struct ptop_error *err) {
    ptop_string_id row;
    ptop_location_id added;
    TRY(ptop_strings_intern(&frames->seen, key, &row, err));
    TRY(row.i < frames->location_of_seen.len || (intern_frame(profile, unpack(key), &added, err) &&
                                                 PTOP_PUSH(&frames->location_of_seen, err, added)));
    return ptop_intern_stack(profile, *stack, frames->location_of_seen.at[row.i], stack, err);
}

bool dump_frames_intern(struct dump_frames *frames, struct ptop_profile *profile,
                        ptop_stack_id *out, struct ptop_error *err) {
    out->i = 0;
    for (uint32_t left = frames->ends.len; left > 0;) {
        struct ptop_text keys[PTOP_MOST_PREFETCHED];
        size_t count = 0;
        for (; count < PTOP_MOST_PREFETCHED && left > 0; left--)
            keys[count++] = ptop_text_slice(ptop_buffer_text(&frames->keys),
                                            left > 1 ? frames->ends.at[left - 2] : 0,
                                            frames->ends.at[left - 1]);
        ptop_strings_prefetch(&frames->seen, keys, count);
        for (size_t i = 0; i < count; i++)
            TRY(push_call(frames, profile, keys[i], out, err));
    }
    return true;
}

void dump_frames_clear(struct dump_frames *frames) {
    frames->keys.len = frames->ends.len = 0;
}

void dump_frames_free(struct dump_frames *frames) {
    ptop_buffer_free(&frames->keys);
    free(frames->ends.at);
    ptop_strings_free(&frames->seen);
    free(frames->location_of_seen.at);
}
