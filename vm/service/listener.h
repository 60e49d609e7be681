/* The attach socket, /tmp/.java_pidN, which only the VM's owner and root may use.
 *
 * One thread accepts, and each connection gets a thread of its own, so no client waits for another. */
#pragma once

#include <stdbool.h>

void listener_start(void);

/* Opens the socket again if its name has been removed, as by a cleaner of /tmp. Says whether it had been.
 * Only the thread that keeps house calls this. */
bool listener_repair(void);

/* Removes the socket's name for good. Safe in a signal handler. */
void listener_stop(void);
