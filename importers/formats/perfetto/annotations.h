/* importers/formats/perfetto/annotations.h: an event's debug annotations, as the args of JSON. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_ANNOTATIONS_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_ANNOTATIONS_H

#include "importers/formats/perfetto/sequence.h"

/* Fills `args` with one object, or leaves it empty. */
bool perfetto_annotations_read(struct ptop_text event, const struct perfetto_sequence *sequence,
                               const struct ptop_profile *profile, struct ptop_buffer *args,
                               struct ptop_error *err);

#endif
