#include "tui/text/quantity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct scale {
    const char *suffix;
    double size;
};

static struct quantity scaled(double value, const struct scale *scales, size_t count) {
    size_t pick = 0;
    while (pick + 1 < count && fabs(value) / scales[pick].size >= 999.5)
        pick++;
    const double shown = value / scales[pick].size;
    int decimals = fabs(shown) < 9.995 ? 2 : fabs(shown) < 99.95 ? 1 : 0;
    if (scales[pick].size == 1 && shown == floor(shown))
        decimals = 0;
    struct quantity out;
    if (fabs(shown) >= 1e9)
        snprintf(out.text, sizeof out.text, "%.2e %s", shown, scales[pick].suffix);
    else
        snprintf(out.text, sizeof out.text, "%.*f %s", decimals, shown, scales[pick].suffix);
    return out;
}

struct quantity quantity_time(double ns) {
    static const struct scale scales[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    return ns == 0 ? (struct quantity){"0"} : scaled(ns, scales, PTOP_COUNT(scales));
}

struct quantity quantity_bytes(double bytes) {
    static const struct scale scales[] = {
        {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    return bytes == 0 ? (struct quantity){"0"} : scaled(bytes, scales, PTOP_COUNT(scales));
}

static struct quantity grouped(double whole) {
    char digits[16];
    const int count = snprintf(digits, sizeof digits, "%.0f", fabs(whole));
    struct quantity out = {""};
    size_t len = 0;
    if (whole < 0)
        out.text[len++] = '-';
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            out.text[len++] = ',';
        out.text[len++] = digits[i];
    }
    return out;
}

static struct quantity rounded_count(double count) {
    static const struct scale scales[] = {{"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}};
    return scaled(count, scales, PTOP_COUNT(scales));
}

struct quantity quantity_count(double count) {
    if (!(fabs(count) < 1e7))
        return rounded_count(count);
    if (count == floor(count) || fabs(count) >= 100)
        return grouped(round(count));
    struct quantity out;
    snprintf(out.text, sizeof out.text, "%.3g", count);
    return out;
}

struct quantity quantity_of(double weight, enum ptop_unit unit) {
    if (unit == PTOP_UNIT_NANOSECONDS)
        return quantity_time(weight);
    return unit == PTOP_UNIT_BYTES ? quantity_bytes(weight) : quantity_count(weight);
}

struct quantity quantity_percent(double part, double whole) {
    struct quantity out = {"-"};
    if (whole != 0)
        snprintf(out.text, sizeof out.text, "%.1f", fmax(-9999, fmin(9999, 100 * part / whole)));
    return out;
}

struct quantity quantity_signed(struct quantity quantity, double change) {
    struct quantity out;
    snprintf(out.text, sizeof out.text, "%s%.30s", change > 0 ? "+" : "", quantity.text);
    return out;
}

bool quantity_shorten(const char *text, struct quantity *out) {
    const char *digits = text + (*text == '+' || *text == '-');
    if (!strchr(digits, ',') || digits[strspn(digits, "0123456789,")])
        return false;
    double count = 0;
    for (; *digits; digits++)
        if (*digits != ',')
            count = count * 10 + (*digits - '0');
    *out = quantity_signed(rounded_count(*text == '-' ? -count : count), *text == '+');
    return true;
}
