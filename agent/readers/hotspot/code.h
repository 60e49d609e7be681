/* The code cache: which blob holds a pc, and what the compilers recorded about it. */
#pragma once

#include "agent/readers/hotspot/method.h"

struct hs_blob {
    target_addr address, code;
    enum { BLOB_STUB, BLOB_COMPILED, BLOB_NATIVE_WRAPPER, BLOB_SAFEPOINT, BLOB_UPCALL } kind;
    uint32_t frame_size; /* in bytes, with the return address; 0 when the blob does not say */
};

void hs_code_open(struct hotspot *vm);

static inline bool hs_is_interpreter(const struct hotspot *vm, target_addr pc)
{
    return pc >= vm->interpreter_start && pc < vm->interpreter_end;
}

const struct hs_code_heap *hs_code_heap_of(const struct hotspot *vm, target_addr pc);
bool hs_find_blob(struct hotspot *vm, target_addr pc, struct hs_blob *blob);

/* Whether `pc` is where a frame returns to once its code has been thrown away. */
bool hs_is_deoptimization_entry(struct hotspot *vm, const struct hs_blob *blob, target_addr pc);

/* The scope recorded at `pc`, or else at the next point that has one. 0 when there is none. */
uint32_t hs_find_scope(struct hotspot *vm, const struct hs_blob *blob, target_addr pc, bool *exact);

/* One method of a compiled frame. */
struct hs_scope {
    const struct hs_method *method;
    int32_t bci;
    uint32_t caller; /* the scope into which this one is inlined, or 0 */
    uint32_t monitors;
};

bool hs_read_scope(struct hotspot *vm, const struct hs_blob *blob, uint32_t offset, struct hs_scope *scope);

/* Where a compiled frame has a reference. */
struct hs_place {
    enum { PLACE_NOWHERE, PLACE_STACK, PLACE_REGISTER, PLACE_CONSTANT } kind;
    bool is_narrow;
    uint64_t index; /* bytes above sp, the number of a general register, or the address of the constant */
};

struct hs_monitor {
    struct hs_place object;
    bool eliminated;
};

/* Outermost first. Returns their number. */
size_t hs_read_monitors(struct hotspot *vm, const struct hs_blob *blob, const struct hs_scope *scope,
                        struct hs_monitor *out, size_t capacity);

/* An entry of an oop map: a reference, or the place where a caller's register has been saved. */
struct hs_map_entry {
    struct hs_place place;
    enum { ENTRY_OTHER, ENTRY_REFERENCE, ENTRY_SAVED_REGISTER } kind;
    struct hs_place saved;
};

struct hs_oop_map {
    struct hs_stream in;
    uint32_t remaining;
};

/* Empty when the blob has no map at `pc`. */
struct hs_oop_map hs_find_oop_map(struct hotspot *vm, const struct hs_blob *blob, target_addr pc);
bool hs_oop_map_next(struct hotspot *vm, struct hs_oop_map *map, struct hs_map_entry *entry);
