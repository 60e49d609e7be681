/* Where the JDK is. Boot sets these before anything else runs. */
#pragma once

struct vm_paths {
    const char *java_home;
    const char *library_folder; /* java_home/lib */
    const char *java_version;   /* such as 17.0.15+6 */
};

extern struct vm_paths vm_paths;

#define VM_NAME "cjvm 64-Bit Interpreter VM"
#define VM_VENDOR "cjvm"
#define VM_INFO "interpreted mode"
