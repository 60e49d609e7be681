/* What the files of jdk.internal.misc.Unsafe share. args[0] is the Unsafe itself. */
#pragma once

#include "vm/model/builtins.h"

#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"

/* `place` is two arguments: an object and an offset in it, or null and an address. */
static inline void *unsafe_address(const union value *place)
{
    return (void *)((uintptr_t)ref_decode(place[0].ref) + place[1].j);
}

/* The builtin behind an intrinsic that declines only when its access faulted. */
union value unsafe_throw_fault(struct thread *self, union value *args);
