/* The places outside the heap where HotSpot keeps references. */
#pragma once

#include "agent/readers/hotspot/vm.h"

typedef void handle_visitor(void *context, object_id object);

/* A chain of JNIHandleBlocks. A freed slot may hold any bits. */
void hs_visit_handle_blocks(struct hotspot *vm, target_addr first, handle_visitor *visit, void *context);

/* An OopStorage, of JDK 11 or later. False when `storage` is none. */
bool hs_visit_storage(struct hotspot *vm, target_addr storage, handle_visitor *visit, void *context);
