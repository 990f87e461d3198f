#include "importers/formats/v8/cpuprofile.h"

#include <inttypes.h>

#include "core/model/builder.h"
#include "core/model/damage.h"
#include "importers/formats/aggregates.h"
#include "importers/formats/v8/samples.h"

static bool claims(struct ptop_text key, struct ptop_json *json) {
    static const char *const keys[] = {"nodes",      "head",      "samples", "timeDeltas",
                                       "timestamps", "startTime", "endTime"};
    for (size_t i = 0; i < PTOP_COUNT(keys); i++)
        if (ptop_text_is(key, keys[i]))
            return true;
    /* The inspector's answer to Profiler.stop, saved whole. */
    return ptop_text_is(key, "profile") &&
           (ptop_json_opens_with(json, "\"nodes\"") || ptop_json_opens_with(json, "\"head\""));
}

static bool read_member(void *state, struct ptop_import *import, struct ptop_json *json,
                        struct ptop_text key) {
    if (!ptop_text_is(key, "profile"))
        return v8_run_read(state, import->profile, json, key);
    TRY(ptop_json_enter_object(json));
    while (ptop_json_next_key(json, &key))
        TRY(v8_run_read(state, import->profile, json, key));
    return !json->failed;
}

static enum ptop_match match(const void *state) {
    const struct v8_run *run = state;
    return run->has_functions ? PTOP_MATCH_SURE : run->deltas.at ? PTOP_MATCH_MAYBE : PTOP_MATCH_NO;
}

static bool add_thread(struct ptop_profile *profile, ptop_thread_id *id, struct ptop_error *err) {
    TRY(ptop_add_thread(profile, id, err));
    struct ptop_thread *thread = &profile->threads.at[id->i];
    return ptop_intern_string(profile, ptop_text_of("0"), &thread->pid, err) &&
           ptop_intern_string(profile, ptop_text_of("0"), &thread->tid, err) &&
           ptop_intern_string(profile, ptop_text_of("main"), &thread->name, err);
}

static bool finish(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err) {
    (void)foreign;
    struct v8_run *run = state;
    struct ptop_profile *profile = import->profile;
    const uint32_t times = PTOP_MAX(run->deltas.len, run->timestamps.len);
    ptop_thread_id thread;
    profile->format = run->weighs_bytes ? "V8 heap profile" : "V8 CPU profile";
    TRY(add_thread(profile, &thread, err));
    if (!v8_run_resolve(run, profile, thread, NULL, err)) {
        if (err->code == PTOP_E_INVALID && !err->has_path)
            ptop_error_prepend(err, run->is_nested ? "/head" : "/nodes");
        return false;
    }
    TRY(ptop_aggregates_estimate(profile, err));
    if (!times || times == run->node_ids.len)
        return true;
    return ptop_note_damage(profile, err,
                            "/samples has %" PRIu32 " entries, but there are %" PRIu32 " times",
                            run->node_ids.len, times) &&
           ptop_add_warning(profile, err, "the file has %" PRIu32 " samples, but %" PRIu32 " times",
                            run->node_ids.len, times);
}

static void release(void *state) {
    v8_run_free(state);
}

const struct ptop_json_format ptop_cpuprofile_format = {
    sizeof(struct v8_run), claims, read_member, match, finish, release, NULL};
