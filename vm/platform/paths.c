#include "vm/platform/paths.h"

struct vm_paths vm_paths;
