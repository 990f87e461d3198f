#include "record/allocations/walker.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "record/preload/machine.h"

enum { WORD_BYTES = 8, ADDRESS_BITS = 47 };

#if __GLIBC_PREREQ(2, 35)
/* Unlike dl_iterate_phdr, it takes no lock. */
static __typeof__(_dl_find_object) *find_object;

void walker_prepare(void) {
    void *address = dlsym(RTLD_DEFAULT, "_dl_find_object");
    memcpy(&find_object, &address, sizeof address);
}

static const ElfW(Phdr) * segments_of(const struct dl_find_object *object, size_t *count) {
    if (!object->dlfo_link_map->l_prev && !*object->dlfo_link_map->l_name) {
        *count = getauxval(AT_PHNUM);
        return (const void *)getauxval(AT_PHDR);
    }
    const ElfW(Ehdr) *header = object->dlfo_map_start;
    const bool is_in_first_page =
        memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header &&
        sizeof *header + header->e_phnum * sizeof(ElfW(Phdr)) <= MACHINE_PAGE_BYTES;
    *count = is_in_first_page ? header->e_phnum : 0;
    return (const void *)(header + 1);
}

/* False for code that was made at run time. */
static bool look_up(uintptr_t address, struct frame_rule *out) {
    struct dl_find_object object;
    *out = (struct frame_rule){.base = FRAME_UNKNOWN};
    if (!find_object)
        return true;
    if (find_object((void *)address, &object) != 0)
        return false;
    size_t count;
    const ElfW(Phdr) *segments = segments_of(&object, &count);
    for (size_t i = 0; i < count; i++) {
        const uintptr_t start = object.dlfo_link_map->l_addr + segments[i].p_vaddr;
        const struct cfi_table table = {object.dlfo_eh_frame, (const uint8_t *)start,
                                        (const uint8_t *)(start + segments[i].p_filesz)};
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_R &&
            (uintptr_t)table.header - start < segments[i].p_filesz)
            *out = cfi_rule_at(&table, address);
    }
    return true;
}
#else
void walker_prepare(void) {
}

static bool look_up(uintptr_t address, struct frame_rule *out) {
    (void)address;
    *out = (struct frame_rule){.base = FRAME_UNKNOWN};
    return true;
}
#endif

/* The newest of a set comes first. */
static __attribute__((noinline)) struct frame_rule find_rule(struct known_rule *set, uint64_t key,
                                                             uintptr_t pc) {
    const struct frame_rule by_frame_pointer = {2 * WORD_BYTES, -2 * WORD_BYTES, FRAME_FROM_FP};
    struct known_rule found = {.key = key};
    unsigned way = 0;
    while (way < WALKER_RULE_WAYS - 1 && set[way].key != key)
        way++;
    if (set[way].key == key)
        found = set[way];
    else if (!look_up(pc - 1, &found.rule))
        return by_frame_pointer; /* not kept: a library may be loaded there next */
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = found;
    return found.rule;
}

static uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

bool walker_climb(struct walker *walker, struct frame frame, struct stack_bounds stack,
                  uint32_t epoch) {
    if (!stack_holds(stack, frame.sp))
        return false;
    uint64_t hash = hash_onward(1, epoch);
    for (uint32_t depth = 0; depth < WALKER_MOST_FRAMES;) {
        walker->returns[depth++] = frame.pc;
        hash = hash_onward(hash, frame.pc);
        const uint64_t key = frame.pc ^ (uint64_t)epoch << ADDRESS_BITS;
        struct known_rule *set = walker->rules[frame.pc % (1 << WALKER_RULE_BITS)];
        const struct frame_rule rule = set->key == key ? set->rule : find_rule(set, key, frame.pc);
        if (rule.base == FRAME_ROOT || rule.base == FRAME_UNKNOWN) {
            walker->depth = depth;
            walker->hash = hash;
            /* The loader's first function, which runs the constructors, may have no rule. */
            return rule.base == FRAME_ROOT || stack_is_at_start(frame.sp);
        }
        const uintptr_t sp =
            (rule.base == FRAME_FROM_SP ? frame.sp : frame.fp) + (uintptr_t)rule.size;
        const uintptr_t used_bytes = rule.saved_fp ? (uintptr_t)-rule.saved_fp : WORD_BYTES;
        if (sp < frame.sp + used_bytes || sp > stack.high)
            return false;
        frame = (struct frame){word_at(sp - WORD_BYTES), sp,
                               rule.saved_fp ? word_at(sp - used_bytes) : frame.fp};
    }
    return false;
}
