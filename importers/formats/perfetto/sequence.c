#include "importers/formats/perfetto/sequence.h"

#include "core/model/builder.h"

bool perfetto_intern(struct ptop_profile *profile, struct ptop_text text, ptop_string_id *out,
                     struct ptop_error *err) {
    enum { LONGEST_NAME = 4096 };
    size_t len = PTOP_MIN(text.len, (size_t)LONGEST_NAME);
    while (len && len < text.len && (text.at[len] & 0xC0) == 0x80)
        len--;
    return ptop_intern_string(profile, ptop_text_slice(text, 0, len), out, err);
}

void perfetto_extras_add(struct perfetto_extras *extras, const struct ptop_protobuf_field *field) {
    for (struct ptop_text rest = field->bytes; extras->len < PERFETTO_MOST_EXTRAS; extras->len++) {
        uint64_t *value = &extras->at[extras->len];
        if (field->number != EVENT_EXTRA_REALS) {
            if (ptop_protobuf_take_varint(&rest, value) != PTOP_WIRE_OK)
                return;
        } else if (rest.len >= sizeof *value) {
            memcpy(value, rest.at, sizeof *value);
            rest = ptop_text_slice(rest, sizeof *value, rest.len);
        } else {
            return;
        }
    }
}

bool perfetto_sequence_intern(struct perfetto_sequence *sequence, struct ptop_text interned,
                              struct ptop_profile *profile, struct ptop_error *err) {
    static const uint64_t numbers[PERFETTO_TABLE_COUNT] = {[PERFETTO_CATEGORIES] =
                                                               INTERNED_CATEGORY,
                                                           [PERFETTO_NAMES] = INTERNED_NAME,
                                                           [PERFETTO_KEYS] = INTERNED_KEY,
                                                           [PERFETTO_VALUES] = INTERNED_VALUE};
    for (struct ptop_protobuf_field entry; perfetto_next(&interned, &entry);) {
        for (enum perfetto_table table = 0; table < PERFETTO_TABLE_COUNT; table++) {
            if (entry.number != numbers[table])
                continue;
            ptop_string_id text;
            TRY(perfetto_intern(profile, perfetto_find(entry.bytes, ENTRY_TEXT).bytes, &text, err));
            if (!text.i)
                continue;
            uint32_t *slot = ptop_map_slot(&sequence->interned[table],
                                           perfetto_find(entry.bytes, ENTRY_ID).value, err);
            TRY(slot);
            *slot = text.i;
        }
    }
    return true;
}

void perfetto_sequence_set_defaults(struct perfetto_sequence *sequence, struct ptop_text defaults) {
    struct ptop_text event = perfetto_find(defaults, DEFAULTS_TRACK_EVENT).bytes;
    sequence->default_clock = (uint32_t)perfetto_find(defaults, DEFAULTS_CLOCK).value;
    sequence->default_track = perfetto_find(event, EVENT_TRACK).value;
    sequence->integer_tracks.len = sequence->real_tracks.len = 0;
    for (struct ptop_protobuf_field field; perfetto_next(&event, &field);) {
        if (field.number == EVENT_EXTRA_INTEGER_TRACKS)
            perfetto_extras_add(&sequence->integer_tracks, &field);
        else if (field.number == EVENT_EXTRA_REAL_TRACKS)
            perfetto_extras_add(&sequence->real_tracks, &field);
    }
}

void perfetto_sequence_clear(struct perfetto_sequence *sequence) {
    for (enum perfetto_table table = 0; table < PERFETTO_TABLE_COUNT; table++)
        ptop_map_free(&sequence->interned[table]);
    *sequence = (struct perfetto_sequence){.generation = sequence->generation + 1,
                                           .thread_track = sequence->thread_track,
                                           .has_events = sequence->has_events};
}
