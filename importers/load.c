#include "importers/load.h"

#include <stdlib.h>

#include "importers/formats/firefox/link/link.h"
#include "importers/formats/firefox/link/view.h"
#include "importers/formats/import.h"
#include "importers/formats/ptop/reader.h"
#include "importers/io/http/url.h"
#include "importers/io/ssh/ssh.h"
#include "importers/symbols/symbolicate.h"

static bool set_location(struct ptop_capture *capture, const char *location,
                         struct ptop_error *err) {
    struct ptop_buffer text = {0};
    struct ptop_url url;
    if (ptop_is_ssh(location) || !ptop_url_parse(location, &url)) {
        TRY(ptop_buffer_printf(&text, err, "%s", location));
    } else {
        TRY(ptop_buffer_printf(&text, err, "%.*s://%.*s%.*s", PTOP_TEXT_ARG(url.scheme),
                               (int)url.host.len, url.host.at, (int)url.shown_path.len,
                               url.shown_path.at));
        capture->lacks_secrets = text.len < strcspn(location, "#");
    }
    capture->location = text.at;
    return true;
}

static bool import(struct ptop_input *input, struct ptop_load_progress progress,
                   struct ptop_numbering *numbering, struct ptop_capture *out,
                   struct ptop_error *err) {
    if (input->growth != PTOP_STATIC)
        return ptop_follower_start(out->follower, input, &out->profile, err);
    const struct ptop_import_options options = {
        out->format, input->file, progress, out->symbol_directories, out->symbol_directory_count};
    return input->is_being_recorded
               ? ptop_import_recording(input->stream, &out->profile, err)
               : ptop_import_as(options, &input->stream, numbering, &out->profile, err);
}

/* Fills the capture, unless the input redirects to a link: then the caller frees *link. */
static bool read_input(const char *location, const struct ptop_input_options *options,
                       struct ptop_numbering *numbering, struct ptop_capture *out, char **link,
                       struct ptop_error *err) {
    struct ptop_input input;
    TRY(ptop_input_open(location, options, &input, err));
    *link = input.redirect;
    if (*link)
        return true;
    const bool ok = import(&input, options->progress, numbering, out, err);
    if (!ok)
        ptop_input_find_cause(&input, err);
    ptop_input_close(&input);
    return ok && set_location(out, location, err) &&
           (out->name = ptop_text_copy(ptop_input_title(location), err)) != NULL;
}

static bool read_linked_profile(const struct ptop_link *link, struct ptop_load_progress progress,
                                struct ptop_numbering *numbering, struct ptop_capture *out,
                                struct ptop_error *err) {
    struct ptop_input_options options = {.progress = progress, .http = link->policy};
    char *another_link;
    TRY(read_input(link->download.at, &options, numbering, out, &another_link, err));
    if (!another_link)
        return true;
    free(another_link);
    return PTOP_FAIL(err, PTOP_E_READ, "a link to a profile",
                     "Give ptop the link that it leads to.", "the link leads to another link");
}

static bool load_link(const char *url, struct ptop_load_progress progress, struct ptop_capture *out,
                      struct ptop_error *err) {
    struct ptop_link link;
    struct ptop_numbering numbering = {0};
    bool ok =
        ptop_link_parse(url, &link, err) &&
        read_linked_profile(&link, progress, &numbering, out, err) &&
        ptop_link_read_view(ptop_buffer_text(&link.settings), &numbering, out->profile, &out->query,
                            err) &&
        ptop_link_read_marker_search(ptop_buffer_text(&link.settings), &out->marker_search, err);
    ptop_numbering_free(&numbering);
    ptop_link_free(&link);
    return ok;
}

static bool load(const char *location, struct ptop_load_progress progress, struct ptop_login login,
                 struct ptop_capture *out, struct ptop_error *err) {
    if (ptop_is_link(location))
        return load_link(location, progress, out, err);
    struct ptop_input_options options = {
        progress, {.stops_at = ptop_is_link, .login = login}, out->follower != NULL};
    char *link = NULL;
    bool ok = read_input(location, &options, NULL, out, &link, err) &&
              (!link || load_link(link, progress, out, err));
    out->lacks_secrets |= login.header_count > 0;
    free(link);
    return ok;
}

/* A link's transform on a function that is only an address would lose its target. */
static bool names_an_address(const struct ptop_query *query) {
    for (uint32_t i = 0; i < query->transforms.len; i++) {
        const char *argument = query->transforms.at[i].argument;
        if (strncmp(argument, "0x", 2) == 0 || strstr(argument, ";0x"))
            return true;
    }
    return false;
}

static bool name_addresses(const char *location, const struct ptop_load_options *options,
                           struct ptop_capture *capture, struct ptop_error *err) {
    struct ptop_url url;
    const bool is_file = strcmp(location, "-") != 0 && !ptop_url_parse(location, &url);
    const struct ptop_symbol_places places = {options->symbol_directories,
                                              options->symbol_directory_count,
                                              is_file ? location : NULL, options->symbol_progress};
    capture->keeps_addresses = options->keep_addresses || names_an_address(&capture->query);
    return capture->keeps_addresses || capture->follower ||
           ptop_symbolicate(capture->profile, &places, err);
}

static bool load_or_follow(const char *location, const struct ptop_load_options *options,
                           struct ptop_capture *out, struct ptop_error *err) {
    struct ptop_load_progress progress = options->progress;
    TRY(!options->follow_memory ||
        ptop_follower_new(options->follow_memory, &progress, &out->follower, err));
    TRY(load(location, progress, options->login, out, err));
    if (!out->profile->is_followed) {
        ptop_follower_free(out->follower);
        out->follower = NULL;
    }
    return true;
}

bool ptop_load(const char *location, const struct ptop_load_options *options,
               struct ptop_capture *out, struct ptop_error *err) {
    *out = (struct ptop_capture){.format = options->format,
                                 .symbol_directories = options->symbol_directories,
                                 .symbol_directory_count = options->symbol_directory_count};
    if (load_or_follow(location, options, out, err) && name_addresses(location, options, out, err))
        return true;
    ptop_capture_free(out);
    return false;
}

void ptop_capture_free(struct ptop_capture *capture) {
    ptop_follower_free(capture->follower);
    ptop_profile_free(capture->profile);
    ptop_query_free(&capture->query);
    ptop_buffer_free(&capture->marker_search);
    for (uint32_t i = 0; i < capture->merged.len; i++)
        free(capture->merged.at[i]);
    free(capture->merged.at);
    free(capture->name);
    free(capture->location);
    *capture = (struct ptop_capture){0};
}
