/* importers/symbols/elf/mini_debug_info.h: the symbols that Fedora and RHEL leave in a stripped
 * binary. Its section .gnu_debugdata is an ELF file, compressed with xz, with the functions that
 * .dynsym lacks. */
#ifndef PTOP_IMPORTERS_SYMBOLS_ELF_MINI_DEBUG_INFO_H
#define PTOP_IMPORTERS_SYMBOLS_ELF_MINI_DEBUG_INFO_H

#include "importers/symbols/elf/elf_file.h"

/* Of the unpacked file, and of the memory that unpacking may take. */
enum { PTOP_LARGEST_MINI_DEBUG_INFO = 256 << 20 };

/* Leaves *out zeroed if there is none, or if it is damaged or too large. */
bool ptop_mini_debug_info_open(Elf *binary, struct ptop_elf *out, struct ptop_error *err);

#endif
