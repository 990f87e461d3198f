#include "core/model/measures.h"

ptop_measure_id ptop_find_measure(const struct ptop_profile *profile, const char *name) {
    for (ptop_measure_id id = {0}; id.i < profile->measures.len; id.i++)
        if (strcmp(ptop_string(profile, profile->measures.at[id.i].name), name) == 0)
            return id;
    return (ptop_measure_id){PTOP_NO_ROW};
}

bool ptop_measure_has_events(const struct ptop_profile *profile, ptop_measure_id measure) {
    for (uint32_t i = 0; measure.i != PTOP_NO_ROW && i < profile->threads.len; i++) {
        const struct ptop_series *series = ptop_thread_series(&profile->threads.at[i], measure);
        if (series && series->len)
            return true;
    }
    return false;
}

bool ptop_is_allocation_measure(const struct ptop_profile *profile,
                                const struct ptop_measure *measure) {
    static const char *const words[] = {"alloc", "peak", "leaked", "retained", "space", "objects"};
    const bool is_amount = measure->unit == PTOP_UNIT_BYTES || measure->unit == PTOP_UNIT_COUNT;
    for (size_t i = 0; is_amount && i < PTOP_COUNT(words); i++)
        if (ptop_text_contains(ptop_string_text(profile, measure->name), ptop_text_of(words[i])))
            return true;
    return false;
}
