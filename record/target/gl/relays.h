/* record/target/gl/relays.h: stand-ins for the functions that a program looks up by name. A process
 * may hold several GL libraries, so each real function gets a relay of its own. */
#ifndef PTOP_RECORD_TARGET_GL_RELAYS_H
#define PTOP_RECORD_TARGET_GL_RELAYS_H

/* A finder is a GetProcAddress function. */
enum role { ROLE_NONE, ROLE_SWAP, ROLE_FINDER };
typedef void *finder_function(const char *name);

/* Calls nothing, so it is safe while a sanitizer is still looking up libc. */
enum role role_of(const char *name);

/* `real` itself if it is NULL, has no role, or the relays have run out. */
void *relay_for(void *real, enum role role);

void *find_and_relay(const char *name, finder_function *find);

/* ISO C has no cast between pointers to functions and to data; POSIX requires one. */
#define POINTER_AS(type, pointer) (__extension__(type *)(pointer))

#endif
