/* Where fields lie. Sizes and offsets equal HotSpot 17's with compressed references: primitives go first, the
 * largest first, and references last; each takes the smallest hole that fits, a superclass's too. */
#include "vm/loader/records.h"

/* Keeps a @Contended field off its neighbours' cache lines. */
enum { CONTENDED_PADDING = 128 };

static const char contended[] = "Ljdk/internal/vm/annotation/Contended;";

/* The fields that are laid out together. @Contended("name") makes a group of its constant's index, and a
 * @Contended with no name makes one of the field alone. */
enum { GROUP_PLAIN = 0, GROUP_ALONE = 1 << 16, GROUP_STATIC = 1 << 18, GROUP_PLACED };

static void add_hole(struct free_space *space, uint32_t start, uint32_t end)
{
    if (start < end && !space->padded && space->hole_count < MAX_HOLES)
        space->holes[space->hole_count++] = (struct hole){ start, end - start };
}

static struct hole *best_hole(struct free_space *space, unsigned size)
{
    struct hole *best = NULL;
    for (struct hole *hole = space->holes; hole < space->holes + space->hole_count; hole++)
        if (align_up(hole->offset, size) + size <= hole->offset + hole->size &&
            (!best || hole->size < best->size || (hole->size == best->size && hole->offset > best->offset)))
            best = hole;
    return best;
}

static uint32_t take(struct free_space *space, unsigned size)
{
    struct hole *hole = best_hole(space, size);
    uint32_t start = hole ? hole->offset : space->end, offset = align_up(start, size);
    if (hole) {
        uint32_t end = hole->offset + hole->size;
        *hole = space->holes[--space->hole_count];
        add_hole(space, offset + size, end);
    } else {
        space->end = offset + size;
    }
    add_hole(space, start, offset);
    return offset;
}

static void pad(struct free_space *space)
{
    *space = (struct free_space){ .end = space->end + CONTENDED_PADDING, .padded = true };
}

/* Places the group's primitives of one size, or its references when `size` is 0. Returns their number. */
static unsigned place(struct class *class, uint32_t *groups, uint32_t group, unsigned size,
                      struct free_space *space)
{
    unsigned count = 0;
    for (unsigned i = 0; i < class->field_count; i++) {
        struct field *field = &class->fields[i];
        if (groups[i] == group && size == (field->kind == 'L' ? 0 : kind_size(field->kind))) {
            field->offset = take(space, kind_size(field->kind));
            groups[i] = GROUP_PLACED;
            count++;
        }
    }
    return count;
}

static void place_primitives(struct class *class, uint32_t *groups, uint32_t group, struct free_space *space)
{
    for (unsigned size = 8; size > 0; size /= 2)
        place(class, groups, group, size, space);
}

static void place_group(struct class *class, uint32_t *groups, uint32_t group, struct free_space *space)
{
    place_primitives(class, groups, group, space);
    place(class, groups, group, 0, space);
}

static uint32_t group_of(const struct class *class, unsigned position, bool privileged)
{
    const struct classfile *file = class->file;
    if (class->fields[position].access & ACC_STATIC)
        return GROUP_STATIC;
    if (!privileged || position >= file->field_count)
        return GROUP_PLAIN;
    struct cursor in = classfile_find_annotation(file, file->fields[position].attributes, contended);
    if (cursor_failed(&in))
        return GROUP_PLAIN;
    bool has_value = cursor_be16(&in) > 0;
    cursor_bytes(&in, 3); /* the element's name and tag */
    uint16_t name = cursor_be16(&in);
    bool named =
        has_value && classfile_tag(file, name) == CONSTANT_UTF8 && classfile_utf8(file, name).length > 0;
    return named ? name : GROUP_ALONE + position;
}

static void lay_out_instance(struct class *class, uint32_t *groups, bool privileged)
{
    struct free_space space =
        class->super ? record_of(class->super)->free_space : (struct free_space){ FIELDS_OFFSET };
    uint32_t inherited_end = space.end;
    if (space.padded)
        pad(&space);
    bool pad_tail = privileged && classfile_has_annotation(class->file, class->file->attributes, contended);
    if (pad_tail)
        pad(&space);
    uint32_t start = space.end;
    place_group(class, groups, GROUP_PLAIN, &space);
    for (unsigned i = 0; i < class->field_count; i++) {
        if (groups[i] < GROUP_STATIC) {
            pad(&space);
            place_group(class, groups, groups[i], &space);
            pad_tail = true;
        }
    }
    class->instance_size = align_up(space.end + (pad_tail ? CONTENDED_PADDING : 0), OBJECT_ALIGNMENT);
    if (space.end == start)
        space.end = inherited_end;
    record_of(class)->free_space = space;
}

/* The classes that are loaded before java.lang.Class have no static fields. */
static void lay_out_statics(struct class *class, uint32_t *groups, const struct class *mirror_class)
{
    uint32_t start = mirror_class ? mirror_class->instance_size : 0;
    struct free_space space = { start };
    record_of(class)->static_ref_count = place(class, groups, GROUP_STATIC, 0, &space);
    place_primitives(class, groups, GROUP_STATIC, &space);
    record_of(class)->static_size = align_up(space.end - start, OBJECT_ALIGNMENT);
    VM_CHECK(mirror_class || space.end == 0);
}

static int compare_runs(const void *a, const void *b)
{
    return (int)((const struct ref_run *)a)->offset - (int)((const struct ref_run *)b)->offset;
}

/* The collector treats these two fields of a Reference itself. */
static bool is_traced(const struct field *field, enum known_class id)
{
    return field->kind == 'L' && !(field->access & ACC_STATIC) &&
           !(id == KNOWN_reference &&
             (strcmp(field->name->text, "referent") == 0 || strcmp(field->name->text, "discovered") == 0));
}

static void build_ref_runs(struct class *class, enum known_class id)
{
    if (!class->super)
        return;
    unsigned inherited = class->super->ref_run_count, count = inherited, merged = 0;
    class->ref_runs = class->super->ref_runs;
    class->ref_run_count = inherited;
    AUTO_FREE struct ref_run *runs = must_alloc(inherited + class->field_count + 1, sizeof *runs);
    for (unsigned i = 0; i < class->field_count; i++)
        if (is_traced(&class->fields[i], id))
            runs[count++] = (struct ref_run){ class->fields[i].offset, 1 };
    if (count == inherited)
        return;
    for (unsigned i = 0; i < inherited; i++)
        runs[i] = class->ref_runs[i];
    qsort(runs, count, sizeof *runs, compare_runs);
    for (unsigned i = 1; i < count; i++) {
        if (runs[merged].offset + runs[merged].count * sizeof(ref_t) == runs[i].offset)
            runs[merged].count += runs[i].count;
        else
            runs[++merged] = runs[i];
    }
    class->ref_run_count = merged + 1;
    size_t size = class->ref_run_count * sizeof *runs;
    class->ref_runs = loader_copy(class->loader, runs, size);
}

void class_lay_out(struct class *class, enum known_class id, bool privileged)
{
    AUTO_FREE uint32_t *groups = must_alloc(class->field_count + 1, sizeof *groups);
    for (unsigned i = 0; i < class->field_count; i++)
        groups[i] = group_of(class, i, privileged);
    lay_out_instance(class, groups, privileged);
    lay_out_statics(class, groups, id == KNOWN_class ? class : JDK_CLASS_OF(class));
    build_ref_runs(class, id);
}
