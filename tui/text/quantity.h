/* tui/text/quantity.h: numbers as people read them, for the screen and for commands. */
#ifndef PTOP_TUI_TEXT_QUANTITY_H
#define PTOP_TUI_TEXT_QUANTITY_H

#include "core/model/series.h"

/* Returned by value, so that a call can stand in a printf: quantity_time(ns).text. ASCII only. */
struct quantity {
    char text[32];
};

/* Three significant digits: "936 ms", "2.34 s", "12.0 us", "0". */
struct quantity quantity_time(double ns);
/* "512 B", "1.50 MiB". */
struct quantity quantity_bytes(double bytes);
/* "1,712", "0.25"; from ten million on, "12.3 M". */
struct quantity quantity_count(double count);
struct quantity quantity_of(double weight, enum ptop_unit unit);
/* A percentage without its sign: "56.8", "100.0"; "-" when the whole is 0. */
struct quantity quantity_percent(double part, double whole);
/* With a "+" before it if the change is above 0. */
struct quantity quantity_signed(struct quantity quantity, double change);
/* Rounds a count that these functions wrote in full: "+1,234,567" becomes "+1.23 M". False for any
 * other text. */
bool quantity_shorten(const char *text, struct quantity *out);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
