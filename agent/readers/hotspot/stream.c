#include "agent/readers/hotspot/vm.h"

enum { FIRST_CONTINUING_BYTE = 192, MAX_BYTES = 5, BITS_PER_BYTE = 6 };

uint8_t hs_stream_byte(struct hs_stream *in)
{
    const uint8_t *byte = in->failed || in->at >= in->end ? NULL : memory_view(in->vm->memory, in->at++, 1);
    in->failed = !byte;
    return byte ? *byte : 0;
}

uint32_t hs_stream_uint(struct hs_stream *in)
{
    uint32_t sum = 0;
    for (int i = 0; i < MAX_BYTES; i++) {
        uint8_t byte = hs_stream_byte(in);
        sum += (uint32_t)(byte - in->vm->release->stream_bias) << BITS_PER_BYTE * i;
        if (byte < FIRST_CONTINUING_BYTE)
            break;
    }
    return in->failed ? 0 : sum;
}

int32_t hs_stream_int(struct hs_stream *in)
{
    uint32_t zigzag = hs_stream_uint(in);
    return (int32_t)(zigzag >> 1 ^ -(zigzag & 1));
}
