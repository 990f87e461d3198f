/* core/base/private_file.h: files that only their user may read, as captures can hold passwords. */
#ifndef PTOP_CORE_BASE_PRIVATE_FILE_H
#define PTOP_CORE_BASE_PRIVATE_FILE_H

enum { PTOP_PRIVATE_MODE = 0600 };

/* Gives a regular file that mode, and under sudo gives it to the user who called sudo. A pipe or a
 * device stays as it is, and so does a file on a file system that has no modes or owners. */
void ptop_make_private(int descriptor);

#endif
