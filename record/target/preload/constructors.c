/* The loader runs the constructors of the program's libraries before ours. But each library first
 * calls gprof's hook, if anything defines it, and so the recording can start there. */
#include "record/target/preload/real.h"
#include "record/target/preload/session.h"

void __gmon_start__(void);

WRAPPER void __gmon_start__(void) {
    /* A library that does not need libc may come before libc is ready. */
    if (environ)
        session_start();
}
