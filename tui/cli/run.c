#include "tui/cli/run.h"

#include "core/model/timeless.h"
#include "core/query/function_selector.h"
#include "tui/cli/progress.h"

static uint64_t follow_memory(const struct command *command, const struct settings *settings) {
    const uint64_t mib = settings->memory_mib ? settings->memory_mib : PTOP_USUAL_FOLLOW_MIB;
    return command->follows && command->follows(settings) ? mib << 20 : 0;
}

static bool load(const struct command *command, const char *location,
                 const struct settings *settings, struct ptop_capture *out,
                 struct ptop_error *err) {
    struct progress_bar bar;
    const struct ptop_load_progress progress = progress_begin(&bar);
    const struct ptop_load_options options = {
        .progress = progress,
        .symbol_progress = progress_of_symbols(&bar),
        .follow_memory = follow_memory(command, settings),
        .format = settings->format,
        .keep_addresses = settings->keep_addresses,
        .login = {settings->headers.at, settings->headers.len, true},
        .symbol_directories = settings->symbol_directories.at,
        .symbol_directory_count = settings->symbol_directories.len};
    const bool loaded = ptop_load(location, &options, out, err);
    progress_end(&bar);
    return loaded;
}

bool open_input(const struct command *command, const struct settings *settings,
                const char *location, struct input *input, struct ptop_error *err) {
    struct ptop_capture *capture = &input->capture;
    TRY(load(command, location, settings, capture, err));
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
    return ptop_query_overlay(&capture->query, &settings->query, err);
}

static bool open_inputs(const struct command *command, struct request *request,
                        struct failure *failure) {
    const struct ptop_profile *profiles[SIDE_COUNT] = {0};
    const struct settings *settings = request->settings;
    if (command->opens_its_inputs)
        return true;
    for (enum side_index side = SIDE_LEFT; side < command->input_count; side++) {
        struct input *input = &request->inputs[side];
        if (!open_input(command, settings, settings->locations[side], input, &failure->error)) {
            request->faulty_input = input;
            return false;
        }
        profiles[side] = input->capture.profile;
    }
    if (request->inputs[SIDE_LEFT].capture.follower)
        return true; /* a name may yet come */
    for (uint32_t i = 0; i < settings->query.transforms.len; i++)
        TRY(ptop_selector_check(profiles, command->input_count, &settings->query.transforms.at[i],
                                &failure->error));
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
        ptop_analysis_free(request.inputs[side].analysis);
        ptop_capture_free(&request.inputs[side].capture);
    }
    *wait_status = request.wait_status;
    return done;
}
