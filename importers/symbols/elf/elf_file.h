/* importers/symbols/elf/elf_file.h: opening a path that may lead anywhere, and reading it as ELF.
 */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_ELF_FILE_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "importers/symbols/elf/build_id.h"
#include "importers/symbols/roots.h"

/* A descriptor, or -1 unless it is a regular file with something in it. `flags` are added to
 * those of open(2). */
int ptop_open_regular(const char *path, int flags, struct stat *status);
/* Whether two looks at a file saw the same file, unchanged. */
bool ptop_same_file(const struct stat *a, const struct stat *b);

/* A zeroed one is closed. It keeps no descriptor. */
struct ptop_elf {
    Elf *elf;
    char *image; /* the bytes, unless they are mapped */
    struct ptop_build_id id;
    struct stat status; /* zeroed for an image */
    char *path;         /* in its root, without symbolic links; NULL if it has none */
};

/* False, with *out zeroed, for anything but an ELF file with that id. NULL accepts any id. */
bool ptop_elf_open(const char *path, const struct ptop_build_id *id, struct ptop_elf *out);
bool ptop_elf_open_located(const struct ptop_located *file, const struct ptop_build_id *id,
                           struct ptop_elf *out);
bool ptop_elf_copy(struct ptop_text image, struct ptop_elf *out);
void ptop_elf_close(struct ptop_elf *file);

/* "" when it has none. */
const char *ptop_elf_section_name(Elf *elf, const GElf_Shdr *header);
/* NULL unless the section's bytes are in the file. `elf` may be NULL. */
Elf_Scn *ptop_elf_section(Elf *elf, const char *name, GElf_Shdr *header);
bool ptop_elf_has_section(Elf *elf, const char *name);
bool ptop_elf_has_dwarf(Elf *elf);
/* Decompressed, if need be. Empty if there is no section, or it cannot be read. */
struct ptop_text ptop_elf_section_bytes(Elf_Scn *section);
struct ptop_text ptop_elf_bytes_of(Elf *elf, const char *section_name);
/* Whether it was linked to be run, rather than to be loaded as a library. */
bool ptop_elf_is_program(Elf *elf);

#endif
