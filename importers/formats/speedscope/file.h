/* importers/formats/speedscope/file.h: a speedscope file as it was read. Its frames may come after
 * the stacks that name them, and a profile's unit after its values. */
#ifndef PTOP_IMPORTERS_FORMATS_SPEEDSCOPE_FILE_H
#define PTOP_IMPORTERS_FORMATS_SPEEDSCOPE_FILE_H

#include "core/model/profile.h"

#define SPEEDSCOPE_HINT "Record or export the capture again."

/* One distinct stack. Call 0 is the empty one, and parents come first. */
struct speedscope_call {
    uint32_t parent, frame;
    uint32_t latest_child; /* a good guess for the next, and cheaper than a look-up */
};

/* An entry of "profiles". A row is a sample's call and weight, or the call that is open after an
 * event and that event's "at". */
struct speedscope_track {
    ptop_string_id name;
    bool is_evented;
    enum ptop_unit unit;
    double scale; /* from the file's unit to that one */
    double start, end;
    PTOP_ARRAY(uint32_t) calls;
    PTOP_ARRAY(double) values;
};

struct speedscope_file {
    PTOP_ARRAY(ptop_location_id) frames;
    PTOP_ARRAY(struct speedscope_call) calls;
    PTOP_ARRAY(struct speedscope_track) tracks;
    struct ptop_map call_index;
    struct ptop_buffer last_stack;  /* the text of the latest sample */
    PTOP_ARRAY(uint32_t) last_path; /* its calls, root first */
    ptop_string_id name, exporter, version;
    uint32_t frames_needed;
    struct ptop_error highest_frame; /* has the place that needs so many */
    bool has_schema, has_frames, has_profiles, looks_right;
};

/* Every call's frame must be among the frames. */
bool speedscope_resolve(struct speedscope_file *file, struct ptop_profile *profile,
                        struct ptop_error *err);
void speedscope_track_free(struct speedscope_track *track);

#endif
