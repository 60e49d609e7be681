#include "vm/jdk/unboxing.h"

#include "vm/runtime/boxes.h"
#include "vm/runtime/exceptions.h"

bool throw_type_mismatch(struct thread *self)
{
    return throw_new(self, KNOWN_illegal_argument_exception, "argument type mismatch");
}

bool widen_value(struct thread *self, union value *value, char from, char to)
{
    if (from == to)
        return true;
    /* A type widens to those after it here, and char as short does. */
    const char *place = from ? strchr("BSIJFD", from == 'C' ? 'S' : from) : NULL;
    if (!place || !strchr(place + 1, to))
        return throw_type_mismatch(self);
    int64_t integer = from == 'J' ? value->j : value->i;
    if (to == 'J')
        value->j = integer;
    else if (to == 'F')
        value->f = integer;
    else if (to == 'D')
        value->d = from == 'F' ? (double)value->f : (double)integer;
    return true;
}

bool unbox_value(struct thread *self, const struct object *box, char to, union value *value)
{
    if (!box)
        return throw_without_message(self, KNOWN_illegal_argument_exception);
    return widen_value(self, value, box_open(box, value), to);
}
