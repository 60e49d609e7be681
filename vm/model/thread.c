#include "vm/model/thread.h"

struct thread *all_threads;
_Thread_local struct thread *current_thread;
