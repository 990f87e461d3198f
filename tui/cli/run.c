#include "tui/cli/run.h"

#include <stdlib.h>

#include "core/compare/regression_check.h"
#include "core/extract/extract.h"
#include "core/model/timeless.h"
#include "core/query/check_names.h"
#include "core/query/prepare.h"
#include "tui/cli/progress.h"
#include "tui/config/config.h"

static uint64_t memory_to_follow(const struct command *command, const struct settings *settings) {
    const uint64_t mib = settings->memory_mib ? settings->memory_mib : PTOP_USUAL_FOLLOW_MIB;
    return command->follows && command->follows(settings) ? mib << 20 : 0;
}

static bool load(const char *location, const struct settings *settings, uint64_t follow_memory,
                 struct ptop_capture *out, struct ptop_error *err) {
    struct progress_bar bar;
    const struct ptop_load_progress progress = progress_begin(&bar);
    const struct ptop_load_options options = {
        .progress = progress,
        .symbol_progress = progress_of_symbols(&bar),
        .follow_memory = follow_memory,
        .format = settings->format,
        .keep_addresses = settings->keep_addresses,
        .login = {settings->headers.at, settings->headers.len, true},
        .symbol_directories = settings->symbol_directories.at,
        .symbol_directory_count = settings->symbol_directories.len};
    const bool loaded = ptop_load(location, &options, out, err);
    progress_end(&bar);
    return loaded;
}

/* The viewer reads the config file for itself, and reports its problems. */
static bool read_owner_rules(const struct command *command, const struct settings *settings,
                             struct ptop_capture *capture, struct ptop_error *err) {
    if (!ptop_query_needs_owners(&capture->query))
        return true;
    struct config config;
    const bool ok =
        config_load(&config, err) && config_apply_owner_rules(&config, capture->profile, err);
    if (ok && !settings->json && command != &explore_command && command != &explore_pair_command)
        config_print_problems(&config, stderr);
    config_free(&config);
    return ok;
}

/* Checks that the capture suits the command, and gives it the user's query. */
static bool adopt(const struct command *command, const struct settings *settings,
                  struct ptop_capture *capture, struct ptop_error *err) {
    if (command->needs_phases && !ptop_has_phases(capture->profile))
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "a ProfileCapture",
                         "ptop tree and ptop functions read every format.",
                         "%s needs phases, and this format (%s) has none", command->name,
                         capture->profile->format);
    if ((settings->query.has_range || settings->query.last) && ptop_is_timeless(capture->profile))
        return PTOP_FAIL(err, PTOP_E_QUERY, "a capture with times",
                         "Leave the option out, or narrow the capture by --thread or --search.",
                         "--%s needs times, and this capture (%s) has none",
                         settings->query.has_range ? "range" : "last", capture->profile->format);
    if (!command->takes_query)
        ptop_query_free(&capture->query);
    return ptop_query_overlay(&capture->query, &settings->query, err) &&
           read_owner_rules(command, settings, capture, err) &&
           ptop_query_prepare(capture->profile, &capture->query, err);
}

bool open_input(const struct command *command, const struct settings *settings,
                const char *location, struct input *input, struct ptop_error *err) {
    return load(location, settings, memory_to_follow(command, settings), &input->capture, err) &&
           adopt(command, settings, &input->capture, err);
}

static bool merge_one(struct ptop_extract *extract, const struct ptop_capture *part,
                      struct ptop_capture *whole, struct ptop_error *err) {
    const bool is_first = extract->input_count == 0;
    TRY(ptop_extract_add(extract, part->profile, part->name, &part->query, err));
    struct ptop_profile *profile = extract->profile;
    profile->format = is_first || strcmp(profile->format, part->profile->format) == 0
                          ? part->profile->format
                          : "several formats";
    profile->samples_idle_threads |= part->profile->samples_idle_threads;
    whole->lacks_secrets |= part->lacks_secrets;
    whole->keeps_addresses |= part->keeps_addresses;
    whole->symbol_directories = part->symbol_directories;
    whole->symbol_directory_count = part->symbol_directory_count;
    TRY(!is_first || (whole->name = ptop_text_copy(ptop_text_of(part->name), err)) != NULL);
    TRY(PTOP_PUSH(&whole->merged, err, NULL));
    return (whole->merged.at[whole->merged.len - 1] =
                ptop_text_copy(ptop_text_of(part->location), err)) != NULL;
}

static bool name_merge(struct ptop_capture *whole, struct ptop_error *err) {
    struct ptop_buffer name = {0};
    TRY(ptop_buffer_printf(&name, err, "%s and %u more", whole->name, whole->merged.len - 1));
    free(whole->name);
    whole->name = name.at;
    return true;
}

/* Runs that measure different things would be averaged into nonsense. */
static bool weigh_run(const struct command *command, struct request *request, enum side_index side,
                      struct input *run, struct ptop_buffer *measure, struct ptop_error *err) {
    TRY(adopt(command, request->settings, &run->capture, err) &&
        input_analyse(run, PTOP_MERGE_BY_NAME, err));
    const struct ptop_result *result = ptop_analysis_result(run->analysis);
    const struct ptop_text name = ptop_string_text(result->profile, result->scope.measure.name);
    TRY(!request->settings->has_gate ||
        ptop_regression_check_side(result, side == SIDE_LEFT ? "left" : "right", err));
    TRY(request->runs[side].len != 0 || ptop_buffer_append(measure, name, err));
    if (!ptop_text_equal(name, ptop_buffer_text(measure)))
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "one measure in all runs of a side",
                         "Capture all in the same way, or name a measure with --measure.",
                         "this run measures %.*s, and the first %.200s", PTOP_TEXT_ARG(name),
                         ptop_buffer_text(measure).at);
    return PTOP_PUSH(&request->runs[side], err, ptop_run_of(result));
}

/* One input is in memory at a time. The user's query then applies to the whole. */
static bool open_merged(const struct command *command, struct request *request,
                        enum side_index side, struct ptop_error *err) {
    const struct settings *settings = request->settings;
    struct ptop_capture *whole = &request->inputs[side].capture;
    const uint32_t end =
        side == SIDE_LEFT && settings->left_runs ? settings->left_runs : settings->operands.len;
    if (command->needs_phases)
        return PTOP_FAIL(err, PTOP_E_INCOMPATIBLE, "one ProfileCapture",
                         "ptop functions merges any inputs.",
                         "%s needs the phase records of one capture, which a merge does not keep",
                         command->name);
    struct ptop_extract extract = {0};
    bool ok = true;
    struct ptop_buffer measure = {0};
    for (uint32_t i = side == SIDE_LEFT ? 0 : settings->left_runs; ok && i < end; i++) {
        struct input part = {0};
        request->faulty_location = settings->operands.at[i];
        ok = load(request->faulty_location, settings, 0, &part.capture, err) &&
             merge_one(&extract, &part.capture, whole, err) &&
             (!settings->left_runs || weigh_run(command, request, side, &part, &measure, err));
        ptop_analysis_free(part.analysis);
        ptop_capture_free(&part.capture);
    }
    ptop_buffer_free(&measure);
    if (ok)
        request->faulty_location = NULL;
    ok = ok && ptop_extract_warn_of_measures(&extract, err);
    whole->profile = extract.profile;
    extract.profile = NULL;
    ptop_extract_free(&extract);
    return ok && (whole->merged.len == 1 || name_merge(whole, err)) &&
           adopt(command, settings, whole, err);
}

/* The transforms that the user typed come after those of a link. */
static bool check_names(const struct ptop_profile *const *profiles, size_t count,
                        const struct ptop_query *typed, struct ptop_query *query,
                        struct ptop_error *err) {
    for (uint32_t i = query->transforms.len - typed->transforms.len; i < query->transforms.len; i++)
        TRY(ptop_transform_check_names(profiles, count, query, &query->transforms.at[i], err));
    return ptop_query_check_labels(profiles, count, typed, err);
}

static bool open_inputs(const struct command *command, struct request *request,
                        struct failure *failure) {
    const struct ptop_profile *profiles[SIDE_COUNT] = {0};
    const struct settings *settings = request->settings;
    if (command->opens_its_inputs)
        return true;
    for (enum side_index side = SIDE_LEFT; side < command->input_count; side++) {
        struct input *input = &request->inputs[side];
        if (settings->operands.len > command->input_count) {
            TRY(open_merged(command, request, side, &failure->error));
        } else if (!open_input(command, settings, settings->locations[side], input,
                               &failure->error)) {
            request->faulty_input = input;
            return false;
        }
        profiles[side] = input->capture.profile;
    }
    if (request->inputs[SIDE_LEFT].capture.follower)
        return true; /* a name may yet come */
    for (enum side_index side = SIDE_LEFT; side < command->input_count; side++)
        TRY(check_names(profiles, command->input_count, &settings->query,
                        &request->inputs[side].capture.query, &failure->error));
    return true;
}

bool run_command(const struct command *command, const struct settings *settings, int *wait_status,
                 struct failure *failure) {
    struct request request = {.settings = settings, .page = page_on(stdout), .json.out = stdout};
    const bool done =
        open_inputs(command, &request, failure) && command->run(&request, &failure->error);
    failure->location = request.faulty_location;
    for (enum side_index side = SIDE_LEFT; side < SIDE_COUNT; side++) {
        if (request.faulty_input == &request.inputs[side]) {
            failure->location = settings->locations[side];
            if (command->input_count == SIDE_COUNT)
                failure->side = side == SIDE_LEFT ? "left" : "right";
        }
        free(request.runs[side].at);
        ptop_analysis_free(request.inputs[side].analysis);
        ptop_capture_free(&request.inputs[side].capture);
    }
    *wait_status = request.wait_status;
    return done;
}
