/* importers/formats/perfetto/sequence.h: what the packets of one writer leave for its later ones.
 */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_SEQUENCE_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_SEQUENCE_H

#include "core/model/profile.h"
#include "importers/formats/perfetto/fields.h"

enum perfetto_table {
    PERFETTO_CATEGORIES,
    PERFETTO_NAMES,
    PERFETTO_KEYS,
    PERFETTO_VALUES,
    PERFETTO_TABLE_COUNT
};

enum { PERFETTO_MOST_EXTRAS = 8 };

/* The tracks of the counters that an event reads in passing, or its values for them. */
struct perfetto_extras {
    uint64_t at[PERFETTO_MOST_EXTRAS];
    uint32_t len;
};

struct perfetto_sequence {
    struct ptop_map interned[PERFETTO_TABLE_COUNT]; /* to strings */
    struct perfetto_extras integer_tracks, real_tracks;
    uint64_t default_track; /* a uuid, or 0 */
    uint64_t generation;    /* changes when the state is cleared */
    int64_t reference_time; /* for the events that carry their own delta */
    uint32_t default_clock;
    uint32_t thread_track; /* a row plus one, if a packet described the writer's thread */
    bool lacks_state, has_events;
};

/* A name is cut at 4 KiB, since any number of events may repeat it. */
bool perfetto_intern(struct ptop_profile *profile, struct ptop_text text, ptop_string_id *out,
                     struct ptop_error *err);
/* The field may be packed or not. */
void perfetto_extras_add(struct perfetto_extras *extras, const struct ptop_protobuf_field *field);

bool perfetto_sequence_intern(struct perfetto_sequence *sequence, struct ptop_text interned,
                              struct ptop_profile *profile, struct ptop_error *err);
void perfetto_sequence_set_defaults(struct perfetto_sequence *sequence, struct ptop_text defaults);
/* Frees the tables too. */
void perfetto_sequence_clear(struct perfetto_sequence *sequence);

static inline ptop_string_id perfetto_lookup(const struct perfetto_sequence *sequence,
                                             enum perfetto_table table, uint64_t id) {
    return (ptop_string_id){ptop_map_get(&sequence->interned[table], id)};
}

#endif
