#include "record/launch/remote/portable_file.h"

#include <elf.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "core/base/array.h"
#include "core/base/build.h"
#include "core/base/path.h"
#include "record/collector/system.h"

static const struct processor {
    const char *name;
    uint16_t elf_machine;
} processors[] = {{"x86_64", EM_X86_64}, {"aarch64", EM_AARCH64}};

void ptop_portable_file_close(struct ptop_portable_file *file) {
    if (file->bytes.len)
        munmap((void *)file->bytes.at, file->bytes.len);
    file->bytes.len = 0;
}

/* Sets errno when it fails. */
static bool map(struct ptop_portable_file *file) {
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    TRY(descriptor >= 0);
    void *bytes = fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    ptop_close(&descriptor);
    TRY(bytes != MAP_FAILED);
    file->bytes = (struct ptop_text){bytes, (size_t)status.st_size};
    return true;
}

/* A script suits any processor. */
static bool suits(struct ptop_text bytes, const struct processor *processor) {
    Elf64_Ehdr header;
    if (bytes.len < sizeof header || memcmp(bytes.at, ELFMAG, SELFMAG) != 0)
        return true;
    memcpy(&header, bytes.at, sizeof header);
    return header.e_machine == processor->elf_machine;
}

static bool open_named(const char *path, const struct processor *processor,
                       struct ptop_portable_file *out, struct ptop_error *err) {
    snprintf(out->path, sizeof out->path, "%s", path);
    if (!map(out))
        return PTOP_FAIL(err, PTOP_E_READ, "the file that make portable builds",
                         "Correct PTOP_PORTABLE, or unset it.",
                         "cannot read %.600s, which PTOP_PORTABLE names: %s", path,
                         strerror(errno));
    return suits(out->bytes, processor) ||
           PTOP_FAIL(err, PTOP_E_READ, "a portable ptop for the host's processor",
                     "Run make portable on a machine with the host's processor, and set "
                     "PTOP_PORTABLE to that file.",
                     "the host's processor is %s, but %.600s is for another one", processor->name,
                     path);
}

static bool search(const struct processor *processor, struct ptop_portable_file *out,
                   struct ptop_error *err) {
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        self[0] = '\0';
    const int beside = ptop_folder_length(self);
    const struct {
        int folder_length;
        const char *rest, *machine;
    } places[] = {
        {0, build_is_portable() ? "/proc/self/exe" : "", ""},
        {beside, "portable/ptop", ""},
        {beside, "ptop-", processor->name},
        {beside, "../lib/ptop/portable/ptop-", processor->name},
        {0, PTOP_LIBDIR "/ptop/portable/ptop-", processor->name},
    };
    bool has_other = false;
    for (size_t i = 0; i < PTOP_COUNT(places); i++) {
        if (snprintf(out->path, sizeof out->path, "%.*s%s%s", places[i].folder_length, self,
                     places[i].rest, places[i].machine) >= PATH_MAX ||
            !map(out))
            continue;
        if (suits(out->bytes, processor))
            return true;
        has_other = true;
        ptop_portable_file_close(out);
    }
    struct utsname here;
    if (has_other || (uname(&here) == 0 && strcmp(here.machine, processor->name) != 0))
        return PTOP_FAIL(err, PTOP_E_READ, "a portable ptop for the host's processor",
                         "Run make portable on a machine with the host's processor, and set "
                         "PTOP_PORTABLE to that file.",
                         "the host's processor is %s, and there is no " PTOP_LIBDIR
                         "/ptop/portable/ptop-%s to copy to it",
                         processor->name, processor->name);
    return PTOP_FAIL(err, PTOP_E_READ, "the file that make portable builds",
                     "In ptop's source folder, run make portable, and then make install if ptop is "
                     "installed. Or set PTOP_PORTABLE to such a file.",
                     "there is no portable ptop to copy to the host: " PTOP_LIBDIR
                     "/ptop/portable/ptop-%s is missing",
                     processor->name);
}

/* A CRC-32 with the highest bit first, over the bytes and then their number. */
static uint32_t posix_cksum(struct ptop_text bytes) {
    uint32_t table[256], sum = 0;
    for (uint32_t byte = 0; byte < PTOP_COUNT(table); byte++) {
        table[byte] = byte << 24;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] << 1 ^ (table[byte] >> 31 ? 0x04C11DB7U : 0);
    }
    for (size_t i = 0; i < bytes.len; i++)
        sum = sum << 8 ^ table[sum >> 24 ^ (uint8_t)bytes.at[i]];
    for (size_t size = bytes.len; size; size >>= 8)
        sum = sum << 8 ^ table[sum >> 24 ^ (uint8_t)size];
    return ~sum;
}

bool ptop_portable_file_open(const char *machine, struct ptop_portable_file *out,
                             struct ptop_error *err) {
    *out = (struct ptop_portable_file){0};
    const struct processor *processor = NULL;
    for (size_t i = 0; i < PTOP_COUNT(processors); i++)
        if (strcmp(machine, processors[i].name) == 0)
            processor = &processors[i];
    if (!processor)
        return PTOP_FAIL(err, PTOP_E_READ, "a host with an x86_64 or aarch64 processor",
                         "Record there with perf, and open its file with ptop ssh://HOST/PATH.",
                         "the host's processor is %s, on which ptop cannot record", machine);
    const char *named = getenv("PTOP_PORTABLE");
    TRY(named && *named ? open_named(named, processor, out, err) : search(processor, out, err));
    out->hash = lzma_crc64((const uint8_t *)out->bytes.at, out->bytes.len, 0);
    out->cksum = posix_cksum(out->bytes);
    return true;
}
