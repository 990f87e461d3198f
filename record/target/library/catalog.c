#include "record/target/library/catalog.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "record/target/library/fault.h"
#include "record/target/library/names.h"

struct id_list {
    ptop_id *at;
    uint32_t len, cap;
};

/* It stands for as long as anybody holds a lease on it. */
struct catalog {
    struct id_list phases;
    PTOP_ARRAY(ptop_lease) leases;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct catalog catalogs[PTOP_PHASE_ORIGIN_COUNT];
static ptop_lease last_lease;

static const ptop_fault *list_ids(const char *const *phases, size_t count, struct id_list *out) {
    struct ptop_map seen = {0};
    struct ptop_error err;
    const ptop_fault *fault = NULL;
    for (size_t i = 0; !fault && i < count; i++) {
        const ptop_id id = ptop_id_of(phases[i]);
        uint32_t *uses = ptop_map_slot(&seen, id, &err);
        if (!phases[i] || !*phases[i])
            fault = fault_new(FAULT_CATALOG_CONFLICT, "phase %zu has no name", i);
        else if (!id || !uses || !PTOP_PUSH(out, &err, id))
            fault = fault_no_memory();
        else if ((*uses)++)
            fault = fault_new(FAULT_CATALOG_CONFLICT, "\"%.200s\" is listed twice", phases[i]);
    }
    ptop_map_free(&seen);
    return fault;
}

static bool same_phases(const struct id_list *a, const struct id_list *b) {
    return a->len == b->len && (a->len == 0 || memcmp(a->at, b->at, a->len * sizeof *a->at) == 0);
}

/* May take `phases`, and leave it empty. */
static const ptop_fault *add_lease(ptop_owner owner, struct id_list *phases, ptop_lease *lease) {
    struct catalog *catalog = &catalogs[owner];
    struct ptop_error err;
    if (catalog->leases.len && !same_phases(&catalog->phases, phases))
        return fault_new(FAULT_CATALOG_CONFLICT, "\"%s\" has another catalog",
                         ptop_phase_origin_name((enum ptop_phase_origin)owner));
    if (!PTOP_PUSH(&catalog->leases, &err, last_lease + 1))
        return fault_no_memory();
    *lease = ++last_lease;
    if (catalog->leases.len == 1) {
        catalog->phases = *phases;
        *phases = (struct id_list){0};
    }
    return NULL;
}

const ptop_fault *ptop_catalog_register(ptop_owner owner, const char *const *phases, size_t count,
                                        ptop_lease *lease) {
    ptop_lease unwanted;
    lease = lease ? lease : &unwanted;
    *lease = 0;
    if (!is_owner(owner))
        return fault_new(FAULT_SOURCE, "the source is neither PTOP_APP nor PTOP_RENDER");
    struct id_list ids = {0};
    const ptop_fault *fault = list_ids(phases, count, &ids);
    if (!fault) {
        pthread_mutex_lock(&lock);
        fault = add_lease(owner, &ids, lease);
        pthread_mutex_unlock(&lock);
    }
    free(ids.at);
    return fault;
}

static void drop_lease(struct catalog *catalog, ptop_lease lease) {
    for (uint32_t i = 0; i < catalog->leases.len; i++)
        if (catalog->leases.at[i] == lease)
            catalog->leases.at[i] = catalog->leases.at[--catalog->leases.len];
    if (catalog->leases.len == 0) {
        free(catalog->phases.at);
        free(catalog->leases.at);
        *catalog = (struct catalog){0};
    }
}

void ptop_catalog_release(ptop_lease lease) {
    pthread_mutex_lock(&lock);
    for (size_t source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++)
        drop_lease(&catalogs[source], lease);
    pthread_mutex_unlock(&lock);
}

static bool copy_catalogs(struct ptop_profile *profile, struct ptop_map *names,
                          struct ptop_error *err) {
    for (uint32_t source = 0; source < PTOP_PHASE_ORIGIN_COUNT; source++) {
        for (uint32_t i = 0; i < catalogs[source].phases.len; i++) {
            const ptop_id id = catalogs[source].phases.at[i];
            ptop_string_id name;
            TRY(ptop_intern_string(profile, names_text(id), &name, err) &&
                PTOP_PUSH(&profile->phase_log.catalog[source], err, name));
            uint32_t *slot = ptop_map_slot(names, ptop_pair(source, id), err);
            TRY(slot);
            *slot = name.i;
        }
    }
    return true;
}

bool catalog_freeze(struct ptop_profile *profile, struct ptop_map *names, struct ptop_error *err) {
    pthread_mutex_lock(&lock);
    const bool ok = copy_catalogs(profile, names, err);
    pthread_mutex_unlock(&lock);
    return ok;
}
