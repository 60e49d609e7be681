#include "agent/readers/hotspot/method.h"

enum { ACC_NATIVE = 0x100, HAS_LINE_TABLE = 1, LONG_LINE_ENTRY = 0xFF, MAX_LINE_TABLE_SIZE = MIB };

static struct hs_method *decode_method(struct hotspot *vm, target_addr address, target_addr constant_part)
{
    target_addr pool = GET(vm, constant_part, const_pool);
    struct hs_klass *holder = hs_klass_at(vm, GET(vm, pool, pool_holder));
    if (!holder || holder->layout < 0)
        return NULL;
    uint32_t name_index = GET(vm, constant_part, const_name);
    const char *name = hs_pool_text(vm, pool, name_index);
    const char *descriptor = hs_pool_text(vm, pool, GET(vm, constant_part, const_signature));
    if (!name || !descriptor || descriptor[0] != '(')
        return NULL;
    uint32_t source_file = HAS(vm, pool_source_file) ? GET(vm, pool, pool_source_file)
                                                     : GET(vm, holder->address, klass_source_file);
    struct hs_method *method = ARENA_NEW(&vm->arena, struct hs_method);
    *method = (struct hs_method){
        .model = { .class_name = holder->model.name,
                   .name = name,
                   .descriptor = descriptor,
                   .source_file = hs_pool_text(vm, pool, source_file),
                   .module = hs_klass_module(vm, holder),
                   .class_id = hs_klass_mirror(vm, holder),
                   .is_native = GET(vm, address, method_access) & ACC_NATIVE },
        .constant_part = constant_part,
        .pool = pool,
        .code = constant_part + vm->layout.size_of.const_method,
        .code_size = GET(vm, constant_part, const_code_size),
        .name_index = name_index,
        .max_locals = GET(vm, constant_part, const_max_locals),
    };
    return method;
}

const struct hs_method *hs_method_at(struct hotspot *vm, target_addr address)
{
    uint64_t generation = memory_generation(vm->memory);
    struct hs_method *method = map_get(&vm->methods, address);
    if (method && method->checked_generation == generation)
        return method;
    target_addr constant_part = address % 8 == 0 ? GET(vm, address, method_const) : 0;
    if (!constant_part)
        return NULL;
    /* The class may have been unloaded, and its memory given to another. */
    if (!method || method->constant_part != constant_part ||
        method->pool != GET(vm, constant_part, const_pool) ||
        method->name_index != GET(vm, constant_part, const_name))
        method = decode_method(vm, address, constant_part);
    if (method) {
        method->checked_generation = generation;
        map_put(&vm->methods, address, method);
    }
    return method;
}

/* The table follows the bytecode. An entry is one byte with small steps of bci and line, or two integers. */
int32_t hs_method_line(struct hotspot *vm, const struct hs_method *method, int32_t bci)
{
    if (!(GET(vm, method->constant_part, const_flags) & HAS_LINE_TABLE))
        return MODEL_UNKNOWN;
    uint64_t size = MIN(GET(vm, method->constant_part, const_words) * 8, MAX_LINE_TABLE_SIZE);
    struct hs_stream in = { vm, method->code + method->code_size, method->constant_part + size };
    /* A synchronized method is at -1 while it takes its lock. */
    int64_t wanted = MAX(bci, 0), at = 0, line = 0, best_at = 0, best_line = MODEL_UNKNOWN;
    for (uint8_t entry; (entry = hs_stream_byte(&in));) {
        at += entry == LONG_LINE_ENTRY ? hs_stream_int(&in) : entry >> 3;
        line += entry == LONG_LINE_ENTRY ? hs_stream_int(&in) : entry & 7;
        if (at == wanted)
            return (int32_t)line;
        if (at < wanted && at >= best_at) {
            best_at = at;
            best_line = line;
        }
    }
    return (int32_t)best_line;
}
