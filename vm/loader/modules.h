/* Modules and packages (JVMS 5.3.6), as the class library declares them. Names have slashes. Only the
 * functions that take `self` may stop, and only to throw. */
#pragma once

#include "vm/loader/records.h"

/* Holds every boot class that is loaded before the class library has defined any module. */
extern struct module java_base;

/* Makes the loader's unnamed module. `object` is its Module, if there is one yet. */
void modules_init_loader(struct loader *loader, struct object *object);
void modules_remove_loader(struct loader *loader);
void modules_set_boot_unnamed(struct object *object);

/* The record of a Module, or NULL for a named one that was never defined. */
struct module *module_of(const struct object *object);

struct module_definition {
    const char *name, *version, *location; /* the last two may be NULL */
    bool open;
    const struct utf8 *packages;
    size_t package_count;
};

bool module_define(struct thread *self, struct object *object, const struct module_definition *definition);

/* A NULL `to` stands for every unnamed module. */
void module_add_reads(struct module *from, const struct module *to);
bool module_reads(const struct module *from, const struct module *to);

/* The package of a class that `loader` is defining; a new one belongs to its unnamed module. NULL for the
 * unnamed package. */
struct package *package_for_class(struct loader *loader, struct utf8 class_name);
/* Or NULL. */
struct package *package_find(struct loader *loader, struct utf8 name);
void package_export_to(struct package *package, const struct module *to);
bool package_is_exported_to(const struct package *package, const struct module *to);

/* The named module in which the boot loader looks for a class, or NULL. */
const struct module *boot_module_for_class(struct utf8 class_name);
/* The packages from which it has loaded a class. The caller frees the array. */
const struct package **boot_packages_in_use(size_t *count);
