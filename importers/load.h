/* importers/load.h: from what the user typed to a profile. */
#ifndef PTOP_IMPORTERS_LOAD_H
#define PTOP_IMPORTERS_LOAD_H

#include "core/model/profile.h"
#include "core/query/query.h"
#include "importers/follow/follower.h"
#include "importers/formats/format.h"

struct ptop_load_options {
    struct ptop_load_progress progress;
    struct ptop_load_progress symbol_progress; /* of the download of each debug file */
    enum ptop_format format;
    bool keep_addresses; /* --no-symbolicate */
    const char *const *symbol_directories;
    size_t symbol_directory_count;
    /* Unless this is 0, a capture that is being recorded is followed, within so many bytes. */
    uint64_t follow_memory;
    struct ptop_login login; /* not for a link, whose author chooses the host */
};

struct ptop_capture {
    struct ptop_profile *profile;
    struct ptop_follower *follower; /* NULL unless the profile is followed */
    struct ptop_query query;        /* what a Firefox Profiler link asks for; else a zeroed query */
    struct ptop_buffer marker_search; /* such a link's search in the list of markers */
    char *name;                       /* short, for headings; never holds a URL's credentials */
    /* A path or URL that gives the same profile and no query. A URL's credentials and query string
     * are left out, and `lacks_secrets` says whether it had any. */
    char *location;
    struct ptop_text_list
        merged;              /* the locations that a merge was made of; then the above is NULL */
    enum ptop_format format; /* as the options named it */
    bool lacks_secrets, keeps_addresses;
    const char *const *symbol_directories; /* borrowed from the options */
    size_t symbol_directory_count;
};

/* `location` is a path, "-", an http(s) or ssh URL or a Firefox Profiler link. On failure *out is
 * zeroed. */
bool ptop_load(const char *location, const struct ptop_load_options *options,
               struct ptop_capture *out, struct ptop_error *err);
void ptop_capture_free(struct ptop_capture *capture);

#endif
