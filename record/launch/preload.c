#include "record/launch/preload.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/build.h"
#include "core/base/hash.h"
#include "core/base/path.h"
#include "record/collector/system.h"
#include "record/launch/unpack.h"
#include "record/target/protocol.h"

#ifndef PTOP_LIBDIR
#define PTOP_LIBDIR "/usr/local/lib"
#endif

static bool is_in(const char *directory, const char *below, const char *name, char path[PATH_MAX]) {
    char guess[PATH_MAX];
    return snprintf(guess, sizeof guess, "%s%s/%s", directory, below, name) < PATH_MAX &&
           realpath(guess, path) && access(path, R_OK) == 0;
}

static bool locate(const char *name, char path[PATH_MAX], struct ptop_error *err) {
    char home[PATH_MAX];
    /* Never from beside the portable file, which may lie in /tmp among other users' files. */
    if (build_is_portable())
        return ptop_unpack_libraries(home, err) &&
               (is_in(home, "", name, path) ||
                PTOP_FAIL(err, PTOP_E_READ, "a ptop with all its libraries",
                          "Run make portable again.", "cannot find %s in %s", name, home));
    if (realpath("/proc/self/exe", home)) {
        *strrchr(home, '/') = '\0';
        if (is_in(home, "", name, path) || is_in(home, "/../lib", name, path))
            return true;
    }
    return is_in(PTOP_LIBDIR, "", name, path) ||
           PTOP_FAIL(err, PTOP_E_READ, "the library beside ptop, in ../lib, or in " PTOP_LIBDIR,
                     "Run make, or make install, again.", "cannot find %s", name);
}

static bool is_own_directory(const char *path) {
    struct stat status;
    return (mkdir(path, 0755) == 0 || errno == EEXIST) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* The link stays, because a process that outlives the recording still has it in LD_PRELOAD. */
static bool take_alias(const char *name, char path[PATH_MAX], struct ptop_error *err) {
    char directory[32], link[96], target[PATH_MAX];
    snprintf(directory, sizeof directory, "/tmp/ptop-%u", (unsigned)geteuid());
    snprintf(link, sizeof link, "%s/%08x-%s", directory, ptop_hash_bytes(path, strlen(path)), name);
    if (!is_own_directory(directory) || (symlink(path, link) != 0 && errno != EEXIST) ||
        !realpath(link, target) || strcmp(target, path) != 0)
        return PTOP_FAIL(err, PTOP_E_READ, "a path without a space, a colon or a dollar sign",
                         "Install ptop under such a path.",
                         "LD_PRELOAD cannot hold %s, and no link to it can be made in %s", path,
                         directory);
    memcpy(path, link, sizeof link);
    return true;
}

static bool append(struct ptop_buffer *list, const char *name, bool is_optional,
                   struct ptop_error *err) {
    char path[PATH_MAX];
    if (!locate(name, path, err))
        return is_optional;
    TRY(!strpbrk(path, " :$") || take_alias(name, path, err));
    return ptop_buffer_printf(list, err, "%s%s", list->len ? ":" : "", path);
}

bool ptop_preload_list(const struct ptop_record_options *options, struct ptop_buffer *out,
                       struct ptop_error *err) {
    if (!ptop_uses_preload(options))
        return true;
    TRY(append(out, "libptop-preload.so", false, err));
    TRY(!options->wants_allocations || append(out, "libptop-allocations.so", false, err));
    TRY(!options->wants_locks || append(out, "libptop-locks.so", false, err));
    return options->ignores_swaps || append(out, "libptop-gl.so", true, err);
}

static bool add_variable(struct ptop_environment *environment, struct ptop_buffer *variable,
                         bool is_whole, struct ptop_error *err) {
    if (is_whole && PTOP_PUSH(&environment->variables, err, variable->at))
        return true;
    ptop_buffer_free(variable);
    return false;
}

struct addition {
    const char *name, *value;
    bool is_list; /* what the user has set follows, after a colon */
};

static bool is_replaced(const char *variable, const struct addition *additions, size_t count) {
    const struct ptop_text name = {variable, strcspn(variable, "=")};
    for (size_t i = 0; i < count; i++)
        if (ptop_text_is(name, additions[i].name))
            return true;
    return false;
}

bool ptop_preload_environment(const char *preloads, const char *address,
                              struct ptop_environment *out, struct ptop_error *err) {
    const struct addition additions[] = {
        {PTOP_COLLECTOR_VARIABLE, address, false},
        {"LD_PRELOAD", preloads, true},
        /* AddressSanitizer would refuse to start behind a preloaded library. */
        {"ASAN_OPTIONS", "verify_asan_link_order=0", true},
    };
    const size_t count = preloads ? PTOP_COUNT(additions) : 1;
    *out = (struct ptop_environment){0};
    for (char **inherited = environ; *inherited; inherited++) {
        struct ptop_buffer copy = {0};
        if (!is_replaced(*inherited, additions, count))
            TRY(add_variable(out, &copy, ptop_buffer_printf(&copy, err, "%s", *inherited), err));
    }
    for (size_t i = 0; i < count; i++) {
        const char *own = additions[i].is_list ? getenv(additions[i].name) : NULL;
        struct ptop_buffer variable = {0};
        const bool is_whole =
            ptop_buffer_printf(&variable, err, "%s=%s", additions[i].name, additions[i].value) &&
            (!own || !*own || ptop_buffer_printf(&variable, err, ":%s", own));
        TRY(add_variable(out, &variable, is_whole, err));
    }
    return PTOP_PUSH(&out->variables, err, NULL);
}

void ptop_environment_free(struct ptop_environment *environment) {
    for (uint32_t i = 0; i < environment->variables.len; i++)
        free(environment->variables.at[i]);
    free(environment->variables.at);
}

/* The preload exists for glibc only. With another C library, ptop's own loader cannot take it. */
static struct ptop_file_identity usable_loader(void) {
#ifdef __GLIBC__
    return ptop_own_loader();
#else
    return (struct ptop_file_identity){0};
#endif
}

enum ptop_obstacle ptop_preload_obstacle(const char *program) {
    const char *directories = getenv("PATH");
    return ptop_find_obstacle(
        (struct ptop_program){AT_FDCWD, program, directories ? directories : PTOP_DEFAULT_PATH},
        usable_loader());
}

const char *ptop_obstacle_text(enum ptop_obstacle obstacle) {
    static const char *const texts[] = {
        [PTOP_IS_UNREADABLE] = "cannot be read",
        [PTOP_IS_PRIVILEGED] = "is setuid, setgid or has file capabilities",
        [PTOP_IS_FOR_OTHER_MACHINE] = "is 32-bit or for another processor",
        [PTOP_IS_STATIC] = "is linked statically",
        [PTOP_HAS_OTHER_LIBC] = "has another C library, or an older glibc",
    };
    return texts[obstacle];
}

static bool starts_as_script(const char *path) {
    char start[2];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    const bool is = file >= 0 && pread(file, start, sizeof start, 0) == sizeof start &&
                    memcmp(start, "#!", sizeof start) == 0;
    ptop_close(&file);
    return is;
}

static bool is_script(const char *program) {
    if (strchr(program, '/'))
        return starts_as_script(program);
    const char *directories = getenv("PATH");
    struct ptop_text rest = ptop_text_of(directories ? directories : PTOP_DEFAULT_PATH), directory;
    char path[PATH_MAX];
    while (ptop_text_split(&rest, ':', &directory))
        if (snprintf(path, sizeof path, "%.*s%s%s", (int)directory.len, directory.at,
                     directory.len ? "/" : "", program) < PATH_MAX &&
            access(path, X_OK) == 0)
            return starts_as_script(path);
    return false;
}

bool ptop_preload_runtimes(const struct ptop_record_options *options, char *const *words,
                           struct ptop_buffer *out, struct ptop_error *err) {
    static const char *const names[] = {"node", "nodejs", "npm", "npx", "java", "sh", "bash"};
    if (ptop_uses_preload(options) || options->leaves_runtimes_alone)
        return true;
    bool is_wanted = is_script(words[0]);
    for (char *const *word = words; *word; word++)
        for (size_t i = 0; i < PTOP_COUNT(names); i++)
            is_wanted |= strcmp(ptop_base_name(*word), names[i]) == 0;
    return !is_wanted || ptop_preload_obstacle(words[0]) != PTOP_NO_OBSTACLE ||
           append(out, "libptop-runtimes.so", true, err);
}
