/* tests/support/document.h: JSON for tests, written with ' in place of ". */
#ifndef PTOP_TESTS_SUPPORT_DOCUMENT_H
#define PTOP_TESTS_SUPPORT_DOCUMENT_H

#include "tests/support/fixture.h"

char *quoted(const char *text);
/* Replaces the first `old`, which must be there. */
char *edited(const char *text, const char *old, const char *new);

struct ptop_profile *profile_from_json(const char *text);
/* The same document pretty-printed, with CRLF, and with the keys of every object reversed. */
char *rearranged(const char *text);

void assert_refused(const char *text, enum ptop_code code, const char *path);
/* No prefix of the document opens, and none crashes. */
void assert_every_cut_is_refused(const char *bytes, size_t size);

#endif
