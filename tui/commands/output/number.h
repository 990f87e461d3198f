/* tui/commands/output/number.h: numbers for programs to read. */
#ifndef PTOP_TUI_COMMANDS_OUTPUT_NUMBER_H
#define PTOP_TUI_COMMANDS_OUTPUT_NUMBER_H

#include <stdio.h>

/* Writes digits that read back as the same value; a whole number has no point or exponent. */
void number_print(FILE *out, double value);

#endif
