/* record/target/preload/environment.h: the two variables that carry a recording into the next
 * program. Without getenv and setenv: a shell has its own, which do not work before its main. */
#ifndef PTOP_RECORD_TARGET_PRELOAD_ENVIRONMENT_H
#define PTOP_RECORD_TARGET_PRELOAD_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"

/* `variables` may be NULL. */
size_t environment_count(char *const *variables);
const char *environment_find(char *const *variables, const char *name);
/* The value of a NAME=VALUE entry, if it has this name. */
const char *environment_value(const char *entry, const char *name);

/* Call these two first. */
bool environment_find_libraries(void);
void environment_keep_address(const char *address);
const char *environment_library(void); /* this one, and not an add-on */

const char *environment_address(void);
/* False after a chroot, or a change of user, that has put one of them out of reach. */
bool environment_libraries_are_readable(void);

/* Whether a program started with these variables would be recorded. */
bool environment_is_intact(char *const *variables);
/* Makes a copy in which it would, in memory of the size that the first gives. */
size_t environment_mended_bytes(char *const *variables);
char **environment_mend(char *const *variables, void *memory);
/* Whether they preload any of ptop's libraries. The copy does not, and needs no more memory. */
bool environment_has_libraries(char *const *variables);
char **environment_strip(char *const *variables, void *memory);

/* These mend and strip the process's own. */
void environment_publish(void);
void environment_withdraw(void);

#endif
