#include "vm/model/code.h"

const struct code *code_at(const struct method *method, const void *pc)
{
    const struct code *code = LOAD_ACQUIRE(method->code);
    while (code && (uintptr_t)pc - 1 - (uintptr_t)code->ops >= code->size)
        code = code->older;
    return code;
}

const struct site *code_site_at(const struct code *code, const void *pc)
{
    uint32_t offset = (const char *)pc - (const char *)code->ops;
    const struct site *site = code->sites;
    for (uint32_t count = code->site_count; count > 1;) {
        uint32_t half = count / 2;
        site += site[half].offset < offset ? half : 0;
        count -= half;
    }
    return site;
}
