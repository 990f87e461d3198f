/* importers/firefox/describe.h: a file's version, categories, marker schemas and facts. */
#ifndef PTOP_IMPORTERS_FIREFOX_DESCRIBE_H
#define PTOP_IMPORTERS_FIREFOX_DESCRIBE_H

#include "importers/firefox/resolve.h"

/* Gives them to the profile, and tells the resolver which rules hold. */
bool describe_file(struct resolver *resolver, const struct raw_file *file);

#endif
