/* A translated method, as stack walks see it. translate/ops.h defines the instructions.
 *
 * A method can have several translations, since a hot one is translated again; frames keep running the one
 * they began with. A pc points past the start of its instruction, and at most at its end. */
#pragma once

#include "vm/model/class.h"

/* Scope 0 is the method itself; each other scope is a call that was inlined into scope `parent`. */
struct scope {
    struct method *method;
    uint16_t parent, parent_bci;
};

/* Describes the instructions from `offset` to the next site. Every instruction that can throw, call or stop
 * at a safepoint begins a site. */
struct site {
    uint32_t offset; /* in bytes from `ops` */
    uint16_t bci, scope;
    uint32_t refs;    /* in `ref_nodes`: the first of the registers that hold references */
    uint32_t catches; /* in `catches`: the handlers to try, in order, up to one whose target is NO_CATCH */
};

/* Lists of registers share their tails, since a site's list is much like the one before. Node 0 ends a list.
 */
struct ref_node {
    uint32_t next;
    uint16_t reg;
};

enum { NO_CATCH = INT32_MAX };

struct catch_clause {
    uint32_t target;     /* in bytes from `ops` */
    uint16_t catch_type; /* in the method's constant pool; 0 catches all */
    uint16_t exception_register;
};

struct code {
    struct code *older;
    const struct site *sites; /* in rising order */
    const struct scope *scopes;
    const struct ref_node *ref_nodes;
    const struct catch_clause *catches;
    uint32_t site_count;
    uint32_t size;           /* of `ops`, in bytes */
    uint32_t register_count; /* the frame's size */
    uint32_t generation;     /* 0 for the first translation */
    uint64_t ops[];
};

/* The translation that holds `pc`. NULL when the method is native or has not begun: its frame then holds just
 * the arguments. */
const struct code *code_at(const struct method *method, const void *pc);
const struct site *code_site_at(const struct code *code, const void *pc);
