#include "record/launch/remote/login.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "core/base/array.h"
#include "record/launch/remote/portable_file.h"

/* The command is the same for every run. The login shell may be csh or fish, so it is one line
 * without a quote, a backslash or a "!". ptop sends nothing until it has an answer, so no tool can
 * read more than is meant for it.
 *
 * The shell enters the folder before it checks the owner and the mode, and then uses only relative
 * names. So another user gains nothing by renaming a folder above it. A copy is checked before each
 * use, and gets its name only when it is whole. The three that were used last are kept. */
static const char remote_command[] =
    "exec sh -c '"
    "refuse() { echo " PTOP_SSH_ANSWER "$1 \"$(printf %.160s \"$folder\")\"; exit; }; "
    "intact() { test \"$(cksum <$1)\" = \"$checksum $bytes\"; }; "
    "echo " PTOP_SSH_ANSWER "$(uname -s) $(uname -m); "
    "read copy checksum bytes && IFS= read -r folder || exit; "
    "folder=${folder:-${XDG_CACHE_HOME:-$HOME/.cache}}/ptop-portable-$(id -u); "
    "case $folder in /*) ;; *) folder=$PWD/$folder;; esac; "
    "(umask 077; mkdir -p \"$folder\") || refuse unwritable; "
    "test -L \"$folder\" && refuse shared; "
    "set -- \"$PWD\"; cd \"$folder\" && test -O . || refuse shared; "
    "case $(ls -ld .) in dr?x--[-S]---*) ;; *) refuse shared;; esac; "
    "if test -x $copy && intact $copy; then touch -c $copy 2>/dev/null; else "
    "part=$(mktemp part-XXXXXX) || refuse unwritable; "
    "trap \"rm -f $part\" EXIT; trap exit HUP INT PIPE TERM; "
    "chmod 700 $part; test -x $part || refuse noexec; "
    "echo " PTOP_SSH_ANSWER "absent; "
    "$(command -v timeout >/dev/null && echo timeout 900) head -c $bytes >$part || "
    "refuse unwritable; "
    "intact $part || refuse damaged; mv -f $part $copy || refuse unwritable; "
    "rm -f $(ls -t ptop-* | grep -vx $copy | tail -n +3); "
    "find . -name \"part-*\" -mmin +60 -exec rm -f {} + 2>/dev/null; fi; "
    "./$copy --version </dev/null >/dev/null || refuse unfit; "
    "exec ./$copy " PTOP_AGENT_OPTION " \"$1\""
    "'";

#define OTHER_FOLDER "Set PTOP_HOST_DIR to another directory on the host, such as /var/tmp."
static const char private_folder[] = "a private directory on the host, from which ptop can run";

static const struct refusal {
    const char *word, *cause, *expected, *hint;
} refusals[] = {
    {"unwritable ", "cannot copy ptop to", private_folder, OTHER_FOLDER},
    {"noexec ", "programs may not run (noexec) in", private_folder, OTHER_FOLDER},
    {"shared ", "other users could replace ptop in", private_folder,
     "Remove that directory, or set PTOP_HOST_DIR to another directory on the host."},
    {"damaged ", "ptop did not arrive whole in", "a copy that has the right checksum",
     "Check that the host has cksum and free space, and run the command again."},
    {"unfit ", "the copy of ptop does not run in", "a host with glibc 2.28 or later",
     "Build ptop on a system like the host, and set PTOP_PORTABLE to that program."},
};

static bool fail_by_answer(struct ptop_ssh_session *session, const char *answer, const char *file,
                           struct ptop_error *err) {
    ptop_ssh_session_ends_well(session);
    for (size_t i = 0; i < PTOP_COUNT(refusals); i++) {
        const struct refusal *refusal = &refusals[i];
        struct ptop_text folder = ptop_text_of(answer);
        if (ptop_text_strip_prefix(&folder, refusal->word))
            return PTOP_FAIL(err, PTOP_E_READ, refusal->expected, refusal->hint,
                             "%s %s on the host%s%s", refusal->cause, folder.at,
                             *session->said ? ": " : "", session->said);
    }
    return PTOP_FAIL(err, PTOP_E_READ, "a portable ptop of the same version as this ptop",
                     "Build it again with make portable, and install it again.",
                     "%.300s cannot work with this version of ptop%s%s", file,
                     *session->said ? ": " : "", session->said);
}

static bool offer(struct ptop_ssh_session *session, const struct ptop_portable_file *file,
                  const char *folder, struct ptop_error *err) {
    struct ptop_buffer request = {0};
    const bool ok = ptop_buffer_printf(&request, err, "ptop-%016" PRIx64 " %" PRIu32 " %zu\n%s\n",
                                       file->hash, file->cksum, file->bytes.len, folder) &&
                    ptop_ssh_session_send(session, ptop_buffer_text(&request), err);
    ptop_buffer_free(&request);
    return ok;
}

enum { SSH_FAILED = 255 };

/* A ptop that is too old to be an agent ends without an answer, and with a status of its own. */
static bool await_answer(struct ptop_ssh_session *session, struct ptop_ssh_answer *out,
                         struct ptop_error *err) {
    out->text[0] = '\0';
    return ptop_ssh_session_await(session, out, err) ||
           (err->code != PTOP_E_CANCELLED && WIFEXITED(session->ssh.wait_status) &&
            WEXITSTATUS(session->ssh.wait_status) != SSH_FAILED);
}

static bool start_agent(const struct ptop_login_options *options, struct ptop_ssh_session *session,
                        const struct ptop_portable_file *file, const char *folder,
                        struct ptop_error *err) {
    struct ptop_ssh_answer answer;
    TRY(offer(session, file, folder, err) && await_answer(session, &answer, err));
    if (strcmp(answer.text, "absent") == 0) {
        options->on_copy(options->host, file->bytes.len);
        TRY(ptop_ssh_session_send(session, file->bytes, err) &&
            await_answer(session, &answer, err));
    }
    return strcmp(answer.text, "ready " PTOP_RELAY_VERSION) == 0 ||
           fail_by_answer(session, answer.text, file->path, err);
}

static bool log_in(const struct ptop_login_options *options, struct ptop_ssh_session *out,
                   struct ptop_ssh_answer *system, struct ptop_error *err) {
    struct ptop_ssh_address address;
    bool ok = ptop_ssh_host_parse(options->host, &address, err) &&
              ptop_ssh_session_start(out, &address, remote_command, err);
    ptop_ssh_address_free(&address);
    out->progress = options->progress;
    ok = ok && ptop_ssh_session_await(out, system, err);
    if (ok)
        ptop_ssh_session_go_quiet(out);
    return ok;
}

bool ptop_login_to_agent(const struct ptop_login_options *options, struct ptop_ssh_session *out,
                         struct ptop_error *err) {
    const char *chosen = getenv("PTOP_HOST_DIR"), *folder = chosen ? chosen : "";
    *out = (struct ptop_ssh_session){.ssh = {.input = -1, .output = -1, .messages = -1}};
    if (strchr(folder, '\n'))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a path on one line", OTHER_FOLDER,
                         "PTOP_HOST_DIR contains a line break");
    struct ptop_ssh_answer system;
    TRY(log_in(options, out, &system, err));
    struct ptop_text machine = ptop_text_of(system.text);
    if (!ptop_text_strip_prefix(&machine, "Linux "))
        return PTOP_FAIL(err, PTOP_E_READ, "a host that runs Linux",
                         "Record there with another profiler, and open its file with ptop "
                         "ssh://HOST/PATH.",
                         "the host is '%s', on which ptop cannot record", system.text);
    struct ptop_portable_file file;
    const bool ok = ptop_portable_file_open(machine.at, &file, err) &&
                    start_agent(options, out, &file, folder, err);
    ptop_portable_file_close(&file);
    return ok;
}

bool ptop_login_timeout(uint32_t *seconds, struct ptop_error *err) {
    const char *value = getenv("PTOP_HOST_TIMEOUT");
    uint64_t number = PTOP_RELAY_USUAL_TIMEOUT_S;
    if (value && *value &&
        (!ptop_text_to_u64(ptop_text_of(value), &number) || number == 0 || number > UINT32_MAX))
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "a whole number of seconds, above 0",
                         "Write it as in PTOP_HOST_TIMEOUT=120.",
                         "PTOP_HOST_TIMEOUT cannot be '%s'", value);
    *seconds = (uint32_t)number;
    return true;
}
