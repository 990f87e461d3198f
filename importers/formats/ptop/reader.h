/* importers/formats/ptop/reader.h: reads a .ptop file from bytes that come in pieces of any size.
 * It can publish what it has at any point, and go on when there are more. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_READER_H
#define PTOP_IMPORTERS_FORMATS_PTOP_READER_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_native_importer;

struct ptop_reader;

/* Borrows the profile, which must be new. On failure *out is NULL. */
bool ptop_reader_new(struct ptop_profile *profile, struct ptop_reader **out,
                     struct ptop_error *err);
void ptop_reader_free(struct ptop_reader *reader); /* accepts NULL */

/* Adds each chunk that these bytes complete. A damaged chunk is no failure: it stops the reading.
 * A bad header, a limit or a lack of memory is one, after which the reader can only be freed. */
bool ptop_reader_feed(struct ptop_reader *reader, struct ptop_text bytes, struct ptop_error *err);

/* Like ptop_reader_feed after the header, but does not change the profile. It counts the events as
 * trimmed, and keeps all other rows for the next feed. */
bool ptop_reader_skip(struct ptop_reader *reader, struct ptop_text bytes, struct ptop_error *err);
/* How many bytes that has set aside. */
size_t ptop_reader_set_aside(const struct ptop_reader *reader);

/* How many bytes complete the next piece, of which a chunk has two. */
size_t ptop_reader_wanted(const struct ptop_reader *reader);
/* Whether the end, or damage, has been reached, so that more bytes would add nothing. */
bool ptop_reader_is_done(const struct ptop_reader *reader);

/* Sets the completeness and publishes the profile. `is_being_recorded` is the reason to give for a
 * missing end. */
bool ptop_reader_publish(struct ptop_reader *reader, bool is_being_recorded,
                         struct ptop_error *err);

/* As ptop_import, for a .ptop file that its recorder still holds. */
bool ptop_import_recording(struct ptop_stream *in, struct ptop_profile **out,
                           struct ptop_error *err);

#endif
