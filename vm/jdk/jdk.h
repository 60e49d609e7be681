/* What boot needs of the class library's natives. */
#pragma once

#include "vm/model/thread.h"

/* Starts the Signal Dispatcher, after initPhase1. */
bool signals_start(struct thread *self);

/* Records that the VM has started, for java.lang.management. */
void management_note_started(void);

/* Stops the services and every other thread, and ends the process. `self` is IN_VM. */
_Noreturn void vm_halt(struct thread *self, int status);

/* The `exit` option of JNI_CreateJavaVM, or NULL. */
extern void (*vm_exit_hook)(int status);
