/* Read by AddressSanitizer, in builds that have it. Neither libjli nor a VM frees its memory at exit, and the
 * VM measures the C stack by the addresses of locals, which must therefore lie on it. A refused malloc is an
 * OutOfMemoryError. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "detect_leaks=0:detect_stack_use_after_return=0:allocator_may_return_null=1";
}
