#include "importers/unwind/address_spaces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/base/bisect.h"
#include "importers/symbols/jit_map.h"

enum {
    /* Lists run ahead of samples by a fraction of a second; older ones go when an image has more
     * modules than this in all of them. */
    MOST_MODULES_HELD = 1 << 17,
    FEWEST_EPOCHS_HELD = 16,
    /* After asking the kernel, the collector waits this many times what the answer cost. */
    REST_FACTOR = 20,
};

struct epoch {
    uint32_t number;
    struct ptop_modules *modules;
};

struct ptop_space {
    struct ptop_image image;
    uint32_t parent, fork_epoch; /* the parent's number is lower; 0 for none */
    bool has_ended;

    PTOP_ARRAY(struct epoch) epochs; /* by number */
    uint64_t modules_held;

    struct ptop_modules *mapped; /* the kernel's last answer */
    uint32_t mapped_epoch;
    int64_t asked_at, may_ask_at;

    struct ptop_jit_map *jit_map;
    int64_t jit_map_read_at;
};

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static struct ptop_space *find_space(const struct ptop_spaces *spaces, uint32_t number) {
    uint32_t row = ptop_map_get(&spaces->by_number, number);
    return row ? spaces->all.at[row - 1] : NULL;
}

static struct ptop_space *parent_of(const struct ptop_spaces *spaces,
                                    const struct ptop_space *space) {
    return space->parent ? find_space(spaces, space->parent) : NULL;
}

bool ptop_spaces_intern(struct ptop_spaces *spaces, struct ptop_image image,
                        struct ptop_space **out, struct ptop_error *err) {
    *out = find_space(spaces, image.number);
    if (*out)
        return true;
    TRY(PTOP_RESERVE(&spaces->all, (size_t)spaces->all.len + 1, err));
    uint32_t *row = ptop_map_slot(&spaces->by_number, image.number, err);
    TRY(row && PTOP_NEW(*out, 1, err));
    (*out)->image = (struct ptop_image){image.number, PTOP_MAX(image.pid, 0)};
    spaces->all.at[spaces->all.len++] = *out;
    *row = spaces->all.len;
    return true;
}

/* How many of the epochs that have a list are at most `number`. */
static uint32_t count_up_to(const struct ptop_space *space, uint32_t number) {
    uint32_t count;
    PTOP_BISECT(count, space->epochs.len, space->epochs.at[count].number <= number);
    return count;
}

static void drop_oldest(struct ptop_space *space, uint32_t count) {
    if (count == 0)
        return;
    struct epoch *epochs = space->epochs.at;
    for (uint32_t i = 0; i < count; i++) {
        space->modules_held -= epochs[i].modules->len;
        ptop_modules_release(epochs[i].modules);
    }
    space->epochs.len -= count;
    memmove(epochs, epochs + count, space->epochs.len * sizeof *epochs);
}

bool ptop_space_add_list(struct ptop_space *space, uint32_t epoch, struct ptop_modules *modules,
                         struct ptop_error *err) {
    if (space->modules_held > MOST_MODULES_HELD && space->epochs.len > FEWEST_EPOCHS_HELD)
        drop_oldest(space, space->epochs.len / 4);
    if (!PTOP_RESERVE(&space->epochs, (size_t)space->epochs.len + 1, err)) {
        ptop_modules_release(modules);
        return false;
    }
    uint32_t before = count_up_to(space, epoch);
    struct epoch *place = space->epochs.at + before;
    if (before == 0 || place[-1].number != epoch) {
        memmove(place + 1, place, (space->epochs.len++ - before) * sizeof *place);
        *place = (struct epoch){epoch, modules};
        space->modules_held += modules->len;
    } else if (modules->len >= place[-1].modules->len) {
        /* Two threads' lists may come in either order, but the later one is the longer. */
        space->modules_held += modules->len - place[-1].modules->len;
        ptop_modules_release(place[-1].modules);
        place[-1].modules = modules;
    } else {
        ptop_modules_release(modules);
    }
    return true;
}

bool ptop_spaces_fork(struct ptop_spaces *spaces, struct ptop_space *child, uint32_t parent,
                      uint32_t epoch, struct ptop_error *err) {
    if (child->parent || parent >= child->image.number)
        return true;
    child->parent = parent;
    child->fork_epoch = epoch;
    const struct ptop_space *source = parent_of(spaces, child);
    if (!source)
        return true;
    if (!child->mapped && source->mapped_epoch == epoch) {
        child->mapped = ptop_modules_share(source->mapped);
        child->mapped_epoch = epoch;
    }
    uint32_t before = count_up_to(source, epoch);
    if (before == 0)
        return true;
    struct epoch inherited = source->epochs.at[before - 1];
    return ptop_space_add_list(child, inherited.number, ptop_modules_share(inherited.modules), err);
}

static void free_space(struct ptop_space *space) {
    drop_oldest(space, space->epochs.len);
    free(space->epochs.at);
    ptop_modules_release(space->mapped);
    ptop_jit_map_free(space->jit_map);
    free(space);
}

static void forget(struct ptop_spaces *spaces, uint32_t number) {
    uint32_t row = ptop_map_get(&spaces->by_number, number);
    struct ptop_space *space = spaces->all.at[row - 1], *last = spaces->all.at[--spaces->all.len];
    spaces->all.at[row - 1] = last;
    ptop_map_remove(&spaces->by_number, number);
    /* The key is there, and the map has just lost one: it has no need to grow. */
    struct ptop_error unused;
    if (last != space)
        *ptop_map_slot(&spaces->by_number, last->image.number, &unused) = row;
    free_space(space);
}

void ptop_spaces_end(struct ptop_spaces *spaces, uint32_t number) {
    struct ptop_space *space = find_space(spaces, number);
    if (!space || space->has_ended)
        return;
    space->has_ended = true;
    space->image.pid = 0; /* it may be another's by now */
    if (space->epochs.len > FEWEST_EPOCHS_HELD)
        drop_oldest(space, space->epochs.len - FEWEST_EPOCHS_HELD);
    ptop_jit_map_free(space->jit_map);
    space->jit_map = NULL;

    uint32_t *place = &spaces->ended[spaces->ended_count % PTOP_ENDED_SPACES];
    if (spaces->ended_count++ >= PTOP_ENDED_SPACES)
        forget(spaces, *place);
    *place = number;
}

void ptop_spaces_free(struct ptop_spaces *spaces) {
    for (uint32_t i = 0; i < spaces->all.len; i++)
        free_space(spaces->all.at[i]);
    free(spaces->all.at);
    ptop_map_free(&spaces->by_number);
    ptop_objects_free(&spaces->objects);
}

/* An answer from after the sample holds all that a new one would. */
static bool ask_kernel(struct ptop_objects *objects, struct ptop_moment moment,
                       const struct ptop_modules *listed, struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    if (!space->image.pid ||
        (moment.time <= space->asked_at && moment.epoch <= space->mapped_epoch))
        return true;
    int64_t now = read_clock(CLOCK_MONOTONIC);
    if (now < space->may_ask_at)
        return true;
    uint32_t objects_before = objects->all.len;
    int64_t started = read_clock(CLOCK_THREAD_CPUTIME_ID);
    struct ptop_modules *mapped;
    TRY(ptop_modules_from_process(objects, space->image.pid, listed, &mapped, err));
    space->asked_at = now;
    /* A program that has just loaded something is likely to load more. */
    if (objects->all.len == objects_before)
        space->may_ask_at = now + REST_FACTOR * (read_clock(CLOCK_THREAD_CPUTIME_ID) - started);
    if (mapped) {
        ptop_modules_release(space->mapped);
        space->mapped = mapped;
        space->mapped_epoch = moment.epoch;
    }
    return true;
}

static const struct ptop_module *find_mapped(struct ptop_moment moment, uint64_t address) {
    const struct ptop_space *space = moment.space;
    return space->mapped_epoch == moment.epoch ? ptop_modules_find(space->mapped, address) : NULL;
}

static bool find_in_space(struct ptop_objects *objects, struct ptop_moment moment, uint64_t address,
                          const struct ptop_module **out, struct ptop_error *err) {
    const struct ptop_space *space = moment.space;
    uint32_t before = count_up_to(space, moment.epoch);
    const struct ptop_modules *listed = before ? space->epochs.at[before - 1].modules : NULL;
    bool is_current = before && space->epochs.at[before - 1].number == moment.epoch;
    bool is_over = before < space->epochs.len;

    *out = is_current ? ptop_modules_find(listed, address) : NULL;
    if (!*out)
        *out = find_mapped(moment, address);
    if (*out)
        return true;
    if (is_over) {
        /* Another thread may have loaded it between the epoch's last list and its end. */
        *out = ptop_modules_find(space->epochs.at[before].modules, address);
    } else {
        TRY(ask_kernel(objects, moment, listed, err));
        *out = find_mapped(moment, address);
    }
    /* Most modules outlast a dlclose. */
    if (!*out && !is_current)
        *out = ptop_modules_find(listed, address);
    if (!*out && space->mapped_epoch < moment.epoch)
        *out = ptop_modules_find(space->mapped, address);
    return true;
}

bool ptop_spaces_find(struct ptop_spaces *spaces, struct ptop_moment moment, uint64_t address,
                      struct ptop_module *out, struct ptop_error *err) {
    /* A child that died young may have run in a library that only its parent lived to list. */
    const struct ptop_module *found = NULL;
    while (moment.space && !found) {
        TRY(find_in_space(&spaces->objects, moment, address, &found, err));
        moment.epoch = moment.space->fork_epoch;
        moment.space = found ? NULL : parent_of(spaces, moment.space);
    }
    *out = found ? *found : (struct ptop_module){0};
    return true;
}

bool ptop_space_may_make_code(const struct ptop_space *space) {
    return !space->mapped || space->mapped->has_made_code;
}

bool ptop_space_name_code(struct ptop_moment moment, uint64_t address, const char **out,
                          struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    *out = NULL;
    if (!space->image.pid)
        return true;
    if (!space->jit_map) {
        char path[sizeof "/tmp/perf-2147483647.map" + 1];
        snprintf(path, sizeof path, "/tmp/perf-%" PRId32 ".map", space->image.pid);
        TRY(ptop_jit_map_new(path, &space->jit_map, err));
    }
    if (moment.time >= space->jit_map_read_at) {
        bool has_changed;
        space->jit_map_read_at = read_clock(CLOCK_MONOTONIC);
        TRY(ptop_jit_map_refresh(space->jit_map, &has_changed, err));
    }
    *out = ptop_jit_map_find(space->jit_map, address);
    return true;
}
