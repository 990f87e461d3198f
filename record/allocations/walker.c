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
static __attribute__((noinline)) struct frame_rule find_rule(struct walker *walker, uint64_t key,
                                                             uintptr_t pc) {
    const struct frame_rule by_frame_pointer = {2 * WORD_BYTES, -2 * WORD_BYTES, FRAME_FROM_FP};
    struct known_rule *set = walker->rules[pc % (1 << WALKER_RULE_BITS)], found = {.key = key};
    unsigned way = 0;
    while (way < WALKER_RULE_WAYS - 1 && set[way].key != key)
        way++;
    if (set[way].key == key)
        found = set[way];
    else if (!look_up(pc - 1, &found.rule))
        return by_frame_pointer; /* not kept: a library may be loaded there next */
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = walker->recent_rules[pc % WALKER_RECENT_RULES] = found;
    return found.rule;
}

static uintptr_t word_at(uintptr_t address) {
    uintptr_t word;
    memcpy(&word, (const void *)address, sizeof word);
    return word;
}

/* How many steps of the last walk would, from where they stood, lead to the same callers now. These
 * loads do not depend on each other, as those of a walk do. */
static uint32_t count_standing(const struct walker *walker, uintptr_t sp) {
    const struct step *step = walker->steps + (walker->depth != 0);
    for (; step < walker->steps + walker->depth && step->frame.sp >= sp; step++) {
        const struct frame *caller = &step[-1].frame;
        if (word_at(caller->sp - WORD_BYTES) != caller->pc ||
            (step->fp_slot && word_at(step->fp_slot) != caller->fp))
            break;
    }
    return (uint32_t)(step - walker->steps);
}

static bool is_same(const struct step *step, struct frame frame) {
    return step->frame.sp == frame.sp && step->frame.pc == frame.pc &&
           (!step->needs_fp || step->frame.fp == frame.fp);
}

static bool graft(struct walker *walker, uint32_t kept, uint32_t fresh) {
    if (kept + fresh > WALKER_MOST_FRAMES)
        return false;
    uint64_t hash = kept ? walker->steps[kept - 1].hash : hash_onward(1, walker->epoch);
    bool caller_needs_fp = kept && walker->steps[kept - 1].needs_fp;
    walker->depth = kept + fresh;
    for (struct step *step = walker->steps + kept; fresh > 0; step++) {
        const struct step *found = &walker->fresh[--fresh];
        hash = hash_onward(hash, found->frame.pc);
        *step = (struct step){found->frame, caller_needs_fp ? found->fp_slot : 0, hash,
                              found->needs_fp || (caller_needs_fp && !found->fp_slot)};
        caller_needs_fp = step->needs_fp;
    }
    return true;
}

bool walker_climb(struct walker *walker, const struct frame *leaf, struct stack_bounds stack,
                  uint32_t epoch) {
    struct frame frame = *leaf;
    if (!stack_holds(stack, frame.sp))
        return false;
    if (walker->stack_high != stack.high || walker->epoch != epoch)
        walker->depth = 0;
    walker->stack_high = stack.high;
    walker->epoch = epoch;
    uint32_t kept = count_standing(walker, frame.sp);
    for (uint32_t fresh = 0; fresh < WALKER_MOST_FRAMES; fresh++) {
        while (kept > 0 && walker->steps[kept - 1].frame.sp < frame.sp)
            kept--;
        if (kept > 0 && is_same(&walker->steps[kept - 1], frame))
            return graft(walker, kept, fresh);

        const uint64_t key = frame.pc ^ (uint64_t)epoch << ADDRESS_BITS;
        const struct known_rule *recent = &walker->recent_rules[frame.pc % WALKER_RECENT_RULES];
        const struct frame_rule rule =
            recent->key == key ? recent->rule : find_rule(walker, key, frame.pc);
        const uintptr_t sp =
            (rule.base == FRAME_FROM_FP ? frame.fp : frame.sp) + (uintptr_t)rule.size;
        const uintptr_t fp_slot = rule.saved_fp ? sp + (uintptr_t)rule.saved_fp : 0;
        walker->fresh[fresh] =
            (struct step){frame, fp_slot, .needs_fp = rule.base == FRAME_FROM_FP};
        /* The loader's first function, which runs the constructors, may have no rule. */
        if (rule.base == FRAME_ROOT || rule.base == FRAME_UNKNOWN)
            return (rule.base == FRAME_ROOT || stack_is_at_start(frame.sp)) &&
                   graft(walker, 0, fresh + 1);
        if (sp < frame.sp + WORD_BYTES || sp > stack.high || (fp_slot && fp_slot < frame.sp))
            return false;
        frame = (struct frame){word_at(sp - WORD_BYTES), sp, fp_slot ? word_at(fp_slot) : frame.fp};
    }
    return false;
}
