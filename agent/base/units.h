/* Figures in a few characters, for people. A negative figure is unknown, and is written "-". */
#pragma once

#include "agent/base/macros.h"

struct short_text {
    char text[24];
};

/* "512B", "1.50K", "23.4M", "118G": powers of 1024, in at most five characters. */
struct short_text units_bytes(double bytes);
/* "850us", "12.5ms", "3.20s", "14m05s", "3h20m", "12d04h" */
struct short_text units_duration(double nanoseconds);
/* The figure with `decimals` places. */
struct short_text units_number(double figure, int decimals);
/* "12.5%" for 0.125 */
struct short_text units_percent(double share);

/* Each of these strings lasts to the end of the enclosing block. */
#define BYTES_TEXT(bytes) ((const struct short_text[]) { units_bytes(bytes) } -> text)
#define DURATION_TEXT(nanoseconds) ((const struct short_text[]) { units_duration(nanoseconds) } -> text)
#define NUMBER_TEXT(figure, decimals) ((const struct short_text[]) { units_number(figure, decimals) } -> text)
#define PERCENT_TEXT(share) ((const struct short_text[]) { units_percent(share) } -> text)
