#include "tests/support/fixture.h"

#include "importers/formats/import.h"

struct ptop_profile *try_profile_from_bytes(const char *bytes, size_t size) {
    struct ptop_stream *stream;
    struct ptop_profile *profile;
    MUST(ptop_stream_of_memory((struct ptop_text){bytes, size}, &stream, &test_error));
    const bool ok = ptop_import(&stream, NULL, &profile, &test_error);
    ptop_stream_close(stream);
    return ok ? own(profile, release_profile) : NULL;
}

struct ptop_profile *profile_from_bytes(const char *text) {
    struct ptop_profile *profile = try_profile_from_bytes(text, strlen(text));
    MUST(profile);
    return profile;
}
