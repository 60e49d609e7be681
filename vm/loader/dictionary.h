/* Which class a name means to each loader, and the constraints between loaders (JVMS 5.3.4). */
#pragma once

#include "vm/model/thread.h"

/* Records that `loader` gives `class` for its name, unless it already gave another: the result is the one
 * that counts. NULL means that this would break a constraint, and `*rival` is then the class that it demands.
 * Does not stop. */
struct class *dictionary_add(struct loader *loader, struct class *class, struct class **rival);
/* Throws the LinkageError for that. Returns false. */
bool throw_rival_class(struct thread *self, struct loader *loader, const struct class *class,
                       const struct class *rival);

/* Whether two loaders could disagree about a class in a field or method descriptor. */
bool descriptor_needs_constraints(const struct symbol *descriptor);
/* Binds the two classes' loaders to agree about each class in the descriptor. Returns the first name about
 * which they already disagree, or one with no characters. Does not stop. */
struct utf8 dictionary_constrain(const struct class *a, const struct class *b,
                                 const struct symbol *descriptor);

void dictionary_remove_loader(struct loader *loader);
