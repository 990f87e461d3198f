#include "importers/symbols/roots.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/text.h"

#define DESCRIPTOR_PATH "/proc/thread-self/fd/%d"

/* From <linux/openat2.h>, which older systems lack. */
enum { OPENAT2 = 437, RESOLVE_WITHOUT_PROC_LINKS = 0x02, RESOLVE_WITHIN_ROOT = 0x10 };

struct identity {
    uint64_t device, inode, mounts;
};

struct ptop_root {
    uint32_t users;
    struct identity identity;
    int directory, tmp;
    int mounts; /* without it, the kernel takes the mounts apart when their last process ends */
    char *outer_path;
    char tmp_path[sizeof DESCRIPTOR_PATH + sizeof "2147483647"];
};

static bool identify(const char *directory, const char *mounts, struct identity *out) {
    struct stat top, namespace;
    TRY(stat(directory, &top) == 0 && stat(mounts, &namespace) == 0);
    *out = (struct identity){top.st_dev, top.st_ino, namespace.st_ino};
    return true;
}

static bool is_same(const struct identity *a, const struct identity *b) {
    return a->device == b->device && a->inode == b->inode && a->mounts == b->mounts;
}

static void close_root(struct ptop_root *root) {
    const int descriptors[] = {root->directory, root->mounts, root->tmp};
    for (size_t i = 0; i < PTOP_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(root->outer_path);
    *root = (struct ptop_root){.directory = -1, .tmp = -1, .mounts = -1};
}

static void read_link(const char *link, char out[PATH_MAX]) {
    const ssize_t len = readlink(link, out, PATH_MAX - 1);
    out[len > 0 ? len : 0] = '\0';
}

static bool find_unused(struct ptop_roots *roots, struct ptop_root **out, struct ptop_error *err) {
    for (uint32_t i = 0; i < roots->all.len; i++)
        if ((*out = roots->all.at[i])->users == 0)
            return true;
    TRY(PTOP_RESERVE(&roots->all, (size_t)roots->all.len + 1, err) && PTOP_NEW(*out, 1, err));
    **out = (struct ptop_root){.directory = -1, .tmp = -1, .mounts = -1};
    roots->all.at[roots->all.len++] = *out;
    return true;
}

bool ptop_roots_of_process(struct ptop_roots *roots, int32_t pid, struct ptop_root **out,
                           bool *is_known, struct ptop_error *err) {
    char directory[sizeof "/proc/2147483647/root" + 1], mounts[sizeof directory + 2];
    snprintf(directory, sizeof directory, "/proc/%" PRId32 "/root", pid);
    snprintf(mounts, sizeof mounts, "/proc/%" PRId32 "/ns/mnt", pid);
    struct identity own, other;
    *out = NULL;
    *is_known = identify(directory, mounts, &other) && identify("/", "/proc/self/ns/mnt", &own);
    if (!*is_known || is_same(&own, &other))
        return true;
    for (uint32_t i = 0; i < roots->all.len; i++) {
        if (roots->all.at[i]->users && is_same(&roots->all.at[i]->identity, &other)) {
            *out = ptop_root_share(roots->all.at[i]);
            return true;
        }
    }
    struct ptop_root *root;
    char outer_path[PATH_MAX];
    read_link(directory, outer_path);
    TRY(find_unused(roots, &root, err) &&
        (root->outer_path = ptop_text_copy(ptop_text_of(outer_path), err)));
    root->identity = other;
    root->mounts = open(mounts, O_RDONLY | O_CLOEXEC);
    root->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if ((*is_known = root->directory >= 0))
        *out = ptop_root_share(root);
    else
        close_root(root);
    return true;
}

void ptop_roots_free(struct ptop_roots *roots) {
    for (uint32_t i = 0; i < roots->all.len; i++) {
        close_root(roots->all.at[i]);
        free(roots->all.at[i]);
    }
    free(roots->all.at);
}

struct ptop_root *ptop_root_share(struct ptop_root *root) {
    if (root)
        root->users++;
    return root;
}

void ptop_root_release(struct ptop_root *root) {
    if (root && --root->users == 0)
        close_root(root);
}

/* Before Linux 5.6, an absolute link leads out of the root. Callers check what they have found. */
static int open_within(const struct ptop_root *root, const char *path) {
    if (root->directory < 0)
        return -1;
    const struct {
        uint64_t flags, mode, resolve;
    } how = {O_PATH | O_CLOEXEC, 0, RESOLVE_WITHIN_ROOT | RESOLVE_WITHOUT_PROC_LINKS};
    const int descriptor = (int)syscall(OPENAT2, root->directory, path, &how, sizeof how);
    return descriptor >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN)
               ? descriptor
               : openat(root->directory, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
}

static bool locate_here(const char *path, struct ptop_located *out) {
    TRY(strlen(path) < sizeof out->access && stat(path, &out->status) == 0);
    memcpy(out->access, path, strlen(path) + 1);
    /* A link in /proc may lead to a file that has no name here. */
    struct stat named;
    if (!realpath(path, out->name) || stat(out->name, &named) != 0 ||
        named.st_dev != out->status.st_dev || named.st_ino != out->status.st_ino)
        out->name[0] = '\0';
    return true;
}

bool ptop_root_locate(const struct ptop_root *root, const char *path, struct ptop_located *out) {
    out->descriptor = root ? open_within(root, path) : -1;
    if (!root)
        return locate_here(path, out);
    if (out->descriptor < 0 || fstat(out->descriptor, &out->status) != 0) {
        ptop_located_close(out);
        return false;
    }
    snprintf(out->access, sizeof out->access, DESCRIPTOR_PATH, out->descriptor);
    read_link(out->access, out->name);
    const char *inner = ptop_root_inner_path(root, out->name);
    memmove(out->name, inner, strlen(inner) + 1);
    return true;
}

void ptop_located_close(struct ptop_located *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

const char *ptop_root_inner_path(const struct ptop_root *root, const char *path) {
    const size_t len = root && root->outer_path ? strlen(root->outer_path) : 0;
    return len > 1 && strncmp(path, root->outer_path, len) == 0 && path[len] == '/' ? path + len
                                                                                    : path;
}

const char *ptop_root_tmp(struct ptop_root *root) {
    if (!root)
        return "/tmp";
    if (root->tmp < 0 && (root->tmp = open_within(root, "/tmp")) < 0)
        return NULL;
    snprintf(root->tmp_path, sizeof root->tmp_path, DESCRIPTOR_PATH, root->tmp);
    return root->tmp_path;
}
