#include "record/collector/threads.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"

uint32_t ptop_process_key(const struct ptop_ring_origin *origin) {
    return origin->is_foreign ? ~origin->image : (uint32_t)origin->pid;
}

static uint64_t thread_key(const struct ptop_ring_origin *origin) {
    return ptop_pair(ptop_process_key(origin), (uint32_t)origin->tid);
}

static bool map_set(struct ptop_map *map, uint64_t key, uint32_t value, struct ptop_error *err) {
    uint32_t *slot = ptop_map_slot(map, key, err);
    TRY(slot);
    *slot = value;
    return true;
}

static bool intern_number(struct ptop_profile *profile, int32_t number, ptop_string_id *out,
                          struct ptop_error *err) {
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    return ptop_intern_string(profile, ptop_text_of(digits), out, err);
}

static bool intern_name(struct ptop_profile *profile, const struct ptop_ring_origin *origin,
                        ptop_string_id *out, struct ptop_error *err) {
    const struct ptop_text name = {origin->name, strnlen(origin->name, sizeof origin->name)};
    return ptop_intern_string(profile, name, out, err);
}

bool ptop_thread_table_list(struct ptop_thread_table *thread_table,
                            const struct ptop_ring_origin *origin, ptop_thread_id *out,
                            struct ptop_error *err) {
    const uint32_t known = ptop_map_get(&thread_table->row_of_thread, thread_key(origin));
    if (known) {
        out->i = known - 1;
        return true;
    }
    struct ptop_profile *profile = thread_table->profile;
    const uint32_t process = ptop_process_key(origin);
    const struct ptop_listed_thread listed = {
        origin->image, ptop_map_get(&thread_table->last_of_process, process), 0};
    TRY(PTOP_PUSH(&thread_table->threads, err, listed));
    TRY(ptop_add_thread(profile, out, err));
    struct ptop_thread *thread = &profile->threads.at[out->i];
    thread->process_name.i = ptop_map_get(&thread_table->name_of_process, process);
    TRY(intern_number(profile, origin->pid, &thread->pid, err));
    TRY(intern_number(profile, origin->tid, &thread->tid, err));
    TRY(intern_name(profile, origin, &thread->name, err));
    TRY(map_set(&thread_table->last_of_process, process, out->i + 1, err));
    return map_set(&thread_table->row_of_thread, thread_key(origin), out->i + 1, err);
}

static bool name_process(struct ptop_thread_table *thread_table, uint32_t process,
                         ptop_string_id name, struct ptop_error *err) {
    for (uint32_t next = ptop_map_get(&thread_table->last_of_process, process); next != 0;
         next = thread_table->threads.at[next - 1].previous)
        thread_table->profile->threads.at[next - 1].process_name = name;
    return name.i == 0 || map_set(&thread_table->name_of_process, process, name.i, err);
}

/* A main thread is listed only with its modules or a sample, which leaves out the many forked
 * children that do nothing. Its name is the process's. */
bool ptop_thread_table_name(struct ptop_thread_table *thread_table,
                            const struct ptop_ring_origin *origin, struct ptop_error *err) {
    const bool is_main = origin->pid == origin->tid;
    ptop_string_id name;
    TRY(intern_name(thread_table->profile, origin, &name, err));
    if (!is_main || ptop_map_get(&thread_table->row_of_thread, thread_key(origin))) {
        ptop_thread_id thread;
        TRY(ptop_thread_table_list(thread_table, origin, &thread, err));
        if (origin->image < thread_table->threads.at[thread.i].image)
            return true;
        thread_table->threads.at[thread.i].image = origin->image;
        thread_table->profile->threads.at[thread.i].name = name;
    }
    return !is_main || name_process(thread_table, ptop_process_key(origin), name, err);
}

void ptop_thread_table_free(struct ptop_thread_table *thread_table) {
    free(thread_table->threads.at);
    ptop_map_free(&thread_table->row_of_thread);
    ptop_map_free(&thread_table->last_of_process);
    ptop_map_free(&thread_table->name_of_process);
}
