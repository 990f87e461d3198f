#include <stdio.h>
#include <stdlib.h>

#include "importers/encoding/utf16.h"
#include "importers/formats/firefox/numbering.h"
#include "importers/formats/import.h"
#include "importers/io/compression/decompress.h"
#include "tests/fuzz/exercise.h"

struct ptop_error fuzz_error;

void fuzz_fail(const char *claim, const char *file, int line) {
    printf("%s:%d: failed: %s\nlast error: %s\n", file, line, claim, fuzz_error.message);
    fflush(stdout);
    abort();
}

void require_explanation(void) {
    REQUIRE(fuzz_error.code != PTOP_E_NOMEM && *fuzz_error.message);
    REQUIRE(fuzz_error.expected && fuzz_error.hint);
}

struct random random_of(struct ptop_text input) {
    fuzz_error = (struct ptop_error){0};
    return (struct random){ptop_hash_bytes(input.at, input.len)};
}

struct trickle {
    struct ptop_stream stream;
    struct ptop_text unread;
    struct random random;
    uint32_t largest_piece;
};

static bool trickle_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                         struct ptop_error *err) {
    (void)err;
    struct trickle *self = (struct trickle *)stream;
    const size_t piece = 1 + random_below(&self->random, self->largest_piece);
    *got = PTOP_MIN(PTOP_MIN(piece, capacity), self->unread.len);
    memcpy(into, self->unread.at, *got);
    self->unread = ptop_text_slice(self->unread, *got, self->unread.len);
    return true;
}

static void trickle_close(struct ptop_stream *stream) {
    free(stream);
}

struct ptop_stream *trickle_of(struct ptop_text bytes, struct random *random) {
    struct trickle *self;
    REQUIRE(PTOP_NEW(self, 1, &fuzz_error));
    *self = (struct trickle){
        {trickle_read, trickle_close}, bytes, *random, one_in(random, 4) ? 32 : UINT32_MAX};
    return &self->stream;
}

/* NULL when the bytes are refused. */
static struct ptop_profile *import_bytes(struct ptop_text bytes, struct random *random) {
    struct ptop_stream *stream = trickle_of(bytes, random);
    struct ptop_numbering numbering = {0};
    struct ptop_profile *profile;
    if (!ptop_import(&stream, one_in(random, 4) ? &numbering : NULL, &profile, &fuzz_error))
        require_explanation();
    ptop_numbering_free(&numbering);
    ptop_stream_close(stream);
    return profile;
}

void fuzz_file(struct ptop_text input) {
    struct random random = random_of(input);
    struct ptop_profile *profile = import_bytes(input, &random);
    if (profile)
        exercise_profile(profile, &random);
    ptop_profile_free(profile);
}

static bool unpack(struct ptop_stream *stream, struct ptop_buffer *out) {
    enum { MOST_BYTES = 1 << 20 };
    bool was_compressed;
    const bool ok = ptop_decompress(&stream, MOST_BYTES, &was_compressed, &fuzz_error) &&
                    ptop_decode_text(&stream, &fuzz_error) &&
                    ptop_stream_read_all(stream, UINT64_MAX, out, &fuzz_error);
    /* A zstd frame may ask for a window of 2 GiB, which the fuzzer denies. */
    if (!ok && fuzz_error.code != PTOP_E_NOMEM)
        require_explanation();
    ptop_stream_close(stream);
    return ok;
}

/* How the bytes arrive must not change what they unpack to. */
void fuzz_input(struct ptop_text input) {
    struct random random = random_of(input);
    struct ptop_buffer at_once = {0}, in_pieces = {0};
    struct ptop_stream *whole;
    REQUIRE(ptop_stream_of_memory(input, &whole, &fuzz_error));
    if (unpack(whole, &at_once) && unpack(trickle_of(input, &random), &in_pieces))
        REQUIRE(ptop_text_equal(ptop_buffer_text(&at_once), ptop_buffer_text(&in_pieces)));
    ptop_buffer_free(&at_once);
    ptop_buffer_free(&in_pieces);
}
