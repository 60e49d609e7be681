#include "agent/model/threads.h"

static const struct {
    int32_t status;
    const char *words, *activity;
} states[] = {
#define X(name, status, words, activity) { status, words, activity },
    MODEL_THREAD_STATES(X)
#undef X
};

enum model_thread_state model_thread_state_from_status(int32_t thread_status)
{
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (states[i].status == thread_status)
            return (enum model_thread_state)i;
    return MODEL_THREAD_UNKNOWN;
}

const char *model_thread_state_words(enum model_thread_state state)
{
    return states[state].words;
}

const char *model_thread_state_name(enum model_thread_state state)
{
    switch (state) {
    case MODEL_THREAD_WAITING:
    case MODEL_THREAD_PARKED:
        return "WAITING";
    case MODEL_THREAD_SLEEPING:
    case MODEL_THREAD_TIMED_WAITING:
    case MODEL_THREAD_TIMED_PARKED:
        return "TIMED_WAITING";
    case MODEL_THREAD_BLOCKED:
        return "BLOCKED";
    default:
        return states[state].words;
    }
}

const char *model_thread_activity(const struct model_thread *thread)
{
    return thread->activity ? thread->activity : states[thread->state].activity;
}

const char *model_lock_words(enum model_lock_kind kind)
{
    static const char *const words[] = {
#define X(name, text) text,
        MODEL_LOCK_KINDS(X)
#undef X
    };
    return words[kind];
}
