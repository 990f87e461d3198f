/* tui/cli/mistakes/operands.h: what a word is, when it is not the capture or the program that
 * was expected. */
#ifndef PTOP_TUI_CLI_MISTAKES_OPERANDS_H
#define PTOP_TUI_CLI_MISTAKES_OPERANDS_H

#include <limits.h>
#include <stdbool.h>

bool operand_exists(const char *word);
/* Digits that name no file. */
bool operand_is_pid(const char *word);
/* A file that may be executed, and that starts like a binary or a script. */
bool operand_is_executable(const char *word);
bool operand_is_on_path(const char *word);
/* The words that run a script, such as "python3", ending in NULL. NULL for any other file. */
const char *const *operand_interpreter(const char *word);
/* Judged by the name alone. */
bool operand_is_named_like_capture(const char *word);

/* The newest .ptop or perf.data file in the folder. */
bool operand_newest_capture(const char *folder, char out[static PATH_MAX]);
/* Finds the file or the URL that was meant. Returns a hint that says why, or NULL. */
const char *operand_correct_input(const char *word, char out[static PATH_MAX]);

#endif
