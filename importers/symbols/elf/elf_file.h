/* importers/symbols/elf/elf_file.h: opening a path that may lead anywhere, and reading it as ELF.
 */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_ELF_FILE_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "importers/symbols/elf/build_id.h"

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
    char *path;         /* without symbolic links; NULL for an image */
};

/* False, with *out zeroed, for anything but an ELF file with that id. NULL accepts any id. */
bool ptop_elf_open(const char *path, const struct ptop_build_id *id, struct ptop_elf *out);
bool ptop_elf_copy(struct ptop_text image, struct ptop_elf *out);
void ptop_elf_close(struct ptop_elf *file);

/* "" when it has none. */
const char *ptop_elf_section_name(Elf *elf, const GElf_Shdr *header);
/* NULL unless the section's bytes are in the file. `elf` may be NULL. */
Elf_Scn *ptop_elf_section(Elf *elf, const char *name, GElf_Shdr *header);
bool ptop_elf_has_section(Elf *elf, const char *name);
bool ptop_elf_has_dwarf(Elf *elf);

#endif
