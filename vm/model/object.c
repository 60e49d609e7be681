#include "vm/model/object.h"

union value value_load(const void *address, char kind)
{
    switch (kind) {
    case 'Z':
        return INT_VALUE(*(const uint8_t *)address);
    case 'B':
        return INT_VALUE(*(const int8_t *)address);
    case 'C':
        return INT_VALUE(*(const uint16_t *)address);
    case 'S':
        return INT_VALUE(*(const int16_t *)address);
    case 'J':
    case 'D':
        return LONG_VALUE(*(const int64_t *)address);
    default:
        return INT_VALUE(*(const int32_t *)address);
    }
}

void value_store(void *address, char kind, union value value)
{
    switch (kind_size(kind)) {
    case 1:
        *(int8_t *)address = kind == 'Z' ? value.i & 1 : value.i;
        break;
    case 2:
        *(int16_t *)address = value.i;
        break;
    case 4:
        *(int32_t *)address = value.i;
        break;
    default:
        *(int64_t *)address = value.j;
    }
}
