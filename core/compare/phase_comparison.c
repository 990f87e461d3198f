#include "core/compare/phase_comparison.h"

#include <inttypes.h>
#include <stdlib.h>

struct identity {
    const char *parts[4]; /* NULL for an absent one */
    ptop_phase_id phase;
    bool is_right;
};

/* Where a byte of a name falls in the order of its JSON text; the end is the closing quote. */
static uint32_t json_rank(uint8_t byte) {
    static const char short_escapes[] = "\bb\ff\nn\rr\tt\"\"\\\\";
    if (byte == 0)
        return (uint32_t)'"' << 16;
    if (byte >= ' ' && byte != '"' && byte != '\\')
        return (uint32_t)byte << 16;
    const char *escape = strchr(short_escapes, byte);
    return (uint32_t)'\\' << 16 | (uint32_t)(escape ? escape[1] : 'u') << 8 | byte;
}

static int compare_parts(const char *a, const char *b) {
    if (!a || !b)
        return !a - !b; /* null follows every string */
    for (; *a && *a == *b; a++)
        b++;
    const uint32_t left = json_rank((uint8_t)*a), right = json_rank((uint8_t)*b);
    return (left > right) - (left < right);
}

static int by_json_text(const void *a, const void *b) {
    const struct identity *left = a, *right = b;
    int order = 0;
    for (size_t i = 0; order == 0 && i < PTOP_COUNT(left->parts); i++)
        order = compare_parts(left->parts[i], right->parts[i]);
    return order;
}

static void list_identities(const struct ptop_profile *profile, bool is_right,
                            struct identity *out) {
    for (uint32_t i = 0; i < profile->phase_log.phases.len; i++) {
        const struct ptop_phase *phase = &profile->phase_log.phases.at[i];
        out[i] = (struct identity){
            {ptop_phase_origin_name(phase->source), ptop_phase_origin_name(phase->parent_source),
             phase->parent_name.i ? ptop_string(profile, phase->parent_name) : NULL,
             ptop_string(profile, phase->name)},
            {i},
            is_right};
    }
}

bool ptop_phases_align(const struct ptop_profile *left, const struct ptop_profile *right,
                       struct ptop_phase_pairs *out, struct ptop_error *err) {
    const size_t count = (size_t)left->phase_log.phases.len + right->phase_log.phases.len;
    struct identity *identities;
    *out = (struct ptop_phase_pairs){0};
    TRY(PTOP_RESERVE(out, count, err) && PTOP_NEW(identities, count, err));
    list_identities(left, false, identities);
    list_identities(right, true, identities + left->phase_log.phases.len);
    qsort(identities, count, sizeof *identities, by_json_text);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_json_text(&identities[i - 1], &identities[i]) != 0)
            out->at[out->len++] = (struct ptop_phase_pair){{PTOP_NO_ROW}, {PTOP_NO_ROW}};
        struct ptop_phase_pair *pair = &out->at[out->len - 1];
        *(identities[i].is_right ? &pair->right : &pair->left) = identities[i].phase;
    }
    free(identities);
    return true;
}

static bool list_changes(const struct ptop_profile *left, const struct ptop_profile *right,
                         struct ptop_phase_comparison *out, struct ptop_error *err) {
    struct ptop_phase_pairs pairs;
    const bool ok =
        ptop_phases_align(left, right, &pairs, err) && PTOP_NEW(out->by_name, pairs.len, err);
    for (; ok && out->len < pairs.len; out->len++) {
        const ptop_phase_id phases[PTOP_SIDES] = {pairs.at[out->len].left,
                                                  pairs.at[out->len].right};
        const uint32_t owner = phases[PTOP_LEFT].i != PTOP_NO_ROW ? PTOP_LEFT : PTOP_RIGHT;
        struct ptop_phase_change *change = &out->by_name[out->len];
        change->profile = owner == PTOP_LEFT ? left : right;
        change->phase = &change->profile->phase_log.phases.at[phases[owner].i];
        change->position = out->len;
        for (uint32_t side = 0; side < PTOP_SIDES; side++)
            if (phases[side].i != PTOP_NO_ROW)
                change->totals[side] = &out->summaries[side].phases[phases[side].i];
    }
    free(pairs.at);
    return ok;
}

static int64_t p95_or_zero(const struct ptop_phase_change *change, uint32_t side) {
    return ptop_phase_ran(change, side) ? change->totals[side]->p95_us : 0;
}

int64_t ptop_phase_p95_change(const struct ptop_phase_change *change) {
    return p95_or_zero(change, PTOP_RIGHT) - p95_or_zero(change, PTOP_LEFT);
}

static int largest_change_first(const void *left, const void *right) {
    const struct ptop_phase_change *a = left, *b = right;
    const int64_t a_size = imaxabs(ptop_phase_p95_change(a));
    const int64_t b_size = imaxabs(ptop_phase_p95_change(b));
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

bool ptop_phases_compare(const struct ptop_profile *left, const struct ptop_profile *right,
                         struct ptop_phase_comparison *out, struct ptop_error *err) {
    *out = (struct ptop_phase_comparison){0};
    TRY(ptop_phases_summarize(left, &out->summaries[PTOP_LEFT], err) &&
        ptop_phases_summarize(right, &out->summaries[PTOP_RIGHT], err) &&
        list_changes(left, right, out, err) && PTOP_NEW(out->by_size, out->len, err));
    memcpy(out->by_size, out->by_name, out->len * sizeof *out->by_size);
    qsort(out->by_size, out->len, sizeof *out->by_size, largest_change_first);
    return true;
}

void ptop_phase_comparison_free(struct ptop_phase_comparison *comparison) {
    for (uint32_t side = 0; side < PTOP_SIDES; side++)
        ptop_phase_summary_free(&comparison->summaries[side]);
    free(comparison->by_name);
    free(comparison->by_size);
    *comparison = (struct ptop_phase_comparison){0};
}
