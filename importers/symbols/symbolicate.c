#include "importers/symbols/symbolicate.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/sidecar.h"
#include "importers/symbols/symbols.h"
#include "importers/symbols/unnamed.h"

enum { MOST_LIBRARIES_LISTED = 8 };

#define LACKING_LABEL "No symbols"
#define TIMEOUT_WARNING                                                              \
    "a server in DEBUGINFOD_URLS timed out, so no more debug files were asked for; " \
    "DEBUGINFOD_TIMEOUT sets the seconds to wait"

/* A caller's address may be that of the instruction after its call, so one stack can need two. */
enum role { AS_LEAF, AS_CALLER, ROLE_COUNT };

struct library {
    bool is_opened, was_asked, has_names;
    struct ptop_binary *binary;
    struct ptop_sidecar_library sidecar;
};

/* A run of the job's `named` locations; empty for a location that stays. */
struct replacement {
    uint32_t first;
    uint16_t len;
    bool is_known;
};

struct job {
    struct ptop_profile *profile;
    struct ptop_symbols *symbols;
    const struct ptop_debuginfod *servers;
    struct ptop_sidecar sidecar;
    struct library *libraries;
    struct replacement (*replacements)[ROLE_COUNT]; /* by location */
    PTOP_ARRAY(ptop_location_id) named;

    struct ptop_stacks old;
    uint8_t *roles;                       /* by old stack: a bit for each that it plays */
    ptop_stack_id (*rebuilt)[ROLE_COUNT]; /* by old stack */
};

static bool has_unnamed(const struct ptop_profile *profile) {
    for (uint32_t i = 1; i < profile->locations.len; i++)
        if (ptop_is_unnamed(profile, &profile->locations.at[i]))
            return true;
    return false;
}

static bool open_library(struct job *job, ptop_library_id row, struct ptop_error *err) {
    const struct ptop_profile *profile = job->profile;
    const struct ptop_library *described = &profile->libraries.at[row.i];
    struct library *library = &job->libraries[row.i];
    library->is_opened = true;
    const struct ptop_text breakpad_id = ptop_string_text(profile, described->breakpad_id);
    struct ptop_build_id id = ptop_build_id_of_hex(ptop_string_text(profile, described->build_id));
    if (!id.len)
        id = ptop_build_id_of_breakpad(breakpad_id);
    const char *path = ptop_string(profile, described->path.i ? described->path : described->name);
    /* Without an id, nothing shows that the file here is the one that ran. */
    TRY(!id.len || ptop_symbols_open(job->symbols, path, &id, &library->binary, err));
    return ptop_sidecar_open_library(&job->sidecar, breakpad_id, &library->sidecar, err);
}

static bool open_libraries(struct job *job, struct ptop_error *err) {
    const struct ptop_profile *profile = job->profile;
    for (uint32_t i = 1; i < profile->locations.len; i++) {
        const struct ptop_location *location = &profile->locations.at[i];
        if (!job->libraries[location->library.i].is_opened && ptop_is_unnamed(profile, location))
            TRY(open_library(job, location->library, err));
    }
    return true;
}

static bool find_in_image(const struct ptop_binary *binary, const struct ptop_location *place,
                          uint64_t *address) {
    if (place->flags & PTOP_LOCATION_FILE_OFFSET)
        return ptop_binary_address_of_offset(binary, *address, address);
    *address += ptop_binary_base(binary);
    return true;
}

/* Of a name that is made from an address, only the address counts: the file may have two names. */
static bool is_same_name(const struct ptop_chain *chain, const char *name) {
    const char *found = chain->at[0].name, *plus = strrchr(name, '+');
    return chain->len == 1 && (chain->is_stripped && plus ? strcmp(strrchr(found, '+'), plus)
                                                          : strcmp(found, name)) == 0;
}

static bool name_location(struct job *job, struct ptop_location place, uint64_t address,
                          struct replacement *out, struct ptop_error *err) {
    struct library *library = &job->libraries[place.library.i];
    library->was_asked = true;
    struct ptop_chain chain = {0};
    TRY(!library->binary || !find_in_image(library->binary, &place, &address) ||
        ptop_binary_look_up(library->binary, address, &chain, err));
    const struct ptop_symbol saved = {.name = ptop_sidecar_name(&library->sidecar, place.address),
                                      .file = ""};
    if (saved.name && (!chain.len || chain.is_stripped))
        chain = (struct ptop_chain){.at = &saved, .len = 1};
    if (!chain.len)
        return true;
    library->has_names |= !chain.is_stripped;
    if (is_same_name(&chain, ptop_function_name(job->profile, place.function)))
        return true;
    struct ptop_chain_locations locations;
    TRY(ptop_intern_chain(job->profile, chain, &place, &locations, err));
    out->first = job->named.len;
    out->len = (uint16_t)locations.len;
    for (uint32_t i = 0; i < locations.len; i++)
        TRY(PTOP_PUSH(&job->named, err, locations.at[i]));
    return true;
}

static bool find_replacement(struct job *job, ptop_location_id location, enum role role,
                             struct replacement *out, struct ptop_error *err) {
    const struct ptop_location place = job->profile->locations.at[location.i];
    const bool steps_back =
        role == AS_CALLER && place.flags & PTOP_LOCATION_RETURN_ADDRESS && place.address;
    struct replacement *replacement = &job->replacements[location.i][steps_back];
    if (!replacement->is_known && ptop_is_unnamed(job->profile, &place))
        TRY(name_location(job, place, place.address - steps_back, replacement, err));
    replacement->is_known = true;
    *out = *replacement;
    return true;
}

/* Stops at the first new name. Most recordings have none, and keep their stack table. */
static bool seek_new_name(struct job *job, struct ptop_error *err) {
    const uint32_t count = job->profile->locations.len;
    TRY(PTOP_NEW(job->replacements, count, err));
    struct replacement unused;
    for (ptop_location_id id = {1}; id.i < count && !job->named.len; id.i++)
        for (enum role role = AS_LEAF; role < ROLE_COUNT; role++)
            TRY(find_replacement(job, id, role, &unused, err));
    return true;
}

static void find_roles(struct job *job) {
    const struct ptop_profile *profile = job->profile;
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++) {
            const struct ptop_series *series = &profile->threads.at[t].series.at[s];
            for (uint32_t row = 0; row < series->len; row++)
                job->roles[series->stack[row].i] |= 1 << AS_LEAF;
        }
    for (uint32_t stack = job->old.len - 1; stack > 0; stack--)
        if (job->roles[stack])
            job->roles[job->old.parent[stack].i] |= 1 << AS_CALLER;
}

static bool rebuild_stack(struct job *job, uint32_t old, enum role role, struct ptop_error *err) {
    const ptop_location_id *locations = &job->old.location[old];
    ptop_stack_id *rebuilt = job->rebuilt[old];
    if (role == AS_CALLER && rebuilt[AS_LEAF].i &&
        !(job->profile->locations.at[locations->i].flags & PTOP_LOCATION_RETURN_ADDRESS)) {
        rebuilt[AS_CALLER] = rebuilt[AS_LEAF];
        return true;
    }
    struct replacement replacement;
    TRY(find_replacement(job, *locations, role, &replacement, err));
    if (replacement.len)
        locations = &job->named.at[replacement.first];
    ptop_stack_id stack = job->rebuilt[job->old.parent[old].i][AS_CALLER];
    for (uint32_t i = 0; i < PTOP_MAX(replacement.len, 1u); i++) {
        TRY(ptop_add_stack(job->profile, stack, locations[i], &stack, err));
        job->profile->stacks.category[stack.i] = job->old.category[old];
    }
    rebuilt[role] = stack;
    return !job->old.labels ||
           ptop_set_stack_labels(job->profile, stack, job->old.labels[old], err);
}

static bool rebuild_stacks(struct job *job, struct ptop_error *err) {
    struct ptop_profile *profile = job->profile;
    struct ptop_stacks *stacks = &profile->stacks;
    job->old = *stacks;
    *stacks = (struct ptop_stacks){.len = 1, .cap = 1};
    ptop_map_free(&profile->stack_index);
    ptop_map_free(&profile->labelled_stacks);
    TRY(PTOP_NEW(stacks->parent, 1, err) && PTOP_NEW(stacks->location, 1, err) &&
        PTOP_NEW(stacks->category, 1, err) && PTOP_NEW(job->roles, job->old.len, err) &&
        PTOP_NEW(job->rebuilt, job->old.len, err));
    find_roles(job);
    for (uint32_t old = 1; old < job->old.len; old++)
        for (enum role role = AS_LEAF; role < ROLE_COUNT; role++)
            TRY(!(job->roles[old] & 1 << role) || rebuild_stack(job, old, role, err));
    for (uint32_t t = 0; t < profile->threads.len; t++)
        for (uint32_t s = 0; s < profile->threads.at[t].series.len; s++) {
            struct ptop_series *series = &profile->threads.at[t].series.at[s];
            for (uint32_t row = 0; row < series->len; row++)
                series->stack[row] = job->rebuilt[series->stack[row].i][AS_LEAF];
        }
    ptop_profile_publish(profile);
    return true;
}

/* A binary that no sample is in was never asked, and is not known to lack anything. */
static bool lacks_symbols(const struct library *library) {
    return library->is_opened && !library->has_names &&
           (library->was_asked || !(library->binary || library->sidecar.symbols));
}

static bool report(const struct job *job, struct ptop_error *err) {
    struct ptop_profile *profile = job->profile;
    struct ptop_buffer names = {0}, fact = {0};
    uint32_t opened = 0, lacking = 0;
    bool ok = true;
    for (uint32_t i = 1; ok && i < profile->libraries.len; i++) {
        opened += job->libraries[i].is_opened;
        if (lacks_symbols(&job->libraries[i]) && ++lacking <= MOST_LIBRARIES_LISTED)
            ok = ptop_buffer_printf(&names, err, "%s%s", lacking > 1 ? ", " : ": ",
                                    ptop_string(profile, profile->libraries.at[i].name));
    }
    ok = ok &&
         (!lacking || ptop_buffer_printf(&fact, err, "%u of %u %s%s%s; see --symbol-dir", lacking,
                                         opened, opened == 1 ? "library" : "libraries", names.at,
                                         lacking > MOST_LIBRARIES_LISTED ? " and others" : "")) &&
         ptop_add_fact(profile, LACKING_LABEL, ptop_buffer_text(&fact), err);
    ptop_buffer_free(&names);
    ptop_buffer_free(&fact);
    return ok;
}

static bool report_servers(const struct job *job, struct ptop_error *err) {
    if (job->servers->state == PTOP_DEBUGINFOD_CANCELLED)
        return PTOP_FAIL(err, PTOP_E_CANCELLED, "a download that runs to its end",
                         "Pass --no-symbolicate to do without.", "a download was cancelled");
    return job->servers->state != PTOP_DEBUGINFOD_TIMED_OUT ||
           ptop_add_warning(job->profile, err, TIMEOUT_WARNING);
}

/* A converted file holds what was reported when it was written, which may not be true here. */
static void drop_earlier_reports(struct ptop_profile *profile) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < profile->facts.len; i++)
        if (strcmp(ptop_string(profile, profile->facts.at[i].label), LACKING_LABEL) != 0)
            profile->facts.at[kept++] = profile->facts.at[i];
    profile->facts.len = kept;
    kept = 0;
    for (uint32_t i = 0; i < profile->warnings.len; i++) {
        const char *warning = ptop_string(profile, profile->warnings.at[i]);
        if (!strstr(warning, PTOP_UNNAMED_PHRASE) && !strstr(warning, TIMEOUT_WARNING))
            profile->warnings.at[kept++] = profile->warnings.at[i];
    }
    profile->warnings.len = kept;
}

static void free_job(struct job *job) {
    for (uint32_t i = 0; job->libraries && i < job->profile->libraries.len; i++)
        ptop_sidecar_library_free(&job->libraries[i].sidecar);
    free(job->libraries);
    free(job->replacements);
    free(job->named.at);
    free(job->old.parent);
    free(job->old.location);
    free(job->old.category);
    free(job->old.labels);
    free(job->roles);
    free(job->rebuilt);
    ptop_sidecar_free(&job->sidecar);
    ptop_symbols_free(job->symbols);
}

bool ptop_symbolicate(struct ptop_profile *profile, const struct ptop_symbol_places *sources,
                      struct ptop_error *err) {
    drop_earlier_reports(profile);
    if (!has_unnamed(profile))
        return true;
    struct job job = {.profile = profile};
    TRY(ptop_symbols_new(sources->directories, sources->directory_count, &job.symbols, err));
    job.servers = ptop_symbols_go_online(job.symbols, sources->download_progress);
    const bool ok = PTOP_NEW(job.libraries, profile->libraries.len, err) &&
                    (!sources->profile_path ||
                     ptop_sidecar_read(sources->profile_path, profile, &job.sidecar, err)) &&
                    open_libraries(&job, err) && seek_new_name(&job, err) &&
                    (!job.named.len || rebuild_stacks(&job, err)) && report_servers(&job, err) &&
                    report(&job, err) && ptop_warn_of_unnamed(profile, err);
    free_job(&job);
    return ok;
}
