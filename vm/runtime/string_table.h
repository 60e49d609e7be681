/* Interned strings. The table holds them weakly. Each function returns NULL with an exception pending. */
#pragma once

#include "vm/model/thread.h"

void string_table_init(void);

/* String.intern: the string itself when it is new to the table. */
struct object *string_intern(struct thread *self, struct handle string);
/* From modified UTF-8. */
struct object *string_intern_utf8(struct thread *self, struct utf8 text);
