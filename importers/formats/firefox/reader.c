/* Follows a raw file's indexes, process by process and thread by thread. */
#include "importers/formats/firefox/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/formats/aggregates.h"
#include "importers/formats/firefox/describe.h"
#include "importers/formats/firefox/events.h"

static bool read_parent(struct row row, uint32_t *parent) {
    const bool by_offset = table_has(row.table, STACK_PREFIX_OFFSET);
    const uint32_t column = by_offset ? STACK_PREFIX_OFFSET : STACK_PREFIX;
    uint32_t value;
    TRY(row_index(row, column, "stacks", row.table->length, !by_offset, &value));
    if (value == (by_offset ? 0 : PTOP_NO_ROW)) {
        *parent = PTOP_NO_ROW;
        return true;
    }
    *parent = by_offset ? row.index - value : value;
    return (by_offset ? value <= row.index : value < row.index) ||
           ROW_REFUSE(row, column,
                      "a parent that comes before its child, so that there is no cycle",
                      "the parent of stack %" PRIu32 " is not an earlier stack", row.index);
}

static bool resolve_stacks(const struct resolver *resolver, const struct raw_tables *tables,
                           struct resolved_tables *out) {
    const struct table *stacks = &tables->stacks;
    struct ptop_profile *profile = resolver->profile;
    TRY(table_require(stacks, STACK_FRAME, resolver->err) &&
        table_require(stacks,
                      table_has(stacks, STACK_PREFIX_OFFSET) ? STACK_PREFIX_OFFSET : STACK_PREFIX,
                      resolver->err));
    const bool has_own_category = !table_has(&tables->frames, FRAME_CATEGORY);
    out->first_stack = profile->stacks.len;
    out->stack_count = stacks->length;
    EACH_ROW(row, stacks, resolver->err) {
        uint32_t frame, parent;
        ptop_stack_id stack;
        ptop_category_id category = {0};
        TRY(row_index(row, STACK_FRAME, "frames", out->locations.len, false, &frame) &&
            read_parent(row, &parent));
        TRY(!has_own_category || resolve_category(resolver, row, STACK_CATEGORY, &category));
        TRY(ptop_add_stack(profile,
                           (ptop_stack_id){parent == PTOP_NO_ROW ? 0 : out->first_stack + parent},
                           out->locations.at[frame], &stack, row.err));
        if (category.i)
            profile->stacks.category[stack.i] = category;
    }
    return true;
}

static bool resolve_tables(const struct resolver *resolver, const struct raw_tables *tables,
                           struct resolved_tables *out) {
    return (resolver->is_processed ? resolve_processed_frames
                                   : resolve_gecko_frames)(resolver, tables, out) &&
           resolve_stacks(resolver, tables, out);
}

static void free_tables(struct resolved_tables *tables) {
    free(tables->numbering.functions.at);
    free(tables->numbering.resources.at);
    free(tables->locations.at);
}

/* Moves the strings to the profile, where payloads refer to them. */
static bool keep_strings(const struct resolver *resolver, struct raw_tables *tables,
                         struct ptop_string_list *borrowed, uint32_t *row) {
    *row = resolver->profile->payload_strings.len;
    TRY(PTOP_PUSH(&resolver->profile->payload_strings, resolver->err, tables->strings));
    *borrowed = tables->strings;
    tables->strings = (struct ptop_string_list){0};
    return true;
}

/* What the threads of one process have in common. */
struct shared {
    struct ptop_string_list strings;
    uint32_t strings_row;
    struct resolved_tables tables;
};

static bool resolve_events(const struct resolver *resolver, struct raw_thread *raw,
                           const struct resolved_tables *tables, ptop_thread_id thread) {
    return (!raw->samples || events_resolve_samples(resolver, raw->samples, tables, thread)) &&
           resolve_markers(resolver, raw, tables, thread) &&
           events_resolve_allocations(resolver, raw, tables, thread);
}

static bool resolve_thread(const struct resolver *resolver, struct raw_thread *raw,
                           const struct shared *shared) {
    struct ptop_numbering *numbering = resolver->import->numbering;
    ptop_thread_id id;
    TRY(ptop_add_thread(resolver->profile, &id, resolver->err));
    struct ptop_thread *thread = &resolver->profile->threads.at[id.i];
    *thread = (struct ptop_thread){.pid = raw->pid,
                                   .tid = raw->tid,
                                   .name = raw->name,
                                   .process_name = raw->process_name,
                                   .payload_strings = shared->strings_row};
    if (resolver->process->shared.stacks.layout)
        return resolve_events(resolver, raw, &shared->tables, id);

    struct ptop_string_list strings = shared->strings;
    TRY(!raw->tables.has_strings ||
        keep_strings(resolver, &raw->tables, &strings, &thread->payload_strings));
    struct resolved_tables own = {.strings = &strings};
    const bool ok = resolve_tables(resolver, &raw->tables, &own) &&
                    resolve_events(resolver, raw, &own, id) &&
                    (!numbering || PTOP_PUSH(&numbering->threads, resolver->err, own.numbering));
    if (ok && numbering)
        own.numbering = (struct ptop_table_numbering){0};
    free_tables(&own);
    return ok;
}

static int by_start(const void *a, const void *b) {
    const struct raw_library *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static bool resolve_process(struct resolver *resolver, struct raw_process *process) {
    struct raw_libraries *libraries = &process->shared.libraries;
    if (!resolver->is_processed && libraries->len)
        qsort(libraries->at, libraries->len, sizeof *libraries->at, by_start);
    resolver->process = process;
    if (!process->meta.has_start_time || !resolver->meta->has_start_time ||
        !nanoseconds_of(process->meta.start_time - resolver->meta->start_time,
                        &resolver->time_offset))
        resolver->time_offset = 0;

    const ptop_string_id pid =
        process->threads.len ? process->threads.at[0].pid : (ptop_string_id){0};
    struct shared shared = {.tables.strings = &shared.strings};
    bool ok = keep_strings(resolver, &process->shared, &shared.strings, &shared.strings_row) &&
              resolve_tables(resolver, &process->shared, &shared.tables);
    for (uint32_t i = 0; ok && i < process->threads.len; i++) {
        ok = resolve_thread(resolver, &process->threads.at[i], &shared);
        raw_thread_free(&process->threads.at[i]);
    }
    for (uint32_t i = 0; ok && i < process->counters.len; i++)
        ok = events_resolve_counter(resolver, &process->counters.at[i], pid);

    struct ptop_numbering *numbering = resolver->import->numbering;
    if (ok && numbering && !numbering->shared.functions.at && !numbering->shared.resources.at) {
        numbering->shared = shared.tables.numbering;
        shared.tables.numbering = (struct ptop_table_numbering){0};
    }
    free_tables(&shared.tables);
    return ok;
}

static bool require_member(bool present, const char *key, struct ptop_error *err) {
    if (present)
        return true;
    ptop_error_set(err, PTOP_E_INVALID, "the keys \"meta\" and \"threads\"", FIREFOX_HINT,
                   "this looks like a Firefox profile, but it has no \"%s\"", key);
    ptop_error_prepend(err, "%s", "");
    return false;
}

static bool resolve_file(struct resolver *resolver, struct raw_file *file) {
    TRY(require_member(file->root.meta.present, "meta", resolver->err) &&
        require_member(file->root.has_threads, "threads", resolver->err));
    TRY(raw_read_quoted_processes(file, resolver->import, resolver->err) &&
        describe_file(resolver, file) && resolve_process(resolver, &file->root));
    for (uint32_t i = 0; i < file->children.len; i++)
        TRY(resolve_process(resolver, &file->children.at[i]));

    struct ptop_numbering *numbering = resolver->import->numbering;
    if (!numbering)
        return true;
    numbering->has_time_zero =
        resolver->meta->has_profiling_start &&
        nanoseconds_of(resolver->meta->profiling_start, &numbering->time_zero);
    for (uint32_t i = 0; i < resolver->categories.len; i++)
        TRY(PTOP_PUSH(&numbering->categories, resolver->err, resolver->categories.at[i]));
    return ptop_numbering_merge(numbering, resolver->profile, !resolver->is_processed,
                                resolver->err);
}

static bool finish(void *state, struct ptop_import *import, const struct ptop_error *foreign,
                   struct ptop_error *err) {
    (void)foreign;
    struct resolver resolver = {.import = import, .profile = import->profile, .err = err};
    const bool ok =
        resolve_file(&resolver, state) && ptop_aggregates_estimate(import->profile, err);
    free(resolver.categories.at);
    if (!ok && err->code == PTOP_E_INVALID && import->profile->warnings.len)
        err->hint = "The file's version is newer than this ptop knows; get a newer ptop.";
    return ok;
}

static bool read_member(void *state, struct ptop_import *import, struct ptop_json *json,
                        struct ptop_text key) {
    return raw_read_member(state, import, json, key);
}

static enum ptop_match match(const void *state) {
    const struct raw_process *root = &((const struct raw_file *)state)->root;
    if (root->meta.present && root->has_threads)
        return PTOP_MATCH_SURE;
    return root->meta.version != 0 || root->meta.has_processed_version || root->threads.len
               ? PTOP_MATCH_MAYBE
               : PTOP_MATCH_NO;
}

static void release(void *state) {
    raw_file_free(state);
}

const struct ptop_json_format ptop_firefox_format = {
    sizeof(struct raw_file), raw_claims, read_member, match, finish, release, NULL};
