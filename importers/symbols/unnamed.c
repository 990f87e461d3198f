#include "importers/symbols/unnamed.h"

#include <math.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "core/query/scope.h"

enum { MUCH_PERCENT = 25 };

bool ptop_is_unnamed(const struct ptop_profile *profile, const struct ptop_location *location) {
    if (!(location->flags & PTOP_LOCATION_HAS_ADDRESS) || !location->library.i)
        return false;
    const char *name = ptop_function_name(profile, location->function), *plus = strrchr(name, '+');
    return strncmp(plus ? plus + 1 : name, "0x", 2) == 0;
}

/* The kernel's vDSO is left out: it is no file, so the advice would not help. */
static bool weigh_libraries(const struct ptop_profile *profile, const double *self, uint32_t count,
                            double *by_library, struct ptop_error *err) {
    bool *is_counted;
    TRY(PTOP_NEW(is_counted, profile->functions.len, err));
    for (uint32_t i = 1; i < profile->locations.len; i++) {
        const struct ptop_location *location = &profile->locations.at[i];
        const uint32_t function = location->function.i, library = location->library.i;
        if (function >= count || is_counted[function] || !ptop_is_unnamed(profile, location))
            continue;
        is_counted[function] = true;
        if (!strstr(ptop_string(profile, profile->libraries.at[library].name), "vdso"))
            by_library[library] += self[function];
    }
    free(is_counted);
    return true;
}

static bool advise(const struct ptop_profile *profile, const double *by_library, double total,
                   struct ptop_buffer *out, struct ptop_error *err) {
    double unnamed = 0;
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < profile->libraries.len; i++) {
        unnamed += by_library[i];
        if (by_library[i] > by_library[heaviest])
            heaviest = i;
    }
    if (!heaviest || !(100 * unnamed / total >= MUCH_PERCENT))
        return true;
    const struct ptop_library *library = &profile->libraries.at[heaviest];
    TRY(ptop_buffer_printf(out, err, "%.0f%% of the profile has no name because %.100s",
                           100 * by_library[heaviest] / total,
                           ptop_string(profile, library->name)));
    if (!library->build_id.i && !library->breakpad_id.i)
        return ptop_buffer_printf(out, err,
                                  PTOP_UNNAMED_PHRASE
                                  " or build it with -g, and record again: it has no "
                                  "build id to match a debug file by");
    return ptop_buffer_printf(
        out, err,
        PTOP_UNNAMED_PHRASE ", or open the capture with --symbol-dir or DEBUGINFOD_URLS to find "
                            "the debug file with the id %.64s",
        ptop_string(profile, library->build_id.i ? library->build_id : library->breakpad_id));
}

bool ptop_unnamed_advice(const struct ptop_profile *profile, const double *self, uint32_t count,
                         struct ptop_buffer *out, struct ptop_error *err) {
    double total = 0, *by_library;
    for (uint32_t i = 0; i < count; i++)
        total += self[i];
    TRY(PTOP_NEW(by_library, profile->libraries.len, err));
    const bool ok = weigh_libraries(profile, self, count, by_library, err) &&
                    advise(profile, by_library, total, out, err);
    free(by_library);
    return ok;
}

static bool weigh_functions(const struct ptop_profile *profile, double *self,
                            struct ptop_error *err) {
    struct ptop_scope scope;
    TRY(ptop_scope_resolve(profile, &(struct ptop_query){0}, &scope, err));
    for (uint32_t t = 0; t < profile->threads.len && scope.measure.kind == PTOP_SAMPLES; t++) {
        const struct ptop_series *series =
            ptop_thread_series(&profile->threads.at[t], scope.measure_id);
        for (uint32_t row = 0; series && row < series->len; row++)
            self[ptop_stack_function(profile, series->stack[row]).i] +=
                series->weight ? fabs(series->weight[row]) : 1;
    }
    ptop_scope_free(&scope);
    return true;
}

bool ptop_warn_of_unnamed(struct ptop_profile *profile, struct ptop_error *err) {
    double *self;
    struct ptop_buffer advice = {0};
    TRY(PTOP_NEW(self, profile->functions.len, err));
    const bool ok = weigh_functions(profile, self, err) &&
                    ptop_unnamed_advice(profile, self, profile->functions.len, &advice, err) &&
                    (!advice.len || ptop_add_warning(profile, err, "%s", advice.at));
    free(self);
    ptop_buffer_free(&advice);
    return ok;
}
