/* How the VM was started, as tools show it. */
#pragma once

struct launch_facts {
    const char *command, *class_path; /* empty when not given */
    const char *arguments;            /* the VM's options, with spaces between */
    const char *java_version;         /* such as 17.0.15 */
};

extern struct launch_facts launch;
