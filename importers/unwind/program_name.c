#include "importers/unwind/program_name.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/path.h"
#include "core/base/text.h"

struct program {
    const struct ptop_root *root;
    char working_directory[sizeof "/proc/2147483647/cwd" + 1];
    char path[PATH_MAX];
    struct stat status;
};

static bool is_in(const struct program *program, const struct ptop_root *root,
                  struct ptop_text folder, const char *name) {
    char path[PATH_MAX];
    struct ptop_located file;
    TRY(snprintf(path, sizeof path, "%.*s/%s", (int)folder.len, folder.at, name) < PATH_MAX &&
        ptop_root_locate(root, path, &file));
    ptop_located_close(&file);
    return file.status.st_dev == program->status.st_dev &&
           file.status.st_ino == program->status.st_ino;
}

/* A program may call itself anything, so a command counts only if it leads to the file. */
static bool leads_to(const struct program *program, const char *command) {
    const struct ptop_root *root = program->root;
    const char *path = ptop_root_inner_path(root, program->path), *search_path = getenv("PATH");
    if (is_in(program, root, (struct ptop_text){path, (size_t)ptop_folder_length(path)},
              ptop_base_name(command)))
        return true;
    if (command[0] == '/')
        return is_in(program, root, ptop_text_of(""), command);
    if (strchr(command, '/'))
        return is_in(program, NULL, ptop_text_of(program->working_directory), command);
    for (struct ptop_text rest = ptop_text_of(search_path ? search_path : ""), folder;
         ptop_text_split(&rest, ':', &folder);)
        if (is_in(program, root, folder, command))
            return true;
    return false;
}

static bool read_command(int32_t pid, char out[PATH_MAX]) {
    snprintf(out, PATH_MAX, "/proc/%" PRId32 "/cmdline", pid);
    const int descriptor = open(out, O_RDONLY | O_CLOEXEC);
    TRY(descriptor >= 0);
    const ssize_t len = read(descriptor, out, PATH_MAX - 1);
    close(descriptor);
    out[len > 0 ? len : 0] = '\0';
    return out[0] != '\0';
}

void ptop_program_name_read(int32_t pid, const struct ptop_root *root,
                            struct ptop_program_name *out) {
    struct program program = {.root = root};
    char exe[sizeof program.working_directory], command[PATH_MAX];
    snprintf(exe, sizeof exe, "/proc/%" PRId32 "/exe", pid);
    snprintf(program.working_directory, sizeof program.working_directory, "/proc/%" PRId32 "/cwd",
             pid);
    out->file[0] = out->link[0] = '\0';
    if (readlink(exe, program.path, sizeof program.path - 1) <= 0 || !read_command(pid, command) ||
        strcmp(ptop_base_name(command), ptop_base_name(program.path)) == 0 ||
        stat(exe, &program.status) != 0)
        return;
    if (!leads_to(&program, command)) {
        /* A server may put its state after its name, as in "redis-server *:6379". */
        command[strcspn(command, " :")] = '\0';
        if (!leads_to(&program, command))
            return;
    }
    snprintf(out->file, sizeof out->file, "%.*s", NAME_MAX, ptop_base_name(program.path));
    snprintf(out->link, sizeof out->link, "%.*s", NAME_MAX, ptop_base_name(command));
}
