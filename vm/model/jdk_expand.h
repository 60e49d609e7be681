/* Expands jdk_table.def with whichever of its four macros are defined, and undefines them. */
#ifndef JDK_CLASS
#define JDK_CLASS(id, name)
#endif
#ifndef JDK_FIELD
#define JDK_FIELD(class, id, name, descriptor)
#endif
#ifndef JDK_INJECTED
#define JDK_INJECTED(class, id, name, descriptor)
#endif
#ifndef JDK_METHOD
#define JDK_METHOD(class, id, name, descriptor)
#endif

#include "vm/model/jdk_table.def"

#undef JDK_CLASS
#undef JDK_FIELD
#undef JDK_INJECTED
#undef JDK_METHOD
