#include "agent/model/identity.h"

#include <stdlib.h>
#include <string.h>

const struct model_flag *model_flags_find(const struct model_flags *flags, const char *name)
{
    for (size_t i = 0; i < flags->count; i++)
        if (strcmp(flags->items[i].name, name) == 0)
            return &flags->items[i];
    return NULL;
}

int64_t model_flags_number(const struct model_flags *flags, const char *name)
{
    const struct model_flag *flag = model_flags_find(flags, name);
    return flag && flag->type == MODEL_FLAG_NUMBER ? (int64_t)strtoull(flag->value, NULL, 10) : MODEL_UNKNOWN;
}

bool model_flags_enabled(const struct model_flags *flags, const char *name)
{
    const struct model_flag *flag = model_flags_find(flags, name);
    return flag && strcmp(flag->value, "true") == 0;
}

const char *model_properties_find(const struct model_properties *properties, const char *key)
{
    for (size_t i = 0; i < properties->count; i++)
        if (strcmp(properties->items[i].key, key) == 0)
            return properties->items[i].value;
    return NULL;
}
