#include "vm/model/upcalls.h"

struct upcalls upcalls;
