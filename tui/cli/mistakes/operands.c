#include "tui/cli/mistakes/operands.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/text.h"

#define DIGITS "0123456789"
#define HOST_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "._-"

static bool ends_in(const char *word, const char *suffix) {
    return ptop_text_strip_suffix(&(struct ptop_text){word, strlen(word)}, suffix);
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool operand_exists(const char *word) {
    return access(word, F_OK) == 0;
}

bool operand_is_pid(const char *word) {
    return *word && !word[strspn(word, DIGITS ",")] && !operand_exists(word);
}

bool operand_is_executable(const char *word) {
    TRY(is_file(word) && access(word, X_OK) == 0);
    char start[4] = "";
    const int file = open(word, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    TRY(file >= 0);
    const bool is_read = read(file, start, sizeof start) == sizeof start;
    close(file);
    return is_read && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0);
}

bool operand_is_on_path(const char *word) {
    const char *folders = getenv("PATH");
    TRY(folders && *word && !strchr(word, '/'));
    struct ptop_text rest = ptop_text_of(folders), folder;
    char path[PATH_MAX];
    while (ptop_text_split(&rest, ':', &folder))
        if (snprintf(path, sizeof path, "%.*s/%s", (int)folder.len, folder.at, word) < PATH_MAX &&
            is_file(path) && access(path, X_OK) == 0)
            return true;
    return false;
}

const char *const *operand_interpreter(const char *word) {
    static const struct {
        const char *extension, *words[3];
    } scripts[] = {{".py", {"python3"}}, {".js", {"node"}},         {".mjs", {"node"}},
                   {".sh", {"bash"}},    {".rb", {"ruby"}},         {".pl", {"perl"}},
                   {".lua", {"lua"}},    {".jar", {"java", "-jar"}}};
    for (size_t i = 0; i < PTOP_COUNT(scripts); i++)
        if (ends_in(word, scripts[i].extension) && is_file(word))
            return scripts[i].words;
    return NULL;
}

bool operand_is_named_like_capture(const char *word) {
    return ends_in(word, ".ptop") || ends_in(word, "perf.data") || ends_in(word, ".pprof") ||
           ends_in(word, ".prof") || ends_in(word, ".pb.gz");
}

static bool is_later(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

bool operand_newest_capture(const char *folder, char out[static PATH_MAX]) {
    DIR *listing = opendir(folder);
    TRY(listing);
    struct timespec newest = {0};
    bool is_found = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        struct stat status;
        if (!operand_is_named_like_capture(name) || fstatat(dirfd(listing), name, &status, 0) ||
            !S_ISREG(status.st_mode) || (is_found && !is_later(status.st_mtim, newest)))
            continue;
        newest = status.st_mtim;
        const bool is_bare = strcmp(folder, ".") == 0 && name[0] != '-';
        is_found = snprintf(out, PATH_MAX, "%s%s%s", is_bare ? "" : folder,
                            is_bare || ends_in(folder, "/") ? "" : "/", name) < PATH_MAX;
    }
    closedir(listing);
    return is_found;
}

/* localhost:6060/debug, :6060/debug, or example.com/app.json. */
static bool correct_web_address(const char *word, char out[static PATH_MAX]) {
    const size_t length = strspn(word, HOST_BYTES);
    const char *rest = word + length;
    const size_t port_digits = *rest == ':' ? strspn(rest + 1, DIGITS) : 0;
    const bool has_port = port_digits && strchr("/?", rest[1 + port_digits]);
    const bool is_local = ptop_text_is((struct ptop_text){word, length}, "localhost") ||
                          strspn(word, DIGITS ".") == length;
    const bool has_dot = word[0] != '.' && memchr(word, '.', length);
    TRY(snprintf(out, PATH_MAX, "%.*s", (int)length, word) < PATH_MAX);
    TRY(has_port ||
        (*rest == '/' && !operand_exists(out) && (has_dot || (is_local && *word == 'l'))));
    const bool is_secure = has_port ? port_digits == 3 && !strncmp(rest, ":443", 4) : !is_local;
    return snprintf(out, PATH_MAX, "%s://%s%s", is_secure ? "https" : "http",
                    length ? "" : "localhost", word) < PATH_MAX;
}

/* HOST:PATH, as scp takes it. */
static bool correct_ssh_address(const char *word, char out[static PATH_MAX]) {
    const size_t length = strspn(word, HOST_BYTES "@");
    TRY(length && word[length] == ':' && word[length + 1] && !strchr(word, '%'));
    const char *path = word + length + 1;
    const char *start = path[0] == '/' ? "" : strncmp(path, "~/", 2) == 0 ? "/" : "/~/";
    return snprintf(out, PATH_MAX, "ssh://%.*s%s%s", (int)length, word, start, path) < PATH_MAX;
}

const char *operand_correct_input(const char *word, char out[static PATH_MAX]) {
    if (operand_exists(word))
        return operand_newest_capture(word, out)
                   ? "Name a capture in the folder. This is the newest."
                   : NULL;
    if (strstr(word, "://") || !strncmp(word, "http:", 5) || !strncmp(word, "https:", 6))
        return NULL;
    if (snprintf(out, PATH_MAX, "%s.ptop", word) < PATH_MAX && is_file(out))
        return "Give the whole name of the capture.";
    if (correct_web_address(word, out))
        return "No file has this name. A web address must start with http:// or https://.";
    return correct_ssh_address(word, out)
               ? "No file has this name. A file on another machine is written ssh://HOST/PATH."
               : NULL;
}
