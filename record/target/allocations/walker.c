#include "record/target/allocations/walker.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "record/target/libc.h"
#include "record/target/preload/machine.h"

enum { WORD_BYTES = 8, ADDRESS_BITS = 48 };

/* _dl_find_object, which glibc has since 2.35. Unlike dl_iterate_phdr, it takes no lock. */
static int (*find_object)(void *address, struct dl_find_object *out);

void walker_prepare(void) {
    void *address = dlsym(RTLD_DEFAULT, "_dl_find_object");
    memcpy(&find_object, &address, sizeof address);
    if (!address)
        dlerror(); /* which is not the program's */
}

static const ElfW(Phdr) * segments_of(const struct dl_find_object *object, size_t *count) {
    if (!object->dlfo_link_map->l_prev && !*object->dlfo_link_map->l_name) {
        *count = getauxval(AT_PHNUM);
        return (const void *)getauxval(AT_PHDR);
    }
    const ElfW(Ehdr) *header = object->dlfo_map_start;
    const bool is_in_first_page =
        memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header &&
        sizeof *header + header->e_phnum * sizeof(ElfW(Phdr)) <= MACHINE_SMALLEST_PAGE_BYTES;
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

/* The newest of a set comes first. */
static __attribute__((noinline)) struct frame_rule find_rule(struct walker *walker, uint64_t key,
                                                             uintptr_t pc) {
    /* With a link register, a frame pointer does not show where its frame ends. */
    const struct frame_rule by_frame_pointer = {
        2 * WORD_BYTES, PTOP_HAS_LINK_REGISTER ? FRAME_UNKNOWN : FRAME_FROM_FP, -2, -1};
    struct known_rule *set = walker->rules[pc / PTOP_CODE_ALIGNMENT % (1 << WALKER_RULE_BITS)],
                      found = {.key = key};
    unsigned way = 0;
    while (way < WALKER_RULE_WAYS - 1 && set[way].key != key)
        way++;
    if (set[way].key == key)
        found = set[way];
    else if (!look_up(pc - 1, &found.rule))
        return by_frame_pointer; /* not kept: a library may be loaded there next */
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = walker->recent_rules[pc / PTOP_CODE_ALIGNMENT % WALKER_RECENT_RULES] = found;
    return found.rule;
}

static uintptr_t word_at(uintptr_t address) {
    return *(const uintptr_t *)address;
}

/* How many of so many steps of the last walk would lead to the same callers now. These loads do not
 * depend on each other, as those of a walk do. */
static uint32_t count_standing(const struct walker *walker, uint32_t steps) {
    const uint32_t count = walker->steps[steps - 1].facts;
    uint32_t at = 0;
    while (at < count && *walker->facts[at].place == walker->facts[at].word)
        at++;
    while (walker->steps[steps - 1].facts > at)
        steps--;
    return steps;
}

static bool is_same(const struct step *step, struct frame frame) {
    return step->frame.sp == frame.sp && step->frame.pc == frame.pc &&
           (!step->needs_fp || step->frame.fp == frame.fp);
}

static inline bool graft(struct walker *walker, uint32_t kept, uint32_t fresh) {
    if (kept + fresh > WALKER_MOST_FRAMES)
        return false;
    walker->depth = kept + fresh;
    for (struct step *step = walker->steps + kept; fresh > 0; step++) {
        const struct fresh_step *found = &walker->fresh[--fresh];
        const struct step *caller = step - 1;
        struct fact *fact = &walker->facts[caller->facts];
        *fact++ = (struct fact){(const uintptr_t *)found->pc_slot, word_at(found->pc_slot)};
        if (caller->needs_fp && found->fp_slot)
            *fact++ = (struct fact){(const uintptr_t *)found->fp_slot, caller->frame.fp};
        *step = (struct step){{found->frame.pc, found->frame.sp, found->frame.fp},
                              hash_onward(caller->hash, found->frame.pc),
                              (uint32_t)(fact - walker->facts),
                              found->is_from_fp || (caller->needs_fp && !found->fp_slot)};
    }
    return true;
}

static bool take_root(struct walker *walker, struct frame root, uint32_t fresh) {
    walker->steps[0] =
        (struct step){root, .hash = hash_onward(hash_onward(1, walker->epoch), root.pc)};
    return graft(walker, 1, fresh);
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
    uint32_t kept = walker->depth;
    for (uint32_t fresh = 0; fresh < WALKER_MOST_FRAMES; fresh++) {
        while (kept > 0 && walker->steps[kept - 1].frame.sp < frame.sp)
            kept--;
        if (kept > 0 && is_same(&walker->steps[kept - 1], frame)) {
            const uint32_t standing = count_standing(walker, kept);
            if (standing == kept)
                return graft(walker, kept, fresh);
            kept = standing;
        }

        const uint64_t key = frame.pc ^ (uint64_t)epoch << ADDRESS_BITS;
        const struct known_rule *recent =
            &walker->recent_rules[frame.pc / PTOP_CODE_ALIGNMENT % WALKER_RECENT_RULES];
        const struct frame_rule rule =
            recent->key == key ? recent->rule : find_rule(walker, key, frame.pc);
        const uintptr_t sp =
            (rule.base == FRAME_FROM_FP ? frame.fp : frame.sp) + (uintptr_t)rule.size;
        const uintptr_t pc_slot = sp + (uintptr_t)rule.saved_pc * WORD_BYTES;
        const uintptr_t fp_slot = rule.saved_fp ? sp + (uintptr_t)rule.saved_fp * WORD_BYTES : 0;
        /* The loader's first function, which runs the constructors, may have no rule. */
        if (rule.base == FRAME_ROOT || rule.base == FRAME_UNKNOWN)
            return (rule.base == FRAME_ROOT || stack_is_at_start(frame.sp)) &&
                   take_root(walker, frame, fresh);
        if (sp <= frame.sp || sp > stack.high || pc_slot < frame.sp ||
            (fp_slot && fp_slot < frame.sp) || sp % WORD_BYTES != 0)
            return false;
        walker->fresh[fresh] =
            (struct fresh_step){frame, pc_slot, fp_slot, rule.base == FRAME_FROM_FP};
        frame = (struct frame){machine_without_signature(word_at(pc_slot)), sp,
                               fp_slot ? word_at(fp_slot) : frame.fp};
    }
    return false;
}
