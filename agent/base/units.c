#include "agent/base/units.h"

#include <stdarg.h>
#include <stdio.h>

static const struct short_text unknown = { "-" };

PRINTF_LIKE(1, 2) static struct short_text short_format(const char *format, ...)
{
    struct short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static struct short_text three_digits(double figure, const char *unit)
{
    return short_format("%.*f%s", figure < 9.995 ? 2 : figure < 99.95 ? 1 : 0, figure, unit);
}

struct short_text units_bytes(double bytes)
{
    static const char *const units[] = { "B", "K", "M", "G", "T", "P", "E" };
    if (bytes < 0)
        return unknown;
    size_t unit = 0;
    for (; bytes >= 1023.5 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return unit ? three_digits(bytes, units[unit]) : short_format("%.0fB", bytes);
}

struct short_text units_duration(double nanoseconds)
{
    if (nanoseconds < 0)
        return unknown;
    if (nanoseconds < 999.5e3)
        return short_format("%.0fus", nanoseconds / 1e3);
    if (nanoseconds < 999.5e6)
        return three_digits(nanoseconds / 1e6, "ms");
    if (nanoseconds < 60e9)
        return three_digits(nanoseconds / 1e9, "s");
    long seconds = (long)(nanoseconds / 1e9), minutes = seconds / 60, hours = minutes / 60;
    if (!hours)
        return short_format("%ldm%02lds", minutes, seconds % 60);
    return hours < 24 ? short_format("%ldh%02ldm", hours, minutes % 60)
                      : short_format("%ldd%02ldh", hours / 24, hours % 24);
}

struct short_text units_number(double figure, int decimals)
{
    return figure < 0 ? unknown : short_format("%.*f", decimals, figure);
}

struct short_text units_percent(double share)
{
    return share < 0 ? unknown : short_format("%.1f%%", share * 100);
}
