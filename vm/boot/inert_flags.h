/* HotSpot's -XX flags that have no row in platform/flags.def. */
#pragma once

enum foreign_flag {
    FOREIGN_UNKNOWN,
    FOREIGN_INERT,     /* tunes something that this VM does not have, and changes no program's behaviour */
    FOREIGN_COLLECTOR, /* chooses another collector */
    FOREIGN_MISSING,   /* asks for a function that this VM lacks */
};

enum foreign_flag foreign_flag_kind(const char *name);
