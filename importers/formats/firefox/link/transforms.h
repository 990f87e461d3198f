/* importers/formats/firefox/link/transforms.h: a link's transforms, from indexes to names. */
#ifndef PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_TRANSFORMS_H
#define PTOP_IMPORTERS_FORMATS_FIREFOX_LINK_TRANSFORMS_H

#include "importers/formats/firefox/link/setting.h"

enum { PTOP_MAX_LINK_TRANSFORMS = 256 };

/* Read the threads first: in an old link the indexes are those of the selected one. */
bool ptop_link_read_transforms(struct ptop_link_view *view, struct ptop_text list,
                               struct ptop_error *err);

#endif
