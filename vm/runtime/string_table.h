/* Interned strings. The table holds them weakly. Each function returns NULL with an exception pending. */
#pragma once

#include "vm/model/thread.h"

/* Open addressing: a string lies in the first free entry from `hash` modulo the capacity. */
union string_entry {
    struct {
        ref_t string;  /* 0 in a free entry, and in one whose string died */
        uint32_t hash; /* 0 in a free entry alone */
    };
    uint64_t word;
};

struct string_table {
    struct string_table *outgrown; /* a lookup may still be in it, until the next collection */
    size_t capacity;               /* a power of two */
    union string_entry entries[];
};

extern struct string_table *interned_strings;

void string_table_init(void);

/* String.intern: the string itself when it is new to the table. */
struct object *string_intern(struct thread *self, struct handle string);
/* From modified UTF-8. */
struct object *string_intern_utf8(struct thread *self, struct utf8 text);
