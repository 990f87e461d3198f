/* importers/symbols/go/go_module.h: finding Go's table in an ELF file, with the module data that
 * says where its code and the data of its functions are. */
#ifndef PTOP_IMPORTERS_SYMBOLS_GO_GO_MODULE_H
#define PTOP_IMPORTERS_SYMBOLS_GO_GO_MODULE_H

#include <gelf.h>

#include "importers/symbols/go/go_table.h"

/* *out borrows from `elf`. It is zeroed if the file has no table that can be read. */
void ptop_go_module_read(Elf *elf, struct ptop_go_table *out);

#endif
