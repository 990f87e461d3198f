/* importers/formats/pprof/units.h: the units of time and size that pprof knows. */
#ifndef PTOP_IMPORTERS_FORMATS_PPROF_UNITS_H
#define PTOP_IMPORTERS_FORMATS_PPROF_UNITS_H

#include "core/base/text.h"
#include "core/model/series.h"

struct ptop_pprof_unit {
    enum ptop_unit unit;
    double factor; /* from the file's values to that unit */
};

/* Any other name is a count. */
struct ptop_pprof_unit ptop_pprof_unit_named(struct ptop_text name);

#endif
