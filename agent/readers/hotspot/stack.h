/* Turns physical frames into Java frames, with what is inlined in them, their locks and their references. */
#pragma once

#include "agent/readers/hotspot/frames.h"

struct hs_held {
    object_id object; /* 0 when it cannot be found */
    uint32_t frame;
    bool eliminated;
    bool is_guess; /* recorded for a point near the pc, not for the pc itself */
};

struct hs_java_stack {
    VECTOR(struct model_frame) frames;
    VECTOR(struct hs_held) monitors;   /* innermost first */
    VECTOR(struct hs_held) references; /* those of interpreted frames may be any bits at all */
    VECTOR(struct model_call_in) call_ins;
    target_addr last_sp;
    const char *gap;
    bool approximate;
};

enum { STACK_MONITORS = 1, STACK_REFERENCES = 2 };

/* Replaces what `out` held. */
void hs_decode_stack(const struct hs_stack *stack, unsigned detail, struct hs_java_stack *out);
void hs_java_stack_deinit(struct hs_java_stack *stack);

/* Copies and decodes the stack of a thread of a paused process or a core. */
void hs_read_stack(struct hotspot *vm, target_addr thread, unsigned detail, struct hs_java_stack *out);

bool hs_sample_stack(struct reader *reader, const struct model_thread *thread, struct stack_sample *sample,
                     struct error *err);
