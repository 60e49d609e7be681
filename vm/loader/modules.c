#include "vm/loader/modules.h"

#include "vm/runtime/exceptions.h"

static struct module_links java_base_links = { .id = 1, .location = "jrt:/java.base" };
struct module java_base = { .loader = &boot_loader, .links = &java_base_links };

static struct mutex modules_lock;
static uint64_t last_module_id = 1;

/* The record comes first, so that a thread that finds it through the Module sees it whole. */
static void attach(struct module *module, struct object *object)
{
    module->object = ref_store_add(&module->loader->roots, object);
    STORE_RELEASE(JDK_GET(object, struct module *, module_vm_module), module);
}

void modules_init_loader(struct loader *loader, struct object *object)
{
    struct loader_tables *tables = loader->tables;
    tables->unnamed_links.id = ATOMIC_ADD(last_module_id, 1);
    tables->unnamed = (struct module){ .loader = loader, .links = &tables->unnamed_links };
    if (object)
        attach(&tables->unnamed, object);
    if (loader == &boot_loader)
        java_base.name = symbol_of("java.base");
}

void modules_set_boot_unnamed(struct object *object)
{
    attach(&boot_loader.tables->unnamed, object);
    mirrors_set_module(&boot_loader.tables->unnamed);
}

void modules_remove_loader(struct loader *loader)
{
    MAP_FOREACH (entry, &loader->tables->packages) {
        struct package *package = entry->pointer;
        symbol_release(package->name);
        map_deinit(&package->exported_to);
    }
    MAP_FOREACH (entry, &loader->tables->modules) {
        struct module *module = entry->pointer;
        symbol_release(module->name);
        symbol_release(module->version);
        map_deinit(&module->links->reads);
    }
    map_deinit(&loader->tables->packages);
    map_deinit(&loader->tables->modules);
}

struct module *module_of(const struct object *object)
{
    struct module *module = LOAD_ACQUIRE(JDK_GET(object, struct module *, module_vm_module));
    if (module || JDK_REF(object, module_name))
        return module;
    return &loader_of(JDK_REF(object, module_loader))->tables->unnamed;
}

/* These three expect modules_lock to be held. */

static void *find_by_name(const struct map *map, struct utf8 name)
{
    const struct symbol *symbol = symbol_find(name);
    return symbol ? map_get(map, key_of(symbol)) : NULL;
}

static struct package *find_or_add_package(struct module *module, struct utf8 name)
{
    struct map *packages = &module->loader->tables->packages;
    struct package *package = find_by_name(packages, name);
    if (!package) {
        package = loader_alloc(module->loader, sizeof *package);
        *package = (struct package){ .name = symbol_acquire(name), .module = module };
        map_put(packages, key_of(package->name), package);
    }
    return package;
}

static struct module *add_module(struct loader *loader, const struct module_definition *definition)
{
    struct module *module = &java_base;
    if (strcmp(definition->name, java_base.name->text) != 0) {
        module = loader_alloc(loader, sizeof *module);
        *module = (struct module){ .name = symbol_acquire(utf8_of(definition->name)),
                                   .loader = loader,
                                   .links = loader_alloc(loader, sizeof *module->links) };
        module->links->id = ATOMIC_ADD(last_module_id, 1);
    }
    if (definition->version && strlen(definition->version) <= MAX_SYMBOL_LENGTH)
        module->version = symbol_acquire(utf8_of(definition->version));
    if (definition->location)
        module->links->location = loader_strdup(loader, definition->location);
    module->links->open = definition->open;
    map_put(&loader->tables->modules, key_of(module->name), module);
    for (size_t i = 0; i < definition->package_count; i++)
        find_or_add_package(module, definition->packages[i]);
    return module;
}

/* Returns why the module cannot be added, for the caller to free; or NULL. */
static char *try_add_module(struct loader *loader, struct object *object,
                            const struct module_definition *definition)
{
    MUTEX_SCOPE(&modules_lock);
    if (find_by_name(&loader->tables->modules, utf8_of(definition->name)))
        return must_format("Module %s is already defined", definition->name);
    for (size_t i = 0; java_base.object && i < definition->package_count; i++) {
        const struct package *package = find_by_name(&loader->tables->packages, definition->packages[i]);
        if (package && package->module->name)
            return must_format(
                "Package %s for module %s is already in another module, %s, defined to the class "
                "loader",
                package->name->text, definition->name, package->module->name->text);
        if (package)
            return must_format(
                "Package %s for module %s is already in the unnamed module defined to the class "
                "loader",
                package->name->text, definition->name);
    }
    attach(add_module(loader, definition), object);
    return NULL;
}

static bool check_packages(struct thread *self, const struct loader *loader,
                           const struct module_definition *definition)
{
    for (size_t i = 0; i < definition->package_count; i++) {
        struct utf8 name = definition->packages[i];
        if (name.length > MAX_SYMBOL_LENGTH)
            return throw_new(self, KNOWN_illegal_argument_exception, "Bad package name for module %s",
                             definition->name);
        bool is_java = name.length >= 4 && memcmp(name.chars, "java", 4) == 0 &&
                       (name.length == 4 || name.chars[4] == '/');
        if (is_java && !loader_is_privileged(loader)) {
            AUTO_FREE char *type = class_java_name(object_class(loader_object(loader)));
            AUTO_FREE char *dotted = name_to_dotted(name);
            return throw_new(self, KNOWN_illegal_argument_exception,
                             "Class loader (instance of): %s tried to define prohibited package name: %s",
                             type, dotted);
        }
    }
    return true;
}

bool module_define(struct thread *self, struct object *object, const struct module_definition *definition)
{
    struct loader *loader = loader_of(JDK_REF(object, module_loader));
    bool is_java_base = strcmp(definition->name, java_base.name->text) == 0;
    if (is_java_base && loader != &boot_loader)
        return throw_new(self, KNOWN_illegal_argument_exception,
                         "Class loader must be the boot class loader");
    if (strlen(definition->name) > MAX_SYMBOL_LENGTH)
        return throw_new(self, KNOWN_illegal_argument_exception, "Module name is too long");
    if (!check_packages(self, loader, definition))
        return false;
    AUTO_FREE char *refusal = try_add_module(loader, object, definition);
    if (refusal)
        return throw_new(self, is_java_base ? KNOWN_internal_error : KNOWN_illegal_state_exception, "%s",
                         refusal);
    if (is_java_base)
        mirrors_set_module(&java_base);
    return true;
}

void module_add_reads(struct module *from, const struct module *to)
{
    MUTEX_SCOPE(&modules_lock);
    if (!to)
        from->links->reads_unnamed = true;
    else if (from->name)
        map_insert(&from->links->reads, to->links->id);
}

bool module_reads(const struct module *from, const struct module *to)
{
    if (!from->name || from == to || to == &java_base)
        return true;
    MUTEX_SCOPE(&modules_lock);
    return (!to->name && from->links->reads_unnamed) || map_find(&from->links->reads, to->links->id);
}

struct package *package_for_class(struct loader *loader, struct utf8 class_name)
{
    struct utf8 name = name_package(class_name);
    if (name.length == 0)
        return NULL;
    MUTEX_SCOPE(&modules_lock);
    return find_or_add_package(java_base.object ? &loader->tables->unnamed : &java_base, name);
}

struct package *package_find(struct loader *loader, struct utf8 name)
{
    MUTEX_SCOPE(&modules_lock);
    return find_by_name(&loader->tables->packages, name);
}

void package_export_to(struct package *package, const struct module *to)
{
    MUTEX_SCOPE(&modules_lock);
    map_insert(&package->exported_to, to->links->id);
}

bool package_is_exported_to(const struct package *package, const struct module *to)
{
    if (LOAD_RELAXED(package->exported) || package->module->links->open ||
        (!to->name && LOAD_RELAXED(package->exported_to_unnamed)))
        return true;
    MUTEX_SCOPE(&modules_lock);
    return map_find(&package->exported_to, to->links->id);
}

const struct module *boot_module_for_class(struct utf8 class_name)
{
    if (!java_base.object)
        return &java_base;
    const struct package *package = package_find(&boot_loader, name_package(class_name));
    return package && package->module->name ? package->module : NULL;
}

const struct package **boot_packages_in_use(size_t *count)
{
    MUTEX_SCOPE(&modules_lock);
    const struct package **packages = must_alloc(boot_loader.tables->packages.count, sizeof *packages);
    *count = 0;
    MAP_FOREACH (entry, &boot_loader.tables->packages) {
        const struct package *package = entry->pointer;
        if (LOAD_ACQUIRE(package->boot_source))
            packages[(*count)++] = package;
    }
    return packages;
}
