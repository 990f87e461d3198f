/* importers/formats/perfetto/clocks.h: from a packet's time, on any clock, to the trace's own. */
#ifndef PTOP_IMPORTERS_FORMATS_PERFETTO_CLOCKS_H
#define PTOP_IMPORTERS_FORMATS_PERFETTO_CLOCKS_H

#include "core/model/profile.h"

struct perfetto_tie {
    int64_t reading, offset;
};

struct perfetto_clock {
    /* From a reading on, what to add to get the time of `base`. In order of the readings. */
    PTOP_ARRAY(struct perfetto_tie) ties;
    uint32_t base; /* of a sequence's clock, a global one; of a global clock, the primary */
    int64_t unit, last;
    bool is_incremental;
};

struct perfetto_clocks {
    PTOP_ARRAY(struct perfetto_clock) rows;
    struct ptop_map index; /* from sequence and id to a row plus one */
    uint32_t primary;      /* 0 until a snapshot has settled it */
};

enum perfetto_timing {
    PERFETTO_TIED,
    PERFETTO_UNTIED, /* no snapshot relates its clock to the trace's, so it is taken as it is */
    PERFETTO_UNTIMED,
};

bool perfetto_clocks_add_snapshot(struct perfetto_clocks *clocks, uint32_t sequence,
                                  struct ptop_text snapshot, struct ptop_error *err);
/* Advances an incremental clock, so call it once for each packet. Clock 0 is the default. */
enum perfetto_timing perfetto_clocks_convert(struct perfetto_clocks *clocks, uint32_t sequence,
                                             uint32_t id, int64_t *time);
void perfetto_clocks_free(struct perfetto_clocks *clocks);

#endif
