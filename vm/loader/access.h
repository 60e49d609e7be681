/* Who may use what (JVMS 5.4.4). */
#pragma once

#include "vm/model/thread.h"

/* Whether the two are in the same run-time package. Does not stop. */
bool class_same_package(const struct class *a, const struct class *b);

/* A class whose NestHost attribute cannot be confirmed is its own host. Returns NULL, with an exception
 * pending, only for a VirtualMachineError. */
struct class *class_nest_host(struct thread *self, struct class *class);
/* False with an exception pending when class_nest_host fails. */
bool class_are_nestmates(struct thread *self, struct class *a, struct class *b);

enum class_access { ACCESS_GRANTED, ACCESS_NOT_PUBLIC, ACCESS_NOT_READ, ACCESS_NOT_EXPORTED };

/* An array is as accessible as its element type. Does not stop. */
enum class_access class_access(const struct class *user, const struct class *class);
/* The same, but fails with IllegalAccessError. */
bool class_check_access(struct thread *self, const struct class *user, const struct class *class);

/* Whether `user` may use a member of `holder` with these flags, through a reference that names `named`. False
 * with an exception pending when class_nest_host fails. */
bool member_is_accessible(struct thread *self, struct class *user, const struct class *named,
                          struct class *holder, uint16_t flags);

/* For messages: why modules keep `user` from `class`; and ", (why a nest is not confirmed)" or nothing. */
const char *describe_module_denial(struct thread *self, struct arena *texts, const struct class *user,
                                   const struct class *class);
const char *describe_nest_errors(struct arena *texts, const struct class *a, const struct class *b);
