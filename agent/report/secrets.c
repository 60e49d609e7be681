#include "agent/report/secrets.h"

#include "agent/base/vector.h"

#include <ctype.h>
#include <string.h>

static const char mask[] = "********";

static bool names_secret(const char *name, size_t length)
{
    static const char *const anywhere[] = { "password", "passwd",     "passphrase",   "secret",
                                            "token",    "credential", "authorization" };
    static const char *const at_end[] = { "pass", "pwd", "key", "auth" };
    AUTO_FREE char *copy = must_strndup(name, length);
    for (size_t i = 0; i < COUNT_OF(anywhere); i++)
        if (strcasestr(copy, anywhere[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(at_end); i++)
        if (length >= strlen(at_end[i]) && strcasecmp(copy + length - strlen(at_end[i]), at_end[i]) == 0)
            return true;
    return false;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '.' || character == '_' || character == '-';
}

/* The length of the secret that follows the name and one separator, or 0. A command line has lost its quotes,
 * so the value of an option is taken to run up to the next option. */
static size_t value_length(const char *name, size_t length)
{
    const char *separator = name + length;
    bool is_option = *name == '-';
    if (!(*separator == '=' || (is_option && *separator == ' ')) || !names_secret(name, length))
        return 0;
    if (!is_option)
        return strcspn(separator + 1, " &;");
    const char *end = strstr(separator, " -") ?: strchr(separator, '\0');
    return end > separator ? (size_t)(end - separator - 1) : 0;
}

/* For text that starts with "://user:password@", the offset of the password. Otherwise 0. */
static size_t find_url_password(const char *text, size_t *length)
{
    if (strncmp(text, "://", strlen("://")) != 0)
        return 0;
    const char *user = text + strlen("://");
    const char *at_sign = memrchr(user, '@', strcspn(user, "/ "));
    const char *colon = at_sign ? memchr(user, ':', at_sign - user) : NULL;
    if (!colon)
        return 0;
    *length = at_sign - colon - 1;
    return colon + 1 - text;
}

const char *secrets_mask(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    SCOPED_VECTOR(char, out);
    while (*text) {
        size_t kept = 0, hidden = 0;
        while (is_name_character(text[kept]))
            kept++;
        if (kept) {
            hidden = value_length(text, kept);
            kept += hidden > 0;
        } else {
            kept = find_url_password(text, &hidden) ?: 1;
        }
        VECTOR_RESERVE(&out, out.count + kept + sizeof mask);
        char *end = mempcpy(out.items + out.count, text, kept);
        out.count = (hidden ? stpcpy(end, mask) : end) - out.items;
        text += kept + hidden;
    }
    return out.count ? arena_strndup(arena, out.items, out.count) : "";
}

const char *secrets_mask_value(struct arena *arena, const char *key, const char *value)
{
    return value && *value && names_secret(key, strlen(key)) ? mask : secrets_mask(arena, value);
}
