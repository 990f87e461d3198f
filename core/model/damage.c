#include "core/model/damage.h"

#include <stdio.h>

#include "core/model/builder.h"

bool ptop_note_damage(struct ptop_profile *profile, struct ptop_error *err, const char *format,
                      ...) {
    char text[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return profile->damage.i ||
           ptop_intern_string(profile, ptop_text_of(text), &profile->damage, err);
}
