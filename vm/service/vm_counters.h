/* The counters that jps, jstat and our tools read. */
#pragma once

void vm_counters_init(void);
/* Adds the properties, which are final by now, and lets tools in. */
void vm_counters_start(void);
/* Copies the VM's figures into the counters. Each collection does so too. Needs no thread, and never waits.
 */
void vm_counters_sample(void);
