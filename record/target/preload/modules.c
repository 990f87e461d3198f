#include "record/target/preload/modules.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>

#include "record/target/gate.h"
#include "record/target/loader/loader.h"
#include "record/target/preload/session.h"
#include "record/target/preload/thread.h"

enum { FIRST_LIST_BYTES = 32 << 10, MOST_LIST_BYTES = 1 << 20 };

static _Atomic uint32_t epoch;
static _Atomic int64_t period = 1;
static atomic_bool has_go;
/* In a forked child the lock may be held for good, by a thread that was left behind. */
static bool loader_may_be_locked;
/* The loader's count of loads and unloads at the last list, which must be of this image. */
static _Atomic uint64_t listed_changes;

struct listing {
    struct ptop_modules_record *list;
    uint32_t bytes, room;
};

static size_t aligned(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) & ~(alignment - 1);
}

static void read_notes(const uint8_t *notes, size_t bytes, size_t alignment,
                       struct ptop_module_record *module) {
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= bytes;) {
        memcpy(&note, notes + at, sizeof note);
        const size_t name = at + sizeof note, body = aligned(name + note.n_namesz, alignment);
        if (body + note.n_descsz > bytes)
            return;
        if (note.n_namesz == 4 && memcmp(notes + name, "Go\0", 4) == 0)
            atomic_store(&has_go, true);
        if (note.n_namesz == 4 && memcmp(notes + name, "GNU", 4) == 0 &&
            note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= sizeof module->build_id) {
            memcpy(module->build_id, notes + body, note.n_descsz);
            module->build_id_bytes = note.n_descsz;
        }
        at = aligned(body + note.n_descsz, alignment);
    }
}

/* Tools that rewrite binaries can leave a note's header pointing at nothing. */
static bool is_loaded(const struct dl_phdr_info *info, const ElfW(Phdr) * part) {
    for (const ElfW(Phdr) *load = info->dlpi_phdr; load < info->dlpi_phdr + info->dlpi_phnum;
         load++)
        if (load->p_type == PT_LOAD && load->p_flags & PF_R && part->p_vaddr >= load->p_vaddr &&
            part->p_vaddr + part->p_memsz <= load->p_vaddr + load->p_filesz)
            return true;
    return false;
}

static void read_segments(const struct dl_phdr_info *info, struct ptop_module_record *module) {
    *module = (struct ptop_module_record){.start = UINT64_MAX, .bias = info->dlpi_addr};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        const uint64_t start = info->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_LOAD) {
            module->start = start < module->start ? start : module->start;
            module->end = end > module->end ? end : module->end;
        } else if (part->p_type == PT_NOTE && is_loaded(info, part)) {
            read_notes((const uint8_t *)start, part->p_memsz, part->p_align == 8 ? 8 : 4, module);
        }
    }
}

/* Returns the length. `out` has room for twice PATH_MAX. */
static size_t write_path(const char *name, bool is_program, char *out) {
    size_t length = 0;
    if (is_program && !*name) {
        /* /proc/self is the first thread's, which may have ended; but it is quicker to reach. */
        ssize_t got = readlink("/proc/self/exe", out, PATH_MAX - 1);
        got = got > 0 ? got : readlink("/proc/thread-self/exe", out, PATH_MAX - 1);
        length = got > 0 ? (size_t)got : 0;
    } else if (*name != '/' && strchr(name, '/') && syscall(SYS_getcwd, out, PATH_MAX) > 0) {
        length = strlen(out);
        out[length++] = '/';
    }
    const size_t name_length = strnlen(name, PATH_MAX - 1);
    memcpy(out + length, name, name_length);
    out[length + name_length] = '\0';
    return length + name_length;
}

static int add_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct listing *listing = context;
    struct ptop_module_record *module = (void *)((uint8_t *)listing->list + listing->bytes);
    if (listing->bytes + sizeof *module + 2 * PATH_MAX > listing->room)
        return 1;
    listed_changes = info->dlpi_adds + info->dlpi_subs;
    read_segments(info, module);
    const size_t length =
        write_path(info->dlpi_name, listing->list->count == 0, (char *)(module + 1));
    module->size = record_size(sizeof *module + length + 1);
    listing->bytes += module->size;
    listing->list->count++;
    return 0;
}

/* False when the list needs more room. */
static bool send_list(uint32_t room) {
    struct listing listing = {thread_begin_record(room), sizeof *listing.list, room};
    if (!listing.list)
        return true;
    *listing.list = (struct ptop_modules_record){.period = modules_period()};
    const bool is_done = dl_iterate_phdr(add_module, &listing) == 0 || room >= MOST_LIST_BYTES;
    listing.list->record = (struct ptop_record){PTOP_RECORD_MODULES, is_done ? listing.bytes : 0};
    thread_end_record(&listing.list->record);
    return is_done;
}

void modules_send(void) {
    if (loader_may_be_locked || atomic_load(&session.arena->state) == PTOP_RECORDING_STOPPED ||
        !gate_enter())
        return;
    for (uint32_t room = FIRST_LIST_BYTES; !send_list(room);)
        room *= 2;
    gate_leave();
}

static int has_changed(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    *(bool *)context = info->dlpi_adds + info->dlpi_subs != listed_changes;
    return 1;
}

void modules_send_if_changed(void) {
    bool is_changed = atomic_load(&epoch) != 0;
    if (!is_changed && !loader_may_be_locked)
        dl_iterate_phdr(has_changed, &is_changed);
    if (is_changed)
        modules_send();
}

void modules_inherit(bool parent_had_threads, uint32_t parent_image) {
    listed_changes = 0;
    loader_may_be_locked = parent_had_threads;
    struct ptop_fork_record *birth = thread_begin_record(sizeof *birth);
    if (birth) {
        *birth = (struct ptop_fork_record){
            {PTOP_RECORD_FORK, sizeof *birth}, modules_period(), parent_image};
        thread_end_record(&birth->record);
    }
}

int64_t modules_period(void) {
    return atomic_load_explicit(&period, memory_order_relaxed);
}

const _Atomic uint32_t *modules_epoch(void) {
    return &epoch;
}

bool modules_include_go(void) {
    return atomic_load_explicit(&has_go, memory_order_relaxed);
}

static int look_at_program(struct dl_phdr_info *info, size_t size, void *uses_libc) {
    (void)size;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            *(bool *)uses_libc = ptop_names_library((const void *)(info->dlpi_addr + part->p_vaddr),
                                                    part->p_memsz / sizeof(ElfW(Dyn)));
    return 1;
}

bool modules_program_uses_libc(void) {
    bool uses_libc = true;
    dl_iterate_phdr(look_at_program, &uses_libc);
    return uses_libc;
}

static void begin_period(void) {
    const int64_t now = (int64_t)clock_nanoseconds(CLOCK_MONOTONIC);
    /* Another thread may have stored a later time meanwhile. */
    for (int64_t last = period; last < now && !atomic_compare_exchange_weak(&period, &last, now);)
        continue;
    struct ptop_unload_record *unload = thread_begin_record(sizeof *unload);
    if (unload) {
        *unload = (struct ptop_unload_record){{PTOP_RECORD_UNLOAD, sizeof *unload}, now};
        thread_end_record(&unload->record);
    }
}

WRAPPER int dlclose(void *handle) {
    const int saved_errno = errno;
    const struct real_functions *functions = real();
    const bool is_recorded = session_is_ours();
    if (is_recorded)
        modules_send();
    errno = saved_errno;
    const int result = functions->dlclose(handle);
    atomic_fetch_add(&epoch, 1);
    if (is_recorded)
        begin_period();
    return result;
}
