/* core/query/marker_frames.h: frames made out of the markers or spans of one name. */
#ifndef PTOP_CORE_QUERY_MARKER_FRAMES_H
#define PTOP_CORE_QUERY_MARKER_FRAMES_H

#include "core/model/profile.h"

/* Each interval or span is a frame, unless it starts inside another; with instants only, a frame
 * lasts from one to the next. Ids count from 1. The caller frees out->at, even on failure. */
bool ptop_frames_of_marker(const struct ptop_profile *profile, const struct ptop_thread *thread,
                           ptop_string_id name, struct ptop_frames *out, struct ptop_error *err);

#endif
