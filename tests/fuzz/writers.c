/* Whatever ptop writes, it must be able to read. */
#include <sys/mman.h>
#include <unistd.h>

#include "importers/native/writer.h"
#include "tests/fuzz/exercise.h"

static struct ptop_profile *read_back(int file, struct random *random) {
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    REQUIRE(bytes != MAP_FAILED);
    struct ptop_profile *copy = import_bytes((struct ptop_text){bytes, size}, random);
    REQUIRE(copy);
    munmap(bytes, size);
    close(file);
    return copy;
}

static struct ptop_profile *native_copy(struct ptop_profile *profile, struct random *random) {
    const int file = memfd_create("written", 0);
    struct ptop_writer *writer;
    REQUIRE(ptop_writer_open(file, profile, 0, &writer, &fuzz_error));
    REQUIRE(ptop_writer_finish(writer, &fuzz_error));
    ptop_writer_free(writer);
    struct ptop_profile *copy = read_back(file, random);
    if (copy->completeness.status == PTOP_PARTIAL && profile->completeness.status != PTOP_PARTIAL)
        fuzz_fail(ptop_string(copy, copy->completeness.reason), __FILE__, __LINE__);
    return copy;
}

void exercise_recording(struct ptop_profile *profile, struct random *random) {
    struct ptop_profile *copy = native_copy(profile, random);
    exercise_profile(copy, random);
    ptop_profile_free(copy);
}

void exercise_writer(struct ptop_profile *profile, const struct ptop_query *query,
                     struct random *random) {
    (void)query;
    ptop_profile_free(native_copy(profile, random));
}
