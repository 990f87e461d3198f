/* ptop's own format, whose writer wants a descriptor. */
#include <sys/mman.h>
#include <unistd.h>

#include "importers/formats/export_job.h"
#include "importers/formats/ptop/writer.h"
#include "importers/io/destination.h"

static bool write_to(struct export_job *job, int descriptor, uint64_t *size) {
    struct ptop_writer *writer;
    TRY(ptop_writer_open(descriptor, job->profile, 0, &writer, job->err));
    const bool ok = ptop_writer_finish(writer, job->err);
    *size = ptop_writer_size(writer);
    ptop_writer_free(writer);
    return ok;
}

static bool pass_on(struct export_job *job, int descriptor, uint64_t size) {
    char bytes[PTOP_OUTPUT_BYTES];
    for (off_t done = 0; (uint64_t)done < size && !job->out->failed;) {
        const ssize_t count = pread(descriptor, bytes, sizeof bytes, done);
        if (count <= 0)
            return destination_fail(job->out->name, job->err);
        put_text(job->out, (struct ptop_text){bytes, (size_t)count});
        done += count;
    }
    return true;
}

bool export_native(struct export_job *job) {
    if (job->out->compression == COMPRESS_NONE)
        return write_to(job, job->out->descriptor, &job->out->size);
    const int scratch = memfd_create("ptop", MFD_CLOEXEC);
    if (scratch < 0)
        return destination_fail(job->out->name, job->err);
    uint64_t size;
    const bool ok = write_to(job, scratch, &size) && pass_on(job, scratch, size);
    close(scratch);
    return ok;
}
