#include "tui/cli/failure.h"

#include <inttypes.h>
#include <limits.h>

#include "importers/io/http/url.h"
#include "tui/commands/output/json.h"
#include "tui/commands/output/page.h"

struct input_name {
    char text[PATH_MAX];
};

/* A URL's login, query and fragment may hold secrets, and errors end up in logs. */
static struct input_name name_input(const char *location) {
    struct input_name name;
    struct ptop_url url;
    if (ptop_url_parse(location, &url))
        snprintf(name.text, sizeof name.text, PTOP_URL_FORMAT, PTOP_URL_ARG(url));
    else
        snprintf(name.text, sizeof name.text, "%s", location);
    return name;
}

static void print_json(FILE *out, const struct failure *failure) {
    const struct ptop_error *error = &failure->error;
    struct emitter json = {.out = out};
    emit_object(&json, NULL);
    emit_object(&json, "error");
    emit_string(&json, "code", ptop_code_name(error->code));
    emit_string(&json, "expected", error->expected);
    emit_string(&json, "hint", error->hint);
    emit_object(&json, "detail");
    emit_string(&json, "message", error->message);
    if (failure->location)
        emit_string(&json, "source", name_input(failure->location).text);
    emit_optional_string(&json, "side", failure->side);
    emit_optional_string(&json, "command", failure->command);
    if (error->has_path)
        emit_string(&json, "path", error->path);
    if (error->line != 0)
        emit_count(&json, "line", error->line);
    if (error->has_offset)
        emit_count(&json, "offset", error->offset);
    emit_end_object(&json);
    emit_end_object(&json);
    emit_end_object(&json);
}

static void print_place(struct page *page, const struct ptop_error *error) {
    char line[32] = "", offset[32] = "";
    if (error->line != 0)
        snprintf(line, sizeof line, ", line %" PRIu64, error->line);
    if (error->has_offset)
        snprintf(offset, sizeof offset, ", byte %" PRIu64, error->offset);
    char place[sizeof error->path + sizeof line + sizeof offset];
    const char *path = !error->has_path ? "" : *error->path ? error->path : "the top level";
    snprintf(place, sizeof place, "%s%s%s", path, line, offset);
    if (*place)
        page_field(page, "        at", "%s", *path ? place : place + strlen(", "));
}

/* The command stays on one line, so that it can be pasted. */
void failure_print_advice(FILE *out, const char *hint, const char *command) {
    struct page page = page_on(out);
    page_field(&page, "      hint", "%s", hint);
    if (command)
        fprintf(out, "       try %s\n", command);
}

static void print_text(FILE *out, const struct failure *failure) {
    const struct ptop_error *error = &failure->error;
    struct page page = page_on(out);
    /* The first line stays whole, for whoever searches a log for it. */
    struct page first_line = {.out = out, .width = SIZE_MAX};
    if (!failure->location)
        page_words(&first_line, "ptop: %s", error->message);
    else if (strcmp(failure->location, "-") == 0)
        page_words(&first_line, "ptop: standard input: %s", error->message);
    else
        page_words(&first_line, "ptop: %s: %s", name_input(failure->location).text, error->message);
    if (failure->side)
        page_field(&page, "      side", "%s", failure->side);
    print_place(&page, error);
    page_field(&page, "  expected", "%s", error->expected);
    failure_print_advice(out, error->hint, failure->command);
}

void failure_print(FILE *out, const struct failure *failure, bool as_json) {
    if (as_json)
        print_json(out, failure);
    else
        print_text(out, failure);
}

enum exit_status failure_status(const struct failure *failure) {
    switch (failure->error.code) {
    case PTOP_E_ARGUMENTS:
    case PTOP_E_QUERY:
    case PTOP_E_READ:
    case PTOP_E_WRITE:
    case PTOP_E_EMPTY:
    case PTOP_E_JSON:
        return EXIT_BAD_USE;
    default:
        return EXIT_BAD_CONTENT;
    }
}
