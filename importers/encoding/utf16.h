/* importers/encoding/utf16.h: text that starts with a byte-order mark, as plain UTF-8. */
#ifndef PTOP_IMPORTERS_ENCODING_UTF16_H
#define PTOP_IMPORTERS_ENCODING_UTF16_H

#include "importers/io/stream.h"

/* Bytes without a mark pass unchanged. Broken UTF-16 becomes the replacement character.
 * The caller closes *stream whether this fails or not. */
bool ptop_decode_text(struct ptop_stream **stream, struct ptop_error *err);

#endif
