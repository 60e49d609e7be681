/* HotSpot's objects and the references to them. Every id that these functions give is where the object is
 * now: ZGC's colours are taken off, and the forwarding of both concurrent collectors is followed. */
#pragma once

#include "agent/readers/hotspot/klass.h"

/* The low bits of a mark word. */
enum { MARK_LOCK_MASK = 3, MARK_THIN = 0, MARK_UNLOCKED = 1, MARK_MONITOR = 2, MARK_FORWARDED = 3 };
enum { MARK_BIAS_MASK = 7, MARK_BIASED = 5, MARK_AGE_SHIFT = 3, MARK_AGE_MASK = 15 };

/* The longest header: a mark, a full class pointer and an array's length. */
enum { MAX_HEADER_SIZE = 20 };

/* From a reference of full width, as stacks and handles hold them. */
object_id hs_resolve(struct hotspot *vm, uint64_t reference);
object_id hs_resolve_narrow(struct hotspot *vm, uint32_t reference);
object_id hs_load_root(struct hotspot *vm, target_addr slot);

/* The object in a field of one of the VM's structures, be it a plain reference or a handle. */
#define GET_OOP(vm, base, field) hs_load_vm_field(vm, base, &(vm)->layout.field)
object_id hs_load_vm_field(struct hotspot *vm, target_addr base, const struct hs_field *field);

/* `header` has format->length_offset bytes. */
static inline target_addr hs_header_klass(const struct hotspot *vm, const uint8_t *header)
{
    const struct hs_object_format *format = &vm->format;
    uint64_t stored = 0;
    if (LIKELY(format->klass_form == KLASS_NARROW)) {
        memcpy(&stored, header + 8, 4);
    } else if (format->klass_form == KLASS_IN_MARK) {
        memcpy(&stored, header, 8);
        stored >>= vm->layout.mark_klass_shift;
    } else {
        memcpy(&stored, header + 8, 8);
        return stored;
    }
    return format->klass_base + (stored << format->klass_shift);
}

/* NULL unless `object` has the header of one. */
struct hs_klass *hs_klass_of(struct hotspot *vm, object_id object);
/* In bytes; 0 when the object makes no sense. */
uint64_t hs_object_size(struct hotspot *vm, object_id object, struct hs_klass *klass);
/* The class that a java.lang.Class object stands for, or NULL. */
struct hs_klass *hs_mirrored_klass(struct hotspot *vm, object_id mirror);

/* An object_id, or a primitive's bits. The second gives 0 when there is no such object or field. */
uint64_t hs_load_field(struct hotspot *vm, object_id object, const struct model_field *field);
uint64_t hs_field_value(struct hotspot *vm, object_id object, const char *name);
/* The same for a field of the named class, which a subclass cannot then hide. */
uint64_t hs_inherited_value(struct hotspot *vm, object_id object, const char *class_name, const char *name);

/* The text of a String or a char array, or NULL. */
char *hs_string_text(struct hotspot *vm, struct arena *arena, object_id string, size_t max_chars);
