#include "importers/unwind/address_spaces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/bisect.h"
#include "core/base/clock.h"
#include "importers/symbols/jit_map.h"

enum {
    /* Module lists arrive a fraction of a second before their samples. Older lists are dropped
     * when all of an image's lists together hold more modules than this. */
    MOST_MODULES_HELD = 1 << 17,
    FEWEST_LISTS_HELD = 16,
    MOST_UNMAPS_HELD = 1 << 16,
    /* After reading /proc/PID/maps, wait this many times as long as the read took. */
    REST_FACTOR = 20,
};

struct listing {
    int64_t period;
    struct ptop_modules *modules;
};

struct ptop_space {
    struct ptop_image image;
    uint32_t parent; /* its number is lower; 0 for none */
    int64_t fork_period;
    bool has_ended, is_past;
    struct ptop_root *root;
    bool is_root_known, has_sought_process;
    struct ptop_program_name program;

    PTOP_ARRAY(int64_t) unmaps;       /* the starts of periods, in order */
    PTOP_ARRAY(struct listing) lists; /* by period */
    uint64_t modules_held;

    struct ptop_modules *mapped; /* the kernel's last answer */
    int64_t mapped_period;
    int64_t asked_at, may_ask_at;

    struct ptop_jit_map *jit_map;
    int64_t jit_map_read_at;
};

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
    (*out)->image =
        (struct ptop_image){image.number, PTOP_MAX(image.pid, 0), PTOP_MAX(image.inner_pid, 0)};
    (*out)->is_past = spaces->are_past;
    spaces->all.at[spaces->all.len++] = *out;
    *row = spaces->all.len;
    return true;
}

static uint32_t count_unmaps_up_to(const struct ptop_space *space, int64_t time) {
    uint32_t count;
    PTOP_BISECT(count, space->unmaps.len, space->unmaps.at[count] <= time);
    return count;
}

static bool note_unmap(struct ptop_space *space, int64_t time, struct ptop_error *err) {
    if (space->unmaps.len == MOST_UNMAPS_HELD) {
        space->unmaps.len /= 2;
        memcpy(space->unmaps.at, space->unmaps.at + space->unmaps.len,
               space->unmaps.len * sizeof time);
    }
    const uint32_t before = count_unmaps_up_to(space, time);
    if (time <= PTOP_FIRST_PERIOD || (before != 0 && space->unmaps.at[before - 1] == time))
        return true;
    TRY(PTOP_RESERVE(&space->unmaps, (size_t)space->unmaps.len + 1, err));
    int64_t *place = space->unmaps.at + before;
    memmove(place + 1, place, (space->unmaps.len++ - before) * sizeof time);
    *place = time;
    return true;
}

static int64_t period_at(const struct ptop_space *space, int64_t time) {
    const uint32_t before = count_unmaps_up_to(space, time);
    return before ? space->unmaps.at[before - 1] : PTOP_FIRST_PERIOD;
}

bool ptop_space_moment(struct ptop_space *space, int64_t period, int64_t time,
                       struct ptop_moment *out, struct ptop_error *err) {
    *out = (struct ptop_moment){
        space, period == PTOP_PERIOD_BY_TIME ? period_at(space, time) : period, time};
    return note_unmap(space, period, err);
}

/* How many lists are of this period or an earlier one. */
static uint32_t count_up_to(const struct ptop_space *space, int64_t period) {
    uint32_t count;
    PTOP_BISECT(count, space->lists.len, space->lists.at[count].period <= period);
    return count;
}

static void drop_oldest(struct ptop_space *space, uint32_t count) {
    if (count == 0)
        return;
    struct listing *lists = space->lists.at;
    for (uint32_t i = 0; i < count; i++) {
        space->modules_held -= lists[i].modules->len;
        ptop_modules_release(lists[i].modules);
    }
    space->lists.len -= count;
    memmove(lists, lists + count, space->lists.len * sizeof *lists);
}

/* Takes over the caller's reference. */
static bool put_list(struct ptop_space *space, int64_t period, struct ptop_modules *modules,
                     bool is_latest, struct ptop_error *err) {
    if (space->modules_held > MOST_MODULES_HELD && space->lists.len > FEWEST_LISTS_HELD)
        drop_oldest(space, space->lists.len / 4);
    if (!PTOP_RESERVE(&space->lists, (size_t)space->lists.len + 1, err)) {
        ptop_modules_release(modules);
        return false;
    }
    uint32_t before = count_up_to(space, period);
    struct listing *place = space->lists.at + before;
    if (before == 0 || place[-1].period != period) {
        memmove(place + 1, place, (space->lists.len++ - before) * sizeof *place);
        *place = (struct listing){period, modules};
        space->modules_held += modules->len;
    } else if (is_latest || modules->len >= place[-1].modules->len) {
        /* Two threads' lists may come in either order, but the later one is the longer. */
        space->modules_held += (uint64_t)modules->len - place[-1].modules->len;
        ptop_modules_release(place[-1].modules);
        place[-1].modules = modules;
    } else {
        ptop_modules_release(modules);
    }
    return true;
}

/* A process may enter a container at any time, so this is asked whenever its files are needed. */
static bool view_process(struct ptop_objects *objects, struct ptop_space *space,
                         struct ptop_process_view *out, struct ptop_error *err) {
    struct ptop_root *root;
    bool is_known = false;
    TRY(!space->image.pid || !ptop_proc_is_ours() ||
        ptop_roots_of_process(&objects->roots, space->image.pid, &root, &is_known, err));
    if (is_known) {
        if (root != space->root) {
            ptop_jit_map_free(space->jit_map);
            space->jit_map = NULL;
        }
        ptop_root_release(space->root);
        space->root = root;
        if (!space->is_root_known && !space->parent)
            ptop_program_name_read(space->image.pid, root, &space->program);
        space->is_root_known = true;
        if (!space->image.inner_pid)
            space->image.inner_pid = ptop_proc_inner_pid(space->image.pid);
    }
    *out = (struct ptop_process_view){space->image.pid, space->root, space->is_root_known,
                                      &space->program};
    return true;
}

bool ptop_spaces_load(struct ptop_spaces *spaces, struct ptop_moment moment,
                      const struct ptop_loaded_files *files, struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    /* The preload in another pid namespace tells only the pid that it has there. */
    if (!space->image.pid && space->image.inner_pid && !space->has_sought_process) {
        space->has_sought_process = true;
        TRY(ptop_modules_find_process(space->image.inner_pid, files, &space->image.pid, err));
    }
    struct ptop_process_view process;
    struct ptop_modules *modules;
    return view_process(&spaces->objects, space, &process, err) &&
           ptop_modules_from_loader(&spaces->objects, process, files, &modules, err) &&
           put_list(space, moment.period, modules, false, err);
}

bool ptop_spaces_map(struct ptop_spaces *spaces, struct ptop_moment moment,
                     const struct ptop_mapping *mapping, struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    const uint32_t before = count_up_to(space, moment.period);
    struct ptop_modules *modules;
    bool replaces;
    struct ptop_process_view process;
    TRY(view_process(&spaces->objects, space, &process, err));
    TRY(ptop_modules_with_mapping(&spaces->objects, process,
                                  before ? space->lists.at[before - 1].modules : NULL, mapping,
                                  &modules, &replaces, err));
    return !modules ||
           (put_list(space, replaces ? moment.time : moment.period, modules, true, err) &&
            (!replaces || note_unmap(space, moment.time, err)));
}

bool ptop_spaces_fork(struct ptop_spaces *spaces, struct ptop_space *child, struct ptop_fork fork,
                      int64_t time, struct ptop_error *err) {
    if (child->parent || fork.parent_image >= child->image.number)
        return true;
    child->parent = fork.parent_image;
    const struct ptop_space *parent = parent_of(spaces, child);
    child->fork_period = fork.period != PTOP_PERIOD_BY_TIME ? fork.period
                         : parent                           ? period_at(parent, time)
                                                            : PTOP_FIRST_PERIOD;
    TRY(note_unmap(child, child->fork_period, err));
    if (!parent)
        return true;
    child->program = parent->program;
    if (!child->root && !child->is_root_known && !child->has_ended)
        child->root = ptop_root_share(parent->root);
    struct ptop_process_view process;
    TRY(!parent->root || view_process(&spaces->objects, child, &process, err));
    if (!child->mapped && parent->mapped_period == child->fork_period) {
        child->mapped = ptop_modules_share(parent->mapped);
        child->mapped_period = child->fork_period;
    }
    uint32_t before = count_up_to(parent, child->fork_period);
    if (before == 0)
        return true;
    struct listing inherited = parent->lists.at[before - 1];
    return put_list(child, inherited.period, ptop_modules_share(inherited.modules), false, err);
}

static void free_space(struct ptop_space *space) {
    drop_oldest(space, space->lists.len);
    free(space->lists.at);
    free(space->unmaps.at);
    ptop_modules_release(space->mapped);
    ptop_jit_map_free(space->jit_map);
    ptop_root_release(space->root);
    free(space);
}

static void forget(struct ptop_spaces *spaces, uint32_t number) {
    uint32_t row = ptop_map_get(&spaces->by_number, number);
    struct ptop_space *space = spaces->all.at[row - 1], *last = spaces->all.at[--spaces->all.len];
    spaces->all.at[row - 1] = last;
    ptop_map_remove(&spaces->by_number, number);
    /* This cannot fail: the key exists, and another was just removed, so the map need not
     * grow. */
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
    space->image.pid = space->image.inner_pid = 0; /* it may be another's by now */
    ptop_root_release(space->root);
    space->root = NULL;
    space->is_root_known = false;
    if (space->lists.len > FEWEST_LISTS_HELD)
        drop_oldest(space, space->lists.len - FEWEST_LISTS_HELD);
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

/* If the maps were read after the sample was taken, reading them again would add nothing. */
static bool ask_kernel(struct ptop_objects *objects, struct ptop_moment moment,
                       const struct ptop_modules *listed, struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    if (!space->image.pid ||
        (moment.time <= space->asked_at && moment.period <= space->mapped_period))
        return true;
    int64_t now = ptop_now();
    if (now < space->may_ask_at)
        return true;
    uint32_t objects_before = objects->all.len;
    int64_t started = ptop_clock_read(CLOCK_THREAD_CPUTIME_ID);
    struct ptop_modules *mapped;
    struct ptop_process_view process;
    TRY(view_process(objects, space, &process, err) &&
        ptop_modules_from_process(objects, process, listed, &mapped, err));
    space->asked_at = now;
    /* A program that has just loaded something is likely to load more. */
    if (objects->all.len == objects_before)
        space->may_ask_at =
            now + REST_FACTOR * (ptop_clock_read(CLOCK_THREAD_CPUTIME_ID) - started);
    if (mapped) {
        ptop_modules_release(space->mapped);
        space->mapped = mapped;
        space->mapped_period = moment.period;
    }
    return true;
}

static const struct ptop_module *find_mapped(struct ptop_moment moment, uint64_t address) {
    const struct ptop_space *space = moment.space;
    return space->mapped_period == moment.period ? ptop_modules_find(space->mapped, address) : NULL;
}

static bool find_in_space(struct ptop_objects *objects, struct ptop_moment moment, uint64_t address,
                          const struct ptop_module **out, struct ptop_error *err) {
    const struct ptop_space *space = moment.space;
    uint32_t before = count_up_to(space, moment.period);
    const struct ptop_modules *listed = before ? space->lists.at[before - 1].modules : NULL;
    bool is_current = before && space->lists.at[before - 1].period == moment.period;
    bool is_over = before < space->lists.len;

    *out = is_current ? ptop_modules_find(listed, address) : NULL;
    if (!*out)
        *out = find_mapped(moment, address);
    if (*out)
        return true;
    if (is_over) {
        /* Another thread may have loaded it between the period's last list and its end. */
        *out = ptop_modules_find(space->lists.at[before].modules, address);
    } else {
        TRY(ask_kernel(objects, moment, listed, err));
        *out = find_mapped(moment, address);
    }
    /* Most modules outlast a dlclose. */
    if (!*out && !is_current)
        *out = ptop_modules_find(listed, address);
    if (!*out && space->mapped_period < moment.period)
        *out = ptop_modules_find(space->mapped, address);
    return true;
}

bool ptop_spaces_find(struct ptop_spaces *spaces, struct ptop_moment moment, uint64_t address,
                      struct ptop_module *out, struct ptop_error *err) {
    /* A short-lived child may have run in a library that only its parent's list shows. */
    const struct ptop_module *found = NULL;
    while (moment.space && !found) {
        TRY(find_in_space(&spaces->objects, moment, address, &found, err));
        moment.period = moment.space->fork_period;
        moment.space = found ? NULL : parent_of(spaces, moment.space);
    }
    *out = found ? *found : (struct ptop_module){0};
    return true;
}

struct ptop_image ptop_space_image(const struct ptop_space *space) {
    return space->image;
}

const struct ptop_module *ptop_space_seek_module(const struct ptop_space *space,
                                                 bool (*is_wanted)(const struct ptop_module *)) {
    const struct ptop_modules *lists[] = {
        space->lists.len ? space->lists.at[space->lists.len - 1].modules : NULL, space->mapped};
    for (size_t i = 0; i < PTOP_COUNT(lists); i++)
        for (uint32_t row = 0; lists[i] && row < lists[i]->len; row++)
            if (is_wanted(&lists[i]->at[row]))
                return &lists[i]->at[row];
    return NULL;
}

bool ptop_space_may_make_code(const struct ptop_space *space) {
    return !space->mapped || space->mapped->has_made_code;
}

bool ptop_space_name_code(struct ptop_moment moment, uint64_t address, const char **out,
                          struct ptop_error *err) {
    struct ptop_space *space = moment.space;
    *out = NULL;
    if (!space->jit_map) {
        /* A process that was never seen to have a root of its own is taken to share ptop's. */
        const bool is_placed = space->image.pid || space->root || space->is_past;
        const int32_t pid = space->image.inner_pid ? space->image.inner_pid : space->image.pid;
        const char *folder = is_placed ? ptop_root_tmp(space->root) : NULL;
        if (!folder || !pid)
            return true;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/perf-%" PRId32 ".map", folder, pid);
        TRY(ptop_jit_map_new(path, &space->jit_map, err));
        struct stat process;
        snprintf(path, sizeof path, "/proc/%" PRId32, space->image.pid);
        if (stat(path, &process) == 0)
            ptop_jit_map_trust(space->jit_map, process.st_uid);
    }
    if (moment.time >= space->jit_map_read_at) {
        bool has_changed;
        space->jit_map_read_at = ptop_now();
        TRY(ptop_jit_map_refresh(space->jit_map, &has_changed, err));
    }
    *out = ptop_jit_map_find(space->jit_map, address);
    return true;
}
