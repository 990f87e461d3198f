/* importers/formats/ptop/program_rows.h: the tables of processes and of machine code, both ways. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_PROGRAM_ROWS_H
#define PTOP_IMPORTERS_FORMATS_PTOP_PROGRAM_ROWS_H

#include "importers/formats/ptop/read_rows.h"
#include "importers/formats/ptop/write_rows.h"

bool native_write_processes(struct native_output *out, const struct ptop_profile *profile,
                            struct written *written);
bool native_write_code(struct native_output *out, const struct ptop_machine_code *code,
                       struct written *written);

bool read_process(struct native_rows *self, const struct process_row *row);
bool read_position(struct native_rows *self, const struct position_row *row);
bool read_code_block(struct native_rows *self, const struct code_block_row *row);
bool read_code_line(struct native_rows *self, const struct code_line_row *row);
bool read_code_target(struct native_rows *self, const struct code_target_row *row);

#endif
