#include "tui/viewer/write_line.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tui/commands/output/writing.h"
#include "tui/remote/received_files.h"

_Static_assert(WRITE_LINE_ROWS == PTOP_EXPORT_FORMAT_COUNT - PTOP_EXPORT_NATIVE, "a row a format");

/* No shell has seen the line. */
static bool spell_path(struct ptop_text line, struct ptop_buffer *out, struct ptop_error *err) {
    const char *home = getenv("HOME");
    line = ptop_text_trim(line);
    TRY(!home || !ptop_text_strip_prefix(&line, "~/") || ptop_buffer_printf(out, err, "%s/", home));
    return ptop_buffer_append(out, line, err);
}

/* A pipe would wait for a reader, with the screen frozen. */
static bool check(const struct ptop_export_options *options, bool *was_refused,
                  struct ptop_error *err) {
    struct stat status;
    if (!ptop_export_format_of(options))
        return REFUSE(err, "end the name in " PTOP_EXPORT_EXTENSIONS);
    if (stat(options->path, &status) == 0 && !S_ISREG(status.st_mode))
        return REFUSE(err, "%.300s is not a file", options->path);
    if (ptop_export_check(options, was_refused, err))
        return true;
    return *was_refused &&
           REFUSE(err, "%.300s already exists: press Enter again to replace it", options->path);
}

static bool tell(struct workspace *workspace, const struct writing *writing, const char *path,
                 struct ptop_error *err) {
    const struct ptop_export_report *report = &writing->report;
    struct ptop_buffer text = {0};
    bool ok =
        writing_spell_outcome(writing, path, &text, err) &&
        (!workspace->pairing || ptop_buffer_printf(&text, err, ", of %s", writing->title.at)) &&
        (!report->omitted.len || ptop_buffer_append(&text, ptop_text_of("; "), err)) &&
        writing_spell_omissions(writing, &text, err);
    for (uint32_t i = 0; ok && i < report->notes.len; i++)
        ok = ptop_buffer_printf(&text, err, "; %s", report->notes.at[i]);
    if (ok)
        workspace_say(workspace, TONE_PLAIN, "%s", text.at);
    ptop_buffer_free(&text);
    return ok;
}

/* On a host the file is written to a temporary folder, and sent to the user's machine. */
static bool write_to_client(struct workspace *workspace, const char *name, struct ptop_error *err) {
    const char *chosen = getenv("TMPDIR"), *base = chosen && *chosen ? chosen : "/tmp";
    char folder[PATH_MAX], path[2 * PATH_MAX];
    TRY(received_name_check(name, err));
    snprintf(folder, sizeof folder, "%s/ptop-XXXXXX", base);
    TRY(mkdtemp(folder) ||
        REFUSE(err, "cannot create a file in %.300s: %s", base, strerror(errno)));
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const struct ptop_export_options options = {.path = path};
    struct writing writing = {0};
    struct served_reply reply;
    bool ok = writing_add(&writing, &options, workspace_side(workspace)->capture,
                          workspace_side_query(workspace), true, err) &&
              writing_finish(&writing, options, err);
    const int file = ok ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    unlink(path);
    rmdir(folder);
    snprintf(path, sizeof path, "%s on your machine", name);
    ok = ok && served_send_file(file, FILE_NAMED_BY_USER, name, &reply, err) &&
         tell(workspace, &writing, path, err);
    if (file >= 0)
        close(file);
    writing_free(&writing);
    return ok;
}

bool write_line_run(struct workspace *workspace, struct ptop_text line, bool *was_refused,
                    struct ptop_error *err) {
    struct ptop_buffer path = {0};
    struct writing writing = {0};
    bool ok = spell_path(line, &path, err);
    const struct ptop_export_options options = {.path = path.at, .replaces = *was_refused};
    *was_refused = false;
    if (ok && path.len && served())
        ok = write_to_client(workspace, path.at, err);
    else if (ok && path.len)
        ok = check(&options, was_refused, err) &&
             writing_add(&writing, &options, workspace_side(workspace)->capture,
                         workspace_side_query(workspace), true, err) &&
             writing_finish(&writing, options, err) && tell(workspace, &writing, path.at, err);
    writing_free(&writing);
    ptop_buffer_free(&path);
    return ok;
}

void write_line_draw_formats(struct ptop_text line, struct canvas area) {
    enum { EXTENSION_COLUMNS = 17 };
    const enum ptop_export_format chosen =
        ptop_export_format_of(&(struct ptop_export_options){.path = line.at});
    for (int row = 0; row < WRITE_LINE_ROWS; row++) {
        const enum ptop_export_format format = (enum ptop_export_format)(PTOP_EXPORT_NATIVE + row);
        const struct ptop_export_info *info = ptop_export_info(format);
        struct pen pen = canvas_pen(area, 1 + row);
        struct pen extension = pen_take(&pen, EXTENSION_COLUMNS);
        pen_format(&extension, ROLE_ACCENT, " %s %s", format == chosen ? ">" : " ",
                   info->extensions[0]);
        pen_put(&pen, format == chosen ? ROLE_PLAIN : ROLE_QUIET, info->title);
    }
}
