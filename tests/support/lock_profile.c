#include "tests/support/lock_profile.h"

#include "core/model/lock_waits.h"
#include "importers/encoding/json/payload.h"

void add_lock_span(struct ptop_profile *profile, const char *measure, uint32_t thread,
                   const char *stack, int64_t start_ms, int64_t end_ms) {
    struct ptop_span span = {.start = start_ms * PTOP_NS_PER_MS,
                             .duration = (end_ms - start_ms) * PTOP_NS_PER_MS};
    for (const char *name = stack, *end; *name; name = *end ? end + 1 : end) {
        end = strchrnul(name, ' ');
        const struct function_sketch function = {format_text("%.*s", (int)(end - name), name),
                                                 *end ? NULL : "mutex"};
        span.stack = add_call(profile, span.stack, add_function(profile, function), NULL);
    }
    const struct ptop_measure kind = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    ptop_measure_id id;
    MUST(ptop_intern_measure(profile, measure, kind, &id, &test_error));
    MUST(
        ptop_series_add_span(series_of(profile, (ptop_thread_id){thread}, id), &span, &test_error));
    ptop_profile_publish(profile);
}

void add_lock_marker(struct ptop_profile *profile, const char *name, uint32_t thread,
                     int64_t start_ms, int64_t end_ms, const char *payload) {
    struct ptop_marker *marker =
        add_marker(profile, (ptop_thread_id){thread}, name, start_ms, end_ms);
    MUST(ptop_add_payload(profile, ptop_text_of(payload), &marker->payload, &test_error));
    profile->parse_payload = ptop_payload_parse;
}

struct ptop_profile *bank_profile(void) {
    struct ptop_profile *profile = profile_from_text("work  work  work\n");
    const uint32_t teller = add_thread(profile, "teller").i, clerk = add_thread(profile, "clerk").i;
    const char *const wait = PTOP_LOCK_WAIT_MEASURE;
    add_lock_span(profile, wait, teller, "serve deposit pthread_mutex_lock ledger", 0, 10);
    add_lock_span(profile, wait, teller, "serve deposit pthread_mutex_lock ledger", 20, 50);
    add_lock_span(profile, wait, clerk, "withdraw std::mutex::lock() pthread_mutex_lock ledger", 5,
                  10);
    add_lock_span(profile, wait, clerk, "quote pthread_mutex_lock rates", 60, 62);
    add_lock_span(profile, PTOP_LOCK_HELD_MEASURE, 0, "audit pthread_mutex_unlock ledger", 0, 50);
    return profile;
}

void add_deadlock(struct ptop_profile *profile) {
    for (int64_t start = 100; start < 300; start += 100) {
        add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 1, "swap pthread_mutex_lock left", start,
                      start + 100);
        add_lock_marker(profile, PTOP_STILL_WAITING_MARKER, 1, start, start + 100,
                        "{\"holder\":\"3\"}");
        add_lock_span(profile, PTOP_LOCK_WAIT_MEASURE, 2, "swap pthread_mutex_lock right", start,
                      start + 100);
        add_lock_marker(profile, PTOP_STILL_WAITING_MARKER, 2, start, start + 100,
                        "{\"holder\":\"2\"}");
    }
    MUST(ptop_join_lock_waits(profile, &test_error));
}
