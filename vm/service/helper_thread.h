/* Threads of the service side. They are no Java threads, so they start quickly and need no heap. */
#pragma once

#include <stdbool.h>

/* Starts a detached thread that the kernel knows as `name`. */
bool helper_thread_start(const char *name, void *(*body)(void *argument), void *argument);
