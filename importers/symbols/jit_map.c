#include "importers/symbols/jit_map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/strings.h"
#include "importers/symbols/elf/elf_file.h"

/* Each page lists the entries that touch it, newest first, so a new line needs no sort. Entries
 * that span many pages share one list. */
enum { PAGE_BITS = 12, MOST_PAGES = 64, LONGEST_LINE = 64 * 1024 };
#define LARGE_ENTRIES UINT64_MAX

struct link {
    uint64_t start, size;
    ptop_string_id name;
    uint32_t older; /* a row plus one, as in `newest` */
};

struct ptop_jit_map {
    char *path;
    struct stat seen;
    off_t consumed;
    bool is_in_long_line;
    struct ptop_strings names;
    PTOP_ARRAY(struct link) links;
    struct ptop_map newest;
    uid_t trusted_user; /* at first root */
    char block[LONGEST_LINE];
};

bool ptop_jit_map_new(const char *path, struct ptop_jit_map **out, struct ptop_error *err) {
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->path = ptop_text_copy(ptop_text_of(path), err);
    if ((*out)->path && ptop_strings_init(&(*out)->names, err))
        return true;
    ptop_jit_map_free(*out);
    *out = NULL;
    return false;
}

void ptop_jit_map_trust(struct ptop_jit_map *map, uid_t user) {
    map->trusted_user = user;
}

void ptop_jit_map_free(struct ptop_jit_map *map) {
    if (!map)
        return;
    ptop_map_free(&map->newest);
    free(map->links.at);
    ptop_strings_free(&map->names);
    free(map->path);
    free(map);
}

static bool add_link(struct ptop_jit_map *map, uint64_t list, struct link link,
                     struct ptop_error *err) {
    uint32_t *newest = ptop_map_slot(&map->newest, list, err);
    TRY(newest);
    link.older = *newest;
    TRY(PTOP_PUSH(&map->links, err, link));
    *newest = map->links.len;
    return true;
}

static bool read_hex(char **at, uint64_t *out) {
    const char *start = *at;
    *out = strtoull(start, at, 16);
    return *at != start && **at == ' ';
}

/* "START SIZE name", the numbers in hexadecimal. */
static bool add_line(struct ptop_jit_map *map, char *line, struct ptop_error *err) {
    struct link link = {0};
    if (!read_hex(&line, &link.start) || !read_hex(&line, &link.size) ||
        link.start + link.size <= link.start)
        return true;
    TRY(ptop_strings_intern(&map->names, ptop_text_trim(ptop_text_of(line)), &link.name, err));
    if (!link.name.i)
        return true;
    const uint64_t first = link.start >> PAGE_BITS,
                   last = (link.start + link.size - 1) >> PAGE_BITS;
    if (last - first >= MOST_PAGES)
        return add_link(map, LARGE_ENTRIES, link, err);
    for (uint64_t page = first; page <= last; page++)
        TRY(add_link(map, page, link, err));
    return true;
}

static bool read_lines(struct ptop_jit_map *map, int descriptor, struct ptop_error *err) {
    while (map->consumed < map->seen.st_size) {
        const ssize_t len = pread(descriptor, map->block, sizeof map->block, map->consumed);
        if (len <= 0)
            break;
        char *line = map->block, *const end = map->block + len;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
            *stop = '\0';
            TRY(map->is_in_long_line || add_line(map, line, err));
            map->is_in_long_line = false;
        }
        if (line == map->block) {
            if (len < LONGEST_LINE)
                break;
            map->is_in_long_line = true;
            line = end;
        }
        map->consumed += line - map->block;
    }
    return true;
}

bool ptop_jit_map_refresh(struct ptop_jit_map *map, bool *has_changed, struct ptop_error *err) {
    *has_changed = false;
    struct stat status;
    if (lstat(map->path, &status) != 0 || ptop_same_file(&status, &map->seen))
        return true;
    /* Anybody can put a file or a link of this name in /tmp. */
    const int descriptor = ptop_open_regular(map->path, O_NOFOLLOW, &status);
    if (descriptor < 0)
        return true;
    bool ok = true;
    if (status.st_uid == geteuid() || status.st_uid == 0 || status.st_uid == map->trusted_user) {
        /* A file that was started again is read from the top, and its lines win. */
        if (status.st_ino != map->seen.st_ino || status.st_size <= map->seen.st_size) {
            map->consumed = 0;
            map->is_in_long_line = false;
        }
        map->seen = status;
        const uint32_t links_before = map->links.len;
        ok = read_lines(map, descriptor, err);
        *has_changed = map->links.len != links_before;
    }
    close(descriptor);
    return ok;
}

static uint32_t find_in_list(const struct ptop_jit_map *map, uint64_t list, uint64_t address) {
    uint32_t next = ptop_map_get(&map->newest, list);
    while (next && address - map->links.at[next - 1].start >= map->links.at[next - 1].size)
        next = map->links.at[next - 1].older;
    return next;
}

const char *ptop_jit_map_find(const struct ptop_jit_map *map, uint64_t address) {
    const uint32_t small = find_in_list(map, address >> PAGE_BITS, address);
    const uint32_t large = find_in_list(map, LARGE_ENTRIES, address);
    const uint32_t newest = PTOP_MAX(small, large);
    return newest ? map->names.texts.at[map->links.at[newest - 1].name.i].at : NULL;
}
