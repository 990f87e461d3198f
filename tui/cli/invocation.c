#include "tui/cli/invocation.h"

#include "tui/text/command_line.h"

/* A file may be named like an option or a command. */
static bool append_location(struct ptop_buffer *out, const char *location, struct ptop_error *err) {
    const bool misleads = (location[0] == '-' && location[1]) || command_named(location);
    struct ptop_buffer word = {0};
    const bool ok = ptop_buffer_printf(&word, err, "%s%s", misleads ? "./" : "", location) &&
                    command_line_append_word(out, word.at, err);
    ptop_buffer_free(&word);
    return ok;
}

static bool append_each(struct ptop_buffer *out, enum option option, const char *const *values,
                        uint32_t count, struct ptop_error *err) {
    for (uint32_t i = 0; i < count; i++)
        TRY(ptop_buffer_printf(out, err, " --%s", option_table[option].spelling.name) &&
            command_line_append_word(out, values[i], err));
    return true;
}

bool invocation_spell(const struct request *request, struct ptop_buffer *out,
                      struct ptop_error *err) {
    const struct settings *settings = request->settings;
    bool keeps_addresses = false;
    for (size_t i = 0; i < PTOP_COUNT(request->inputs) && request->inputs[i].capture.profile; i++) {
        const struct ptop_capture *capture = &request->inputs[i].capture;
        TRY(!capture->location || append_location(out, capture->location, err));
        for (uint32_t part = 0; part < capture->merged.len; part++)
            TRY(append_location(out, capture->merged.at[part], err));
        keeps_addresses |= capture->keeps_addresses;
    }
    if (settings->format != PTOP_FORMAT_ANY)
        TRY(ptop_buffer_printf(out, err, " --%s %s", option_table[OPTION_FORMAT].spelling.name,
                               ptop_format_name(settings->format)));
    if (keeps_addresses)
        TRY(ptop_buffer_printf(out, err, " --%s",
                               option_table[OPTION_NO_SYMBOLICATE].spelling.name));
    return append_each(out, OPTION_SYMBOL_DIR, settings->symbol_directories.at,
                       settings->symbol_directories.len, err) &&
           append_each(out, OPTION_SOURCE_DIR, settings->source_directories.at,
                       settings->source_directories.len, err);
}
