#include "record/target/loader/loader.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#ifdef __GLIBC_MINOR__
enum { OLDEST_GLIBC = __GLIBC_MINOR__ };
#else
enum { OLDEST_GLIBC = INT_MAX };
#endif
#ifdef __aarch64__
enum { OWN_MACHINE = EM_AARCH64 };
#else
enum { OWN_MACHINE = EM_X86_64 };
#endif

enum {
    MOST_SCRIPTS = 5,
    MOST_SEGMENTS = 64,
    MOST_DYNAMIC_ENTRIES = 64,
    MOST_LOADER_BYTES = 4 << 20,
    HEAD_BYTES = 1024
};

/* libc's own open, read and close are cancellation points, and an exec is none. */
static int open_file(int directory, const char *path) {
    return (int)syscall(SYS_openat, directory, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

static size_t read_at(int file, void *out, size_t bytes, uint64_t offset) {
    const long got = syscall(SYS_pread64, file, out, bytes, offset);
    return got > 0 ? (size_t)got : 0;
}

static void close_file(int file) {
    if (file >= 0)
        syscall(SYS_close, file);
}

/* The start of a program's file, which usually holds all that is needed. */
struct head {
    int file;
    size_t size;
    char bytes[HEAD_BYTES];
};

static bool copy_out(const struct head *head, void *out, size_t bytes, uint64_t offset) {
    if (offset > head->size || bytes > head->size - offset)
        return read_at(head->file, out, bytes, offset) == bytes;
    memcpy(out, head->bytes + offset, bytes);
    return true;
}

bool ptop_names_library(const Elf64_Dyn *entries, size_t count) {
    for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++)
        if (entries[i].d_tag == DT_NEEDED)
            return true;
    return false;
}

static bool needs_library(const struct head *head, const Elf64_Phdr *dynamic) {
    Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES];
    const size_t got = read_at(head->file, entries, sizeof entries, dynamic->p_offset);
    return ptop_names_library(entries, got / sizeof *entries);
}

/* Without an obstacle, `loader` gets the path that the program names. */
static enum ptop_obstacle read_elf(const struct head *head, char loader[PATH_MAX]) {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (!copy_out(head, &header, sizeof header, 0) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != OWN_MACHINE)
        return PTOP_IS_FOR_OTHER_MACHINE;
    bool has_loader = false, has_library = false;
    for (unsigned i = 0; i < header.e_phnum; i++) {
        if (i == MOST_SEGMENTS ||
            !copy_out(head, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            return PTOP_IS_UNREADABLE;
        has_library |= segment.p_type == PT_DYNAMIC && needs_library(head, &segment);
        if (segment.p_type != PT_INTERP)
            continue;
        if (segment.p_filesz >= PATH_MAX ||
            !copy_out(head, loader, segment.p_filesz, segment.p_offset))
            return PTOP_IS_UNREADABLE;
        loader[segment.p_filesz] = '\0';
        has_loader = true;
    }
    return has_loader && has_library ? PTOP_NO_OBSTACLE : PTOP_IS_STATIC;
}

/* The N of glibc 2.N, from what the loader prints for --version since 2.33; else 0. */
static int glibc_version(int file) {
    static const char mark[] = " release version 2.";
    enum { MOST_DIGITS = 3, OVERLAP = sizeof mark + MOST_DIGITS };
    char block[2048];
    size_t got = sizeof block;
    for (uint64_t at = 0; got == sizeof block && at < MOST_LOADER_BYTES; at += got - OVERLAP) {
        got = read_at(file, block, sizeof block, at);
        const char *digit =
            memmem(block, got > MOST_DIGITS ? got - MOST_DIGITS : 0, mark, sizeof mark - 1);
        if (!digit)
            continue;
        digit += sizeof mark - 1;
        int version = 0;
        for (int i = 0; i < MOST_DIGITS && digit[i] >= '0' && digit[i] <= '9'; i++)
            version = 10 * version + digit[i] - '0';
        return version;
    }
    return 0;
}

static enum ptop_obstacle check_loader(int directory, const char *path,
                                       struct ptop_file_identity usable) {
    struct stat status;
    if (fstatat(directory, path, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return PTOP_IS_MISSING;
    if (status.st_dev == usable.device && status.st_ino == usable.inode)
        return PTOP_NO_OBSTACLE;
    const int file = open_file(directory, path);
    const int version = glibc_version(file);
    close_file(file);
    return version >= OLDEST_GLIBC ? PTOP_NO_OBSTACLE : PTOP_HAS_OTHER_LIBC;
}

static bool is_privileged(int file, const struct stat *status) {
    return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
           (fgetxattr(file, "security.capability", NULL, 0) > 0 && getuid() != 0);
}

/* Without "#!", the shell runs the file. */
static void find_interpreter(const struct head *head, char out[PATH_MAX]) {
    if (head->size < 2 || memcmp(head->bytes, "#!", 2) != 0) {
        memcpy(out, "/bin/sh", sizeof "/bin/sh");
        return;
    }
    size_t at = 2;
    while (at < head->size && (head->bytes[at] == ' ' || head->bytes[at] == '\t'))
        at++;
    while (at < head->size && !strchr(" \t\n", head->bytes[at]))
        *out++ = head->bytes[at++];
    *out = '\0';
}

/* A loader that is run by itself, as by ldd, looks like a static program. */
static bool is_named_as_loader(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return strncmp(name, "ld-", 3) == 0 || strcmp(name, "ld.so") == 0;
}

/* `next` may be the program's own path. For a script it gets the interpreter's. */
static enum ptop_obstacle check_file(struct ptop_program program, struct ptop_file_identity usable,
                                     char next[PATH_MAX], bool *is_script) {
    struct stat status;
    *is_script = false;
    if (fstatat(program.directory, program.path, &status, AT_EMPTY_PATH) != 0 ||
        !S_ISREG(status.st_mode))
        return PTOP_IS_MISSING;
    const bool is_opened = *program.path != '\0';
    struct head head;
    head.file = is_opened ? open_file(program.directory, program.path) : program.directory;
    const long got = syscall(SYS_pread64, head.file, head.bytes, sizeof head.bytes, 0);
    head.size = got > 0 ? (size_t)got : 0;
    *is_script = got >= 0 && (head.size < SELFMAG || memcmp(head.bytes, ELFMAG, SELFMAG) != 0);
    enum ptop_obstacle obstacle = PTOP_NO_OBSTACLE;
    if (*is_script)
        find_interpreter(&head, next);
    else
        obstacle = is_privileged(head.file, &status) ? PTOP_IS_PRIVILEGED
                   : got < 0                         ? PTOP_IS_UNREADABLE
                                                     : read_elf(&head, next);
    if (is_opened)
        close_file(head.file);
    if (obstacle == PTOP_IS_STATIC && is_named_as_loader(program.path))
        return check_loader(program.directory, program.path, usable);
    return obstacle || *is_script ? obstacle : check_loader(AT_FDCWD, next, usable);
}

static bool search(const char *name, const char *directories, char out[PATH_MAX]) {
    const size_t name_length = strlen(name);
    for (size_t length;; directories += length + 1) {
        length = strcspn(directories, ":");
        if (length + 1 + name_length < PATH_MAX) {
            struct stat status;
            memcpy(out, directories, length);
            out[length] = '/';
            memcpy(out + length + (length != 0), name, name_length + 1);
            if (stat(out, &status) == 0 && S_ISREG(status.st_mode) && access(out, X_OK) == 0)
                return true;
        }
        if (!directories[length])
            return false;
    }
}

enum ptop_obstacle ptop_find_obstacle(struct ptop_program program,
                                      struct ptop_file_identity usable_loader) {
    char path[PATH_MAX];
    if (program.search_path && !strchr(program.path, '/')) {
        if (!search(program.path, program.search_path, path))
            return PTOP_IS_MISSING;
        program.path = path;
    }
    for (int scripts = 0; scripts <= MOST_SCRIPTS; scripts++) {
        bool is_script;
        const enum ptop_obstacle obstacle = check_file(program, usable_loader, path, &is_script);
        if (!is_script)
            return obstacle;
        program = (struct ptop_program){AT_FDCWD, .path = path};
    }
    return PTOP_IS_UNREADABLE;
}

struct ptop_file_identity ptop_own_loader(void) {
    struct head head = {.file = open_file(AT_FDCWD, "/proc/self/exe")};
    char path[PATH_MAX];
    struct stat status;
    const bool is_found = read_elf(&head, path) == PTOP_NO_OBSTACLE && stat(path, &status) == 0;
    close_file(head.file);
    return is_found ? (struct ptop_file_identity){status.st_dev, status.st_ino}
                    : (struct ptop_file_identity){0};
}
