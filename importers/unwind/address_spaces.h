/* importers/unwind/address_spaces.h: the address space of each image, through time.
 * Zeroed spaces are empty. */
#ifndef PTOP_IMPORTERS_UNWIND_ADDRESS_SPACES_H
#define PTOP_IMPORTERS_UNWIND_ADDRESS_SPACES_H

#include "importers/unwind/modules.h"

/* How many ended images are kept, for children whose fork records have not arrived yet. */
enum { PTOP_ENDED_SPACES = 256 };

struct ptop_space;

struct ptop_spaces {
    struct ptop_objects objects;
    PTOP_ARRAY(struct ptop_space *) all;
    struct ptop_map by_number;         /* to a row of `all`, plus one */
    uint32_t ended[PTOP_ENDED_SPACES]; /* a ring of image numbers */
    uint64_t ended_count;
    bool are_past; /* of processes that another profiler recorded */
};

/* An image as it was when a sample was taken. */
struct ptop_moment {
    struct ptop_space *space;
    int64_t period, time;
};

/* *out is valid until the next image ends. */
bool ptop_spaces_intern(struct ptop_spaces *spaces, struct ptop_image image,
                        struct ptop_space **out, struct ptop_error *err);
/* `period` may be PTOP_PERIOD_BY_TIME. Any other is also noted as a time when code was unmapped. */
bool ptop_space_moment(struct ptop_space *space, int64_t period, int64_t time,
                       struct ptop_moment *out, struct ptop_error *err);
/* The loader's list, which is not empty. */
bool ptop_spaces_load(struct ptop_spaces *spaces, struct ptop_moment moment,
                      const struct ptop_loaded_files *files, struct ptop_error *err);
/* Mappings must come in the order of their times. */
bool ptop_spaces_map(struct ptop_spaces *spaces, struct ptop_moment moment,
                     const struct ptop_mapping *mapping, struct ptop_error *err);
bool ptop_spaces_fork(struct ptop_spaces *spaces, struct ptop_space *child, struct ptop_fork fork,
                      int64_t time, struct ptop_error *err);
void ptop_spaces_end(struct ptop_spaces *spaces, uint32_t number);
void ptop_spaces_free(struct ptop_spaces *spaces);

/* *out is zeroed when nothing is known to be there. */
bool ptop_spaces_find(struct ptop_spaces *spaces, struct ptop_moment moment, uint64_t address,
                      struct ptop_module *out, struct ptop_error *err);
/* Its pid is 0 once it has ended. */
struct ptop_image ptop_space_image(const struct ptop_space *space);
/* One of the modules that it was last known to have, or NULL. Valid until the next call. */
const struct ptop_module *ptop_space_seek_module(const struct ptop_space *space,
                                                 bool (*is_wanted)(const struct ptop_module *));
/* False once /proc has shown that all of the image's code belongs to binaries. */
bool ptop_space_may_make_code(const struct ptop_space *space);
/* The name of JIT code, from the process's JIT map, or NULL. Valid until the next call. */
bool ptop_space_name_code(struct ptop_moment moment, uint64_t address, const char **out,
                          struct ptop_error *err);

#endif
