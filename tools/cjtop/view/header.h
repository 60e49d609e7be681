/* The top of the screen: the title, meters, histories and findings. */
#pragma once

#include "tools/cjtop/picture.h"

/* The key of a click on a finding. */
enum { FINDINGS_KEY = '6' };

/* Takes more rows on a taller screen, and returns the first free one. */
int header_draw(const struct picture *picture, bool paused);
