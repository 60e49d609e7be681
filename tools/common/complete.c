#include "tools/common/complete.h"

#include "agent/report/text.h"
#include "agent/target/discovery.h"

#include <ctype.h>
#include <string.h>

static bool needs_quoting(const char *word)
{
    for (; *word; word++)
        if (!isalnum((unsigned char)*word) && !strchr("._-+:=", *word))
            return true;
    return false;
}

bool complete_word(const struct completion *completion, const char *word, const char *description)
{
    if (!*word || needs_quoting(word) || strncmp(word, completion->partial, strlen(completion->partial)) != 0)
        return false;
    printf("%s\t", word);
    text_write(stdout, description);
    putchar('\n');
    return true;
}

void complete_files(UNUSED const struct completion *completion)
{
    puts(":files");
}

void complete_jvms(const struct completion *completion)
{
    SCOPED_ARENA(arena);
    struct error ignored;
    struct found_jvms jvms;
    if (!discover_jvms(&arena, &jvms, &ignored))
        return;
    for (const struct found_jvm *jvm = jvms.items; jvm < jvms.items + jvms.count; jvm++) {
        if (!jvm->accessible)
            continue;
        const char *pid = arena_format(&arena, "%d", jvm->pid);
        const char *name = launch_main(&arena, jvm->launch.command, false);
        if (isalpha((unsigned char)*completion->partial))
            complete_word(completion, name, arena_format(&arena, "JVM %s", pid));
        else
            complete_word(completion, pid, name);
    }
}

void complete_target(const struct completion *completion)
{
    if (completion->position == 0)
        complete_jvms(completion);
}
