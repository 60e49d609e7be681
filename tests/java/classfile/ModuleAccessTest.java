// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
package classfile;

import static classfile.Assembler.type;

import java.lang.module.*;
import java.util.*;

/** What one module may use of another, as reads and exports are added; and a security manager's say in it. */
@SuppressWarnings("removal")
public class ModuleAccessTest {
    static ModuleFinder finderOf(ModuleDescriptor... descriptors) {
        Map<String, ModuleReference> modules = new HashMap<>();
        for (ModuleDescriptor descriptor : descriptors) {
            modules.put(descriptor.name(), new ModuleReference(descriptor, null) {
                public ModuleReader open() {
                    throw new UnsupportedOperationException();
                }
            });
        }
        return new ModuleFinder() {
            public Optional<ModuleReference> find(String name) {
                return Optional.ofNullable(modules.get(name));
            }

            public Set<ModuleReference> findAll() {
                return Set.copyOf(modules.values());
            }
        };
    }

    static ModuleLayer.Controller layerIn(ClassLoader loader) {
        ModuleFinder finder = finderOf(ModuleDescriptor.newModule("user").version("1.2").exports("user").build(),
                                       ModuleDescriptor.newModule("library").packages(Set.of("library")).build());
        Configuration configuration =
            ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("user", "library"));
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static Assembler user(String name, String used) {
        return type("public " + name).run("ldc " + used + "; areturn");
    }

    public static void main(String[] args) throws Exception {
        Fixture loader = new Fixture(type("public library/Used"), type("public Loose"), user("Outsider", "library/Used"),
            user("user/A", "library/Used"), user("user/B", "library/Used"), user("user/C", "library/Used"),
            user("user/D", "Loose"), user("user/E", "Loose"), type("public user/Heir : library/Used"),
            type("public user/Cast").run("ldc 'text; checkcast user/Cast; areturn"));
        ModuleLayer.Controller layer = layerIn(loader);
        Module user = layer.layer().findModule("user").get(), library = layer.layer().findModule("library").get();
        Fixture.twice("not read", () -> loader.run("user.A"));
        Fixture.twice("superclass not read", () -> loader.loadClass("user.Heir"));
        layer.addReads(user, library);
        Fixture.twice("not exported", () -> loader.run("user.B"));
        layer.addExports(library, "library", user);
        Fixture.twice("allowed", () -> loader.run("user.C"));
        Fixture.twice("the old failure stays", () -> loader.run("user.A"));
        Fixture.twice("exported to another", () -> loader.run("Outsider"));
        Fixture.twice("unnamed, not read", () -> loader.run("user.D"));
        layer.addReads(user, loader.getUnnamedModule());
        Fixture.twice("unnamed, read", () -> loader.run("user.E"));
        Fixture.twice("version in messages", () -> loader.run("user.Cast"));

        Fixture early = new Fixture(type("library/Early"));
        early.loadClass("library.Early");
        // Only once: which module a failed layer leaves defined varies from run to run.
        System.out.println("package in use: " + Fixture.outcome(() -> layerIn(early)));

        Fixture guarded = new Fixture(user("Guarded", "java/text/Format"));
        System.setSecurityManager(new SecurityManager() {
            public void checkPermission(java.security.Permission permission) {}

            public void checkPackageAccess(String name) {
                if (name.equals("java.text")) {
                    throw new SecurityException(name);
                }
            }
        });
        Fixture.twice("security manager", () -> guarded.run("Guarded"));
    }
}
