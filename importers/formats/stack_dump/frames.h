/* importers/formats/stack_dump/frames.h: turns the frames of a dump into a profile's stacks. */
#ifndef PTOP_IMPORTERS_FORMATS_STACK_DUMP_FRAMES_H
#define PTOP_IMPORTERS_FORMATS_STACK_DUMP_FRAMES_H

#include "core/model/profile.h"
#include "importers/symbols/origin.h"

struct dump_frame {
    struct ptop_text name, source; /* the source is "FILE:LINE", "FILE" or empty */
    enum ptop_origin origin;
    bool is_inlined;
};

/* A dump repeats its frames, so each is packed into one key and looked up once. Starts zeroed. */
struct dump_frames {
    struct ptop_buffer keys; /* of the stack that is being read, leaf first */
    PTOP_ARRAY(size_t) ends; /* of each of those keys */
    struct ptop_strings seen;
    PTOP_ARRAY(ptop_location_id) location_of_seen;
};

bool dump_frames_push(struct dump_frames *frames, struct dump_frame frame, struct ptop_error *err);
bool dump_frames_intern(struct dump_frames *frames, struct ptop_profile *profile,
                        ptop_stack_id *out, struct ptop_error *err);
/* Forgets the stack that is being read. */
void dump_frames_clear(struct dump_frames *frames);
void dump_frames_free(struct dump_frames *frames);

#endif
