/* importers/formats/stack_dump/reader.h: the stacks that Go, the JVM, bpftrace, bcc and DTrace
 * print. */
#ifndef PTOP_IMPORTERS_FORMATS_STACK_DUMP_READER_H
#define PTOP_IMPORTERS_FORMATS_STACK_DUMP_READER_H

#include "importers/formats/import.h"

extern const struct ptop_importer ptop_stack_dump_importer;

#endif
