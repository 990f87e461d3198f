/* importers/formats/firefox/describe.h: a file's version, categories, marker schemas and facts. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_DESCRIBE_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_DESCRIBE_H

#include "importers/formats/firefox/resolve.h"

/* Gives them to the profile, and tells the resolver which rules hold. */
bool describe_file(struct resolver *resolver, const struct raw_file *file);

#endif
