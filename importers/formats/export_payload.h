/* importers/formats/export_payload.h: the members of markers' payloads, for the writers of JSON. */
#ifndef PTOP_IMPORTERS_FORMATS_EXPORT_PAYLOAD_H
#define PTOP_IMPORTERS_FORMATS_EXPORT_PAYLOAD_H

#include "core/model/profile.h"

struct payload_member {
    struct ptop_text key, json;
    bool is_listed;        /* the value is an index into the thread's strings... */
    ptop_string_id listed; /* ...which leads to this one */
};

/* Start with only `profile` set. Each read ends the previous one's texts. */
struct payload {
    const struct ptop_profile *profile;
    PTOP_ARRAY(struct payload_member) members; /* all but "type" */
    struct ptop_text type;
    struct ptop_buffer bytes;
};

/* The second payload's members replace the first's. Either may be none. */
bool payload_read(struct payload *self, const struct ptop_thread *thread, ptop_payload_id first,
                  ptop_payload_id second, struct ptop_error *err);
/* NULL when there is none. */
struct payload_member *payload_find(const struct payload *self, struct ptop_text key);
void payload_free(struct payload *self);

#endif
