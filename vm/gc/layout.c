#include "vm/gc/layout.h"

#include <string.h>

enum { BITMAP_SLOTS = 32 };

struct layout layout_cache[MAX_CLASSES];

static bool summarize_instance(const struct class *class, struct layout *layout)
{
    if (class->shape != SHAPE_INSTANCE || class->instance_size > UINT16_MAX)
        return false;
    for (unsigned i = 0; i < class->ref_run_count; i++) {
        struct ref_run run = class->ref_runs[i];
        unsigned first = (run.offset - FIELDS_OFFSET) / sizeof(ref_t);
        if (first + run.count > BITMAP_SLOTS)
            return false;
        layout->refs |= ((UINT64_C(1) << run.count) - 1) << first;
    }
    layout->size = class->instance_size;
    return true;
}

struct layout layout_compute(uint32_t class_index)
{
    const struct class *class = class_table[class_index];
    struct layout layout = { .unloadable = !class->loader->permanent };
    if (class_is_array(class)) {
        layout.form = class->shape == SHAPE_REF_ARRAY ? FORM_REF_ARRAY : FORM_PRIMITIVE_ARRAY;
        layout.size = class->element_shift;
    } else {
        layout.form = summarize_instance(class, &layout) ? FORM_SMALL : FORM_GENERAL;
    }
    /* Workers that race here store the same word. */
    __atomic_store(&layout_cache[class_index], &layout, __ATOMIC_RELAXED);
    return layout;
}

void layout_forget_all(void)
{
    memset(layout_cache, 0, class_table_length * sizeof *layout_cache);
}
