/* Turning bytecode into register code. Neither function stops, loads a class or allocates an object.
 *
 * A method's first translation is quick, and counts its blocks and receivers. When a block turns out hot the
 * method is translated again with that knowledge: constants folded, calls inlined and instructions fused. */
#pragma once

#include "vm/translate/profile.h"

/* Sets the entry of a method that has bytecode. Fails when it needs more registers than a frame can have. */
bool translate_first(struct method *method);

/* Replaces `hot`, unless that has happened already. Returns where a frame at the start of `loop` can go on in
 * the newest translation, or NULL. `loop` may be NULL. */
const struct op *translate_again(struct method *method, const struct code *hot,
                                 const struct block_profile *loop);
