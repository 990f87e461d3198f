/* importers/symbols/symbols.h: a cache of ELF binaries, and the names of addresses in them.
 * One thread at a time may use a cache and its binaries. An "address" here is a virtual address
 * as the file states it (p_vaddr, st_value): the address at run time less the load bias. */
#ifndef PTOP_IMPORTERS_SYMBOLS_SYMBOLS_H
#define PTOP_IMPORTERS_SYMBOLS_SYMBOLS_H

#include <elfutils/libdw.h>

#include "importers/symbols/chain.h"
#include "importers/symbols/debuginfod.h"
#include "importers/symbols/elf/build_id.h"
#include "importers/symbols/go/go_table.h"
#include "importers/symbols/roots.h"

struct ptop_symbols;
struct ptop_binary; /* belongs to its cache, and keeps no descriptor open */

/* Binaries and debug files are sought in `directories`, which are copied, and in the system's. */
bool ptop_symbols_new(const char *const *directories, size_t count, struct ptop_symbols **out,
                      struct ptop_error *err);
void ptop_symbols_free(struct ptop_symbols *symbols); /* accepts NULL */
/* A cache makes no network call unless this is called, which a recorder must never do. The result
 * belongs to the cache, and tells later how the downloads went. */
const struct ptop_debuginfod *ptop_symbols_go_online(struct ptop_symbols *symbols,
                                                     struct ptop_load_progress progress);

/* Sets *out to the binary at `path`, or to one with the same build id from elsewhere. A file
 * whose build id differs from `id` is never used; an `id` that is NULL or empty accepts whatever
 * is at `path`. *out is NULL when there is no usable file: only lack of memory is a failure.
 * The same file gives the same binary. Debug data is not read until it is needed. */
bool ptop_symbols_open(struct ptop_symbols *symbols, const char *path,
                       const struct ptop_build_id *id, struct ptop_binary **out,
                       struct ptop_error *err);
/* The same for one file, with no search for others. `path` is what the process calls it. */
bool ptop_symbols_open_located(struct ptop_symbols *symbols, const struct ptop_located *file,
                               const char *path, const struct ptop_build_id *id,
                               struct ptop_binary **out, struct ptop_error *err);
/* The same for an ELF image in memory, such as the vDSO. The bytes are copied. */
bool ptop_symbols_open_image(struct ptop_symbols *symbols, const char *name, struct ptop_text image,
                             struct ptop_binary **out, struct ptop_error *err);

/* Its debug files are also sought in this root, which must outlive it. */
void ptop_binary_set_root(struct ptop_binary *binary, const struct ptop_root *root);

/* Empty when the file has none. */
const struct ptop_build_id *ptop_binary_build_id(const struct ptop_binary *binary);
/* Every program header. */
const GElf_Phdr *ptop_binary_segments(const struct ptop_binary *binary, size_t *count);
/* False when no segment loads that offset of the file. */
bool ptop_binary_address_of_offset(const struct ptop_binary *binary, uint64_t offset,
                                   uint64_t *address);
/* The address of the file's first byte. A location's address counts from it. */
uint64_t ptop_binary_base(const struct ptop_binary *binary);
Elf *ptop_binary_elf(const struct ptop_binary *binary);

/* NULL when there is none. Try .eh_frame first: .debug_frame takes a search for the debug file. */
Dwarf_CFI *ptop_binary_eh_frame(struct ptop_binary *binary);
Dwarf_CFI *ptop_binary_debug_frame(struct ptop_binary *binary);
/* Never NULL. It has no functions unless the binary has code in Go. */
const struct ptop_go_table *ptop_binary_go_table(struct ptop_binary *binary);

/* Where the function around `address` starts, by the unwind tables; 0 if they do not say. */
bool ptop_binary_function_start(struct ptop_binary *binary, uint64_t address, uint64_t *out,
                                struct ptop_error *err);

/* Names the instruction at `address`; for a return address, pass the byte before. A function
 * without a symbol is named after its start in the unwind tables, as in "libfoo.so+0x1a30". The
 * chain is empty when nothing covers the address. It is valid until the cache's next look-up. */
bool ptop_binary_look_up(struct ptop_binary *binary, uint64_t address, struct ptop_chain *out,
                         struct ptop_error *err);
/* The function around `address`, by its symbol or the unwind tables. *size is 0 if neither says. */
bool ptop_binary_function_bounds(struct ptop_binary *binary, uint64_t address, uint64_t *start,
                                 uint64_t *size, struct ptop_error *err);
/* The start of the function whose symbol has that name, or 0. The search is linear. */
bool ptop_binary_find_function(struct ptop_binary *binary, struct ptop_text name, uint64_t *out,
                               struct ptop_error *err);
/* NULL unless a segment loads so many bytes of the file there. */
const char *ptop_binary_bytes(const struct ptop_binary *binary, uint64_t address, uint64_t size);
/* After one of the calls that name an address: where the next row of the line table begins, or 0
 * if the table does not cover this address. */
uint64_t ptop_binary_next_line(const struct ptop_binary *binary, uint64_t address);
/* Names the function at `address`, or the one that a slot there points to, without reading DWARF.
 * The name may be empty, and is valid until the next look-up. */
bool ptop_binary_name_target(struct ptop_binary *binary, uint64_t address, struct ptop_text *out,
                             struct ptop_error *err);
/* Appends "name" or "name+offset" for an address in a variable, and nothing for any other. */
bool ptop_binary_name_variable(struct ptop_binary *binary, uint64_t address,
                               struct ptop_buffer *out, struct ptop_error *err);

#endif
