/* importers/symbols/unnamed.h: code that is known only by its address, and how much it weighs. */
#ifndef PTOP_IMPORTERS_SYMBOLS_UNNAMED_H
#define PTOP_IMPORTERS_SYMBOLS_UNNAMED_H

#include "core/model/profile.h"

/* Every text of ptop_unnamed_advice holds these words. */
#define PTOP_UNNAMED_PHRASE " lacks symbols. Install its debug package"

/* Whether it lies in a library, and its function is named like "0x1a30" or "libfoo.so+0x1a30". */
bool ptop_is_unnamed(const struct ptop_profile *profile, const struct ptop_location *location);

/* If much of the weight has no name, appends which file lacks symbols and how to get them.
 * `self` holds the self weights of the first `count` functions. */
bool ptop_unnamed_advice(const struct ptop_profile *profile, const double *self, uint32_t count,
                         struct ptop_buffer *out, struct ptop_error *err);
/* Adds that advice as a warning, for the samples of the default measure. */
bool ptop_warn_of_unnamed(struct ptop_profile *profile, struct ptop_error *err);

#endif
