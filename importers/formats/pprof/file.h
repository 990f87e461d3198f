/* importers/formats/pprof/file.h: a pprof file in memory, with its messages sorted by kind. They
 * come in any order and refer to each other, so nothing can be made of them before the end. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_FILE_H
#define PTOP_IMPORTERS_FORMATS_PPROF_FILE_H

#include "core/base/array.h"
#include "core/base/hash.h"
#include "importers/encoding/protobuf.h"
#include "importers/formats/import.h"

struct ptop_pprof_table {
    PTOP_ARRAY(struct ptop_text) rows;
    struct ptop_map row_of_id; /* one more than the row; for mappings, locations and functions */
};

/* A zeroed one is ready to be read into. */
struct ptop_pprof_file {
    struct ptop_buffer bytes;
    /* By field number. Samples are left in `bytes`. */
    struct ptop_pprof_table tables[PTOP_PPROF_PROFILE_DOC_URL + 1];
    uint64_t numbers[PTOP_PPROF_PROFILE_DOC_URL + 1];
};

enum ptop_match ptop_pprof_sniff(struct ptop_text head);

/* Afterwards every message is known to be whole. Free the file whether this fails or not. */
bool ptop_pprof_file_read(struct ptop_pprof_file *file, struct ptop_stream *in,
                          struct ptop_error *err);
void ptop_pprof_file_free(struct ptop_pprof_file *file);

/* These follow a reference. `from` is the message that holds it, and the place of the error. */
bool ptop_pprof_string(const struct ptop_pprof_file *file, uint64_t index, struct ptop_text from,
                       struct ptop_text *out, struct ptop_error *err);
bool ptop_pprof_row(const struct ptop_pprof_file *file, enum ptop_pprof_profile_field table,
                    uint64_t id, struct ptop_text from, uint32_t *out, struct ptop_error *err);

/* Fails as invalid, at the start of `place`. */
#define PTOP_PPROF_FAIL(file, place, err, ...) \
    (ptop_pprof_blame(file, place, err, __VA_ARGS__), false)
void ptop_pprof_blame(const struct ptop_pprof_file *file, struct ptop_text place,
                      struct ptop_error *err, const char *format, ...) PTOP_PRINTF(4, 5);

#endif
