/* core/model/loss_line.h: what a capture lost, as a line for formats that have only comments for
 * it: "Incomplete capture: overflow; events lost: 12; frames: 3-5; reason: ring full." */
#ifndef PTOP_CORE_MODEL_LOSS_LINE_H
#define PTOP_CORE_MODEL_LOSS_LINE_H

#include "core/model/profile.h"

/* Appends nothing for a complete capture. The line never ends in a digit. */
bool ptop_loss_line_spell(const struct ptop_profile *profile, struct ptop_buffer *out,
                          struct ptop_error *err);

/* If the text is such a line, makes it the profile's completeness. */
bool ptop_loss_line_read(struct ptop_profile *profile, struct ptop_text text, bool *was_one,
                         struct ptop_error *err);
/* The same for each of the profile's facts; those that were such lines are removed. */
bool ptop_loss_line_read_facts(struct ptop_profile *profile, struct ptop_error *err);

#endif
