/* java.lang.invoke.MemberName. */
#pragma once

#include "vm/model/thread.h"

/* Makes `member` stand for exactly this method or constructor, and keep its class loaded. */
bool member_name_set_method(struct thread *self, struct handle member, struct method *method);
