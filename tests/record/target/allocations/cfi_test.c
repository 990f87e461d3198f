/* The add-on's reader of call frame information, on libc's table: against libdw, and damaged. */
#include "tests/support/fixture.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* It is built only into the add-on. */
#include "record/target/allocations/cfi.c" /* NOLINT(bugprone-suspicious-include) */
#include "tests/support/random.h"

static struct {
    const char *path;
    uintptr_t bias, code, code_bytes;
    struct cfi_table table;
} libc;

static int find_libc(struct dl_phdr_info *info, size_t size, void *unused) {
    if (!strstr(info->dlpi_name, "/libc.so"))
        return 0;
    libc.path = info->dlpi_name;
    libc.bias = info->dlpi_addr;
    const ElfW(Phdr) *end = info->dlpi_phdr + info->dlpi_phnum;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < end; part++)
        if (part->p_type == PT_GNU_EH_FRAME)
            libc.table.header = (const uint8_t *)(libc.bias + part->p_vaddr);
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < end; part++) {
        const uint8_t *start = (const uint8_t *)(libc.bias + part->p_vaddr);
        if (part->p_type == PT_LOAD && (size_t)(libc.table.header - start) < part->p_filesz)
            libc.table = (struct cfi_table){libc.table.header, start, start + part->p_filesz};
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            libc.code = (uintptr_t)start;
            libc.code_bytes = part->p_filesz;
        }
    }
    return 1;
}

static void need_libc(void) {
#ifdef __x86_64__
    if (dl_iterate_phdr(find_libc, NULL))
        return;
#endif
    skip();
}

/* 0 if it is not saved. */
static int64_t saved_at(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *ops;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, number, room, &ops, &count), 0);
    assert_true(count == 0 || (count == 2 && ops[1].atom == DW_OP_plus_uconst));
    return count ? (int64_t)ops[1].number : 0;
}

static void assert_same_rule(struct frame_rule rule, Dwarf_Frame *frame) {
    Dwarf_Op *base;
    size_t count;
    assert_int_equal(saved_at(frame, PTOP_REGISTER_RETURN), rule.saved_pc * WORD_BYTES);
    if (rule.base == FRAME_ROOT)
        return;
    assert_true(dwarf_frame_cfa(frame, &base, &count) == 0 && count == 1);
    assert_int_equal(base->atom, DW_OP_bregx);
    assert_int_equal(base->number,
                     rule.base == FRAME_FROM_SP ? PTOP_REGISTER_SP : PTOP_REGISTER_FP);
    assert_int_equal(base->number2, rule.size);
    assert_int_equal(saved_at(frame, PTOP_REGISTER_FP), rule.saved_fp * WORD_BYTES);
}

static void it_agrees_with_libdw_and_seldom_gives_up(void **state) {
    need_libc();
    const int file = open(libc.path, O_RDONLY);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
    unsigned described = 0, counts[FRAME_ROOT + 1] = {0};
    for (uintptr_t address = libc.code; address < libc.code + libc.code_bytes; address += 13) {
        const struct frame_rule rule = cfi_rule_at(&libc.table, address);
        Dwarf_Frame *frame;
        if (dwarf_cfi_addrframe(cfi, address - libc.bias, &frame) != 0) {
            assert_int_equal(rule.base, FRAME_UNKNOWN);
            continue;
        }
        described++;
        counts[rule.base]++;
        if (rule.base != FRAME_UNKNOWN)
            assert_same_rule(rule, frame);
        free(frame);
    }
    assert_true(counts[FRAME_FROM_SP] && counts[FRAME_FROM_FP] && counts[FRAME_ROOT]);
    assert_true(counts[FRAME_UNKNOWN] < described / 100);
    dwarf_cfi_end(cfi);
    elf_end(elf);
    close(file);
}

/* The copy is cut short, and ends where a page that cannot be read begins. */
static void a_damaged_table_is_never_overrun(void **state) {
    need_libc();
    const size_t page = (size_t)getpagesize(),
                 whole = (size_t)(libc.table.high - libc.table.header);
    const size_t room = (whole + page) / page * page;
    uint8_t *memory = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(memory + page, room, PROT_READ | PROT_WRITE), 0);
    struct random random = {1};
    unsigned found = 0, refused = 0;
    for (int round = 0; round < 200; round++) {
        const uint32_t bytes = 1 + random_below(&random, (uint32_t)whole);
        uint8_t *end = memory + page + room, *copy = memcpy(end - bytes, libc.table.header, bytes);
        for (uint32_t i = random_below(&random, bytes / 8 + 1); i > 0; i--)
            copy[random_below(&random, bytes)] = (uint8_t)random_below(&random, 256);
        const uintptr_t code = libc.code + (uintptr_t)copy - (uintptr_t)libc.table.header;
        for (int i = 0; i < 1000; i++) {
            const uintptr_t address = code + random_below(&random, (uint32_t)libc.code_bytes);
            const struct frame_rule rule =
                cfi_rule_at(&(struct cfi_table){copy, copy, end}, address);
            assert_true(rule.saved_pc <= 0 && rule.saved_fp <= 0);
            ++*(rule.base == FRAME_UNKNOWN ? &refused : &found);
        }
    }
    assert_true(found > 1000 && refused > 1000);
    munmap(memory, room + 2 * page);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(it_agrees_with_libdw_and_seldom_gives_up),
                                       TEST(a_damaged_table_is_never_overrun)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
