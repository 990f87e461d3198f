#include "record/launch/unpack.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "core/base/array.h"
#include "core/base/build.h"
#include "core/base/hash.h"
#include "record/collector/system.h"

/* All may read, so that a program which changes its user can still load them. */
enum { FOLDER_MODE = 0755, CACHE_MODE = 0700, FILE_MODE = 0644 };

static bool is_library(const struct build_file *file) {
    static const char prefix[] = "libptop-";
    return strncmp(file->name, prefix, sizeof prefix - 1) == 0;
}

/* Whether only this user and root can replace what this user puts in the folder. */
static bool protects_entries(const char *path, uid_t root) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           (status.st_uid == geteuid() || status.st_uid == root || status.st_uid == 0) &&
           (!(status.st_mode & (S_IWGRP | S_IWOTH)) || status.st_mode & S_ISVTX);
}

/* Checks from the top down, so each step is protected by those before and cannot be swapped. In a
 * user namespace, root's files may show another owner, so the owner of / counts as root. */
static bool is_protected(char *path) {
    struct stat top;
    TRY(stat("/", &top) == 0 && protects_entries("/", top.st_uid));
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        const bool protects = protects_entries(path, top.st_uid);
        *slash = '/';
        TRY(protects);
    }
    return protects_entries(path, top.st_uid);
}

static bool join(char out[static PATH_MAX], const char *folder, const char *name) {
    char joined[PATH_MAX];
    const char *start = strcmp(folder, "/") == 0 ? "" : folder;
    TRY(snprintf(joined, sizeof joined, "%s/%s", start, name) < PATH_MAX);
    memcpy(out, joined, strlen(joined) + 1);
    return true;
}

/* Appends `name` to a protected path, and makes sure that it is a folder of this user alone. */
static bool enter(char path[static PATH_MAX], const char *name) {
    struct stat status;
    TRY(join(path, path, name));
    if (mkdir(path, FOLDER_MODE) == 0)
        chmod(path, FOLDER_MODE);
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* Maps the file as a loader would, which a security module may refuse. */
static bool is_loadable_copy(const char *path, const struct build_file *file) {
    struct stat status;
    int copy = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    const bool fits = copy >= 0 && fstat(copy, &status) == 0 && status.st_uid == geteuid() &&
                      status.st_mode == (S_IFREG | FILE_MODE) &&
                      (size_t)status.st_size == file->size;
    void *bytes =
        fits ? mmap(NULL, file->size, PROT_READ | PROT_EXEC, MAP_PRIVATE, copy, 0) : MAP_FAILED;
    ptop_close(&copy);
    TRY(bytes != MAP_FAILED);
    const bool is_same = memcmp(bytes, file->bytes, file->size) == 0;
    munmap(bytes, file->size);
    return is_same;
}

/* By a rename, since another recording may be loading the file or writing it too. */
static bool put(const char *folder, const struct build_file *file) {
    char path[PATH_MAX], part[PATH_MAX];
    TRY(join(path, folder, file->name) && join(part, folder, "part-XXXXXX"));
    if (is_loadable_copy(path, file))
        return true;
    const int out = mkostemp(part, O_CLOEXEC);
    TRY(out >= 0);
    const bool is_written =
        write(out, file->bytes, file->size) == (ssize_t)file->size && fchmod(out, FILE_MODE) == 0;
    if (close(out) == 0 && is_written && is_loadable_copy(part, file) && rename(part, path) == 0)
        return true;
    unlink(part);
    return false;
}

struct place {
    const char *base;
    const char *below; /* made if it is missing; may be NULL */
    bool is_shared;    /* with other users */
};

static bool resolve(const char *path, char out[static PATH_MAX]) {
    return path && path[0] == '/' && realpath(path, out) && is_protected(out);
}

static bool unpack_in(struct place place, uint32_t hash, char folder[static PATH_MAX]) {
    char below[PATH_MAX], own[32] = "ptop", version[32];
    TRY(resolve(place.base, folder));
    if (place.below) {
        TRY(join(below, folder, place.below));
        mkdir(below, CACHE_MODE);
        TRY(resolve(below, folder));
    }
    struct statvfs mount;
    TRY(!strpbrk(folder, " :$") && statvfs(folder, &mount) == 0 && !(mount.f_flag & ST_NOEXEC));
    if (place.is_shared)
        snprintf(own, sizeof own, "ptop-%u", (unsigned)geteuid());
    snprintf(version, sizeof version, "libraries-%08x", hash);
    TRY(enter(folder, own) && enter(folder, version));
    for (const struct build_file *file = build_files; file->name; file++)
        TRY(!is_library(file) || put(folder, file));
    return true;
}

bool ptop_unpack_libraries(char folder[static PATH_MAX], struct ptop_error *err) {
    /* The shared places come last: once they are cleaned, anyone can take the name. Root's home is
     * closed to the other users that its programs turn into. */
    const struct place places[] = {
        {geteuid() == 0 ? "/var/cache" : NULL, NULL, false},
        {getenv("XDG_CACHE_HOME"), NULL, false},
        {getenv("HOME"), ".cache", false},
        {getenv("XDG_RUNTIME_DIR"), NULL, false},
        {getenv("TMPDIR"), NULL, true},
        {"/var/tmp", NULL, true},
        {"/tmp", NULL, true},
        {"/dev/shm", NULL, true},
    };
    uint32_t hash = 0;
    for (const struct build_file *file = build_files; file->name; file++)
        if (is_library(file))
            hash = 31 * hash + ptop_hash_bytes(file->bytes, file->size);
    for (size_t i = 0; i < PTOP_COUNT(places); i++)
        if (unpack_in(places[i], hash, folder))
            return true;
    return PTOP_FAIL(err, PTOP_E_WRITE,
                     "a writable folder that is not mounted noexec, and that no other user can "
                     "change",
                     "Set XDG_CACHE_HOME to such a folder, or record with --sampler perf.",
                     "found no safe place for the preload library in ~/.cache, /var/tmp, /tmp or "
                     "/dev/shm");
}
