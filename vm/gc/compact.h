/* The second half of a full collection: slides the marked objects down, in order, into the old generation,
 * and what does not fit there into the young spaces. Private to vm/gc. */
#pragma once

/* Gives every marked object its new place, and updates the weak roots. */
void compact_plan(void);
/* Updates the roots and the objects, and moves them. Dead loaders are off `all_loaders` by now. */
void compact_move(void);
