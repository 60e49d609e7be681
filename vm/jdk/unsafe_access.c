/* Unsafe's reads, writes and atomic updates. The class library builds the weaker orderings, unaligned access
 * and getAndAdd from its natives, in Java; each has an intrinsic here too, since they are hot. */
#include "vm/gc/barrier.h"
#include "vm/jdk/unsafe.h"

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

#define INTRINSIC(name) static bool name(UNUSED struct thread *self, UNUSED union value *args)

#define DEFINE_PUT(name, type, descriptor, member, order)       \
    INTRINSIC(name)                                             \
    {                                                           \
        type *address = unsafe_address(args + 1);               \
        __atomic_store_n(address, (type)args[3].member, order); \
        STORED(descriptor, address);                            \
        return true;                                            \
    }

/* The plain forms take any address, aligned or not. A reference is published as a field's is. */
#define DEFINE_ACCESS(Name, type, descriptor, member)                                     \
    INTRINSIC(get_##Name)                                                                 \
    {                                                                                     \
        type value;                                                                       \
        memcpy(&value, unsafe_address(args + 1), sizeof value);                           \
        args[0].member = LOADED(descriptor, value);                                       \
        return true;                                                                      \
    }                                                                                     \
    INTRINSIC(get_ordered_##Name)                                                         \
    {                                                                                     \
        type value = __atomic_load_n((type *)unsafe_address(args + 1), __ATOMIC_SEQ_CST); \
        args[0].member = LOADED(descriptor, value);                                       \
        return true;                                                                      \
    }                                                                                     \
    DEFINE_PUT(put_release_##Name, type, descriptor, member, __ATOMIC_RELEASE)            \
    DEFINE_PUT(put_volatile_##Name, type, descriptor, member, __ATOMIC_SEQ_CST)           \
    INTRINSIC(put_##Name)                                                                 \
    {                                                                                     \
        if (descriptor[0] == 'L')                                                         \
            return put_release_##Name(self, args);                                        \
        memcpy(unsafe_address(args + 1), &(type){ args[3].member }, sizeof(type));        \
        return true;                                                                      \
    }

#define DEFINE_ATOMICS(Name, type, descriptor, member)                                   \
    INTRINSIC(compare_and_exchange_##Name)                                               \
    {                                                                                    \
        type *address = unsafe_address(args + 1), found = args[3].member;                \
        if (ATOMIC_CAS(*address, &found, args[4].member))                                \
            STORED(descriptor, address);                                                 \
        args[0].member = found;                                                          \
        return true;                                                                     \
    }                                                                                    \
    INTRINSIC(compare_and_set_##Name)                                                    \
    {                                                                                    \
        compare_and_exchange_##Name(self, args);                                         \
        args[0] = INT_VALUE(args[0].member == args[3].member);                           \
        return true;                                                                     \
    }                                                                                    \
    INTRINSIC(get_and_set_##Name)                                                        \
    {                                                                                    \
        type *address = unsafe_address(args + 1);                                        \
        args[0].member = __atomic_exchange_n(address, args[3].member, __ATOMIC_SEQ_CST); \
        STORED(descriptor, address);                                                     \
        return true;                                                                     \
    }

#define DEFINE_ADD(Name, type, member)                                                              \
    INTRINSIC(get_and_add_##Name)                                                                   \
    {                                                                                               \
        args[0].member =                                                                            \
            __atomic_fetch_add((type *)unsafe_address(args + 1), args[3].member, __ATOMIC_SEQ_CST); \
        return true;                                                                                \
    }

ATOMIC_TYPES(DEFINE_ACCESS)
OTHER_TYPES(DEFINE_ACCESS)
ATOMIC_TYPES(DEFINE_ATOMICS)
DEFINE_ADD(Int, int32_t, i)
DEFINE_ADD(Long, int64_t, j)

#define DEFINE_FENCE(name, order)     \
    INTRINSIC(name)                   \
    {                                 \
        __atomic_thread_fence(order); \
        return true;                  \
    }

DEFINE_FENCE(load_fence, __ATOMIC_ACQUIRE)
DEFINE_FENCE(store_fence, __ATOMIC_RELEASE)
DEFINE_FENCE(full_fence, __ATOMIC_SEQ_CST)

/* clang-format off */
#define ROW(name, descriptor, function) { name, descriptor, .intrinsic = function },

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
