/* Starts the JDK's class library, through System's three phases. */
#pragma once

#include "vm/model/thread.h"

/* Fails with an exception pending, or with none when the library has printed the cause itself. */
bool class_library_start(struct thread *self);
