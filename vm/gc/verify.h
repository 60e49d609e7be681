/* Checks the heap, at a safepoint with every buffer retired. Private to vm/gc. */
#pragma once

#include <stdbool.h>

/* Every space can be walked, every root and field holds null or the start of an object, and the cards agree
 * with the old generation. A fault is fatal. With `young_only` the old generation is not walked. */
void verify_heap(const char *when, bool young_only);
