/* What the VM asks of the kernel: address space, clocks, futexes and a last word. */
#pragma once

#include "agent/base/macros.h"

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_MILLI INT64_C(1000000)
#define OS_PAGE_SIZE (4 * KIB)

/* Zero-filled memory that takes no room until it is touched, or NULL. */
void *os_map(size_t size);
void os_unmap(void *start, size_t size);

int64_t os_monotonic_nanos(void);
int64_t os_wall_nanos(void);
/* Time since the VM began to start. */
int64_t os_uptime_nanos(void);

/* Numbered as the kernel's clocks are. */
enum cpu_time { CPU_USER_TIME = 1, CPU_ALL_TIME = 2 };

/* Of one of this process's threads, by its kernel id: 0 for one that has no id yet, -1 for one that has
 * ended. */
int64_t os_thread_cpu_nanos(int thread_id, enum cpu_time kind);

#define NO_DEADLINE INT64_MAX

/* Sleeps while `*word == expected`, until woken or until the monotonic `deadline`. May return early. */
void futex_wait(uint32_t *word, uint32_t expected, int64_t deadline);
void futex_wake(uint32_t *word, int count);

/* Reports a fault of the VM itself, and aborts. */
_Noreturn void vm_fatal(const char *format, ...) PRINTF_LIKE(1, 2);
/* What it said, for the crash report. */
extern char vm_fatal_message[512];

#define VM_CHECK(condition) \
    (LIKELY(condition) ? (void)0 : vm_fatal("%s:%d: check failed: %s", __FILE_NAME__, __LINE__, #condition))

#define LOAD_RELAXED(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define LOAD_ACQUIRE(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE_RELAXED(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define STORE_RELEASE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ATOMIC_ADD(variable, amount) __atomic_add_fetch(&(variable), amount, __ATOMIC_SEQ_CST)
/* On failure `*expected` becomes the value found. */
#define ATOMIC_CAS(variable, expected, value) \
    __atomic_compare_exchange_n(&(variable), expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define FULL_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

#define EXPORT __attribute__((visibility("default")))
