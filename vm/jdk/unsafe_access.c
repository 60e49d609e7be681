/* Unsafe's reads, writes and atomic updates. The class library builds the weaker orderings, unaligned access
 * and getAndAdd from its natives, in Java; each has an intrinsic here too, since they are hot. */
#include "vm/gc/barrier.h"
#include "vm/jdk/unsafe.h"
#include "vm/platform/guarded.h"
#include "vm/runtime/exceptions.h"

#define PLACE "Ljava/lang/Object;J"

/* X(Name, C type, descriptor, member of union value) */
#define ATOMIC_TYPES(X)      \
    X(Int, int32_t, "I", i)  \
    X(Long, int64_t, "J", j) \
    X(Reference, ref_t, "Ljava/lang/Object;", ref)
#define OTHER_TYPES(X)          \
    X(Boolean, uint8_t, "Z", i) \
    X(Byte, int8_t, "B", i)     \
    X(Char, uint16_t, "C", i)   \
    X(Short, int16_t, "S", i)   \
    X(Float, int32_t, "F", i)   \
    X(Double, int64_t, "D", j)

/* Any byte but 0 reads as true. */
#define LOADED(descriptor, value) (descriptor[0] == 'Z' ? (value) != 0 : (value))
#define STORED(descriptor, address) (descriptor[0] == 'L' ? heap_note_store((ref_t *)(address)) : (void)0)

union value unsafe_throw_fault(struct thread *self, UNUSED union value *args)
{
    throw_new(self, KNOWN_internal_error, "a fault occurred in an unsafe memory access operation");
    return NO_VALUE;
}

/* Begins the body of an access, and makes the intrinsic that guards it when it is outside the heap. */
#define ACCESS(name)                                                \
    ALWAYS_INLINE void name##_body(union value *args);              \
    static void name##_work(void *args)                             \
    {                                                               \
        name##_body(args);                                          \
    }                                                               \
    static bool name(UNUSED struct thread *self, union value *args) \
    {                                                               \
        if (!args[1].ref)                                           \
            return run_guarded(name##_work, args);                  \
        name##_body(args);                                          \
        return true;                                                \
    }                                                               \
    ALWAYS_INLINE void name##_body(union value *args)

#define DEFINE_PUT(name, type, descriptor, member, order)       \
    ACCESS(name)                                                \
    {                                                           \
        type *address = unsafe_address(args + 1);               \
        __atomic_store_n(address, (type)args[3].member, order); \
        STORED(descriptor, address);                            \
    }

/* The plain forms take any address, aligned or not. A reference is published as a field's is. */
#define DEFINE_ACCESS(Name, type, descriptor, member)                                     \
    ACCESS(get_##Name)                                                                    \
    {                                                                                     \
        type value;                                                                       \
        memcpy(&value, unsafe_address(args + 1), sizeof value);                           \
        args[0].member = LOADED(descriptor, value);                                       \
    }                                                                                     \
    ACCESS(get_ordered_##Name)                                                            \
    {                                                                                     \
        type value = __atomic_load_n((type *)unsafe_address(args + 1), __ATOMIC_SEQ_CST); \
        args[0].member = LOADED(descriptor, value);                                       \
    }                                                                                     \
    DEFINE_PUT(put_release_##Name, type, descriptor, member, __ATOMIC_RELEASE)            \
    DEFINE_PUT(put_volatile_##Name, type, descriptor, member, __ATOMIC_SEQ_CST)           \
    ACCESS(put_##Name)                                                                    \
    {                                                                                     \
        if (descriptor[0] == 'L')                                                         \
            put_release_##Name##_body(args);                                              \
        else                                                                              \
            memcpy(unsafe_address(args + 1), &(type){ args[3].member }, sizeof(type));    \
    }

#define DEFINE_ATOMICS(Name, type, descriptor, member)                                   \
    ACCESS(compare_and_exchange_##Name)                                                  \
    {                                                                                    \
        type *address = unsafe_address(args + 1), found = args[3].member;                \
        if (ATOMIC_CAS(*address, &found, args[4].member))                                \
            STORED(descriptor, address);                                                 \
        args[0].member = found;                                                          \
    }                                                                                    \
    ACCESS(compare_and_set_##Name)                                                       \
    {                                                                                    \
        compare_and_exchange_##Name##_body(args);                                        \
        args[0] = INT_VALUE(args[0].member == args[3].member);                           \
    }                                                                                    \
    ACCESS(get_and_set_##Name)                                                           \
    {                                                                                    \
        type *address = unsafe_address(args + 1);                                        \
        args[0].member = __atomic_exchange_n(address, args[3].member, __ATOMIC_SEQ_CST); \
        STORED(descriptor, address);                                                     \
    }

#define DEFINE_ADD(Name, type, member)                                                              \
    ACCESS(get_and_add_##Name)                                                                      \
    {                                                                                               \
        args[0].member =                                                                            \
            __atomic_fetch_add((type *)unsafe_address(args + 1), args[3].member, __ATOMIC_SEQ_CST); \
    }

ATOMIC_TYPES(DEFINE_ACCESS)
OTHER_TYPES(DEFINE_ACCESS)
ATOMIC_TYPES(DEFINE_ATOMICS)
DEFINE_ADD(Int, int32_t, i)
DEFINE_ADD(Long, int64_t, j)

#define DEFINE_FENCE(name, order)                                          \
    static bool name(UNUSED struct thread *self, UNUSED union value *args) \
    {                                                                      \
        __atomic_thread_fence(order);                                      \
        return true;                                                       \
    }

DEFINE_FENCE(load_fence, __ATOMIC_ACQUIRE)
DEFINE_FENCE(store_fence, __ATOMIC_RELEASE)
DEFINE_FENCE(full_fence, __ATOMIC_SEQ_CST)

/* clang-format off */
#define ROW(name, descriptor, function) { name, descriptor, unsafe_throw_fault, function },

#define PLAIN_ROWS(Name, suffix, descriptor) \
    ROW("get" #Name suffix, "(" PLACE ")" descriptor, get_##Name) \
    ROW("put" #Name suffix, "(" PLACE descriptor ")V", put_##Name)

#define ACCESS_ROWS(Name, type, descriptor, member) \
    PLAIN_ROWS(Name, "", descriptor) \
    ROW("get" #Name "Volatile", NULL, get_ordered_##Name) \
    ROW("get" #Name "Acquire", NULL, get_ordered_##Name) \
    ROW("get" #Name "Opaque", NULL, get_ordered_##Name) \
    ROW("put" #Name "Volatile", NULL, put_volatile_##Name) \
    ROW("put" #Name "Release", NULL, put_release_##Name) \
    ROW("put" #Name "Opaque", NULL, put_release_##Name)

#define ATOMIC_ROWS(Name, type, descriptor, member) \
    ROW("compareAndExchange" #Name, NULL, compare_and_exchange_##Name) \
    ROW("compareAndSet" #Name, NULL, compare_and_set_##Name) \
    ROW("weakCompareAndSet" #Name, NULL, compare_and_set_##Name) \
    ROW("getAndSet" #Name, NULL, get_and_set_##Name)

BUILTINS(unsafe_access, UNSAFE_CLASS,
    ATOMIC_TYPES(ACCESS_ROWS)
    OTHER_TYPES(ACCESS_ROWS)
    ATOMIC_TYPES(ATOMIC_ROWS)
    PLAIN_ROWS(Char, "Unaligned", "C")
    PLAIN_ROWS(Short, "Unaligned", "S")
    PLAIN_ROWS(Int, "Unaligned", "I")
    PLAIN_ROWS(Long, "Unaligned", "J")
    ROW("getAndAddInt", NULL, get_and_add_Int)
    ROW("getAndAddLong", NULL, get_and_add_Long)
    ROW("loadFence", NULL, load_fence)
    ROW("storeFence", NULL, store_fence)
    ROW("fullFence", NULL, full_fence));
/* clang-format on */
